// gst-npu eval measures a detector's mean average precision.

#include <algorithm>
#include <cmath>

#include "base/file.h"
#include "cli/command.h"
#include "cli/json.h"
#include "cli/model_options.h"
#include "cli/output_files.h"
#include "cli/progress.h"
#include "decoders/common/shared_keys.h"
#include "eval/average_precision.h"
#include "eval/class_pairing.h"
#include "infer/runner.h"
#include "media/picture_reader.h"
#include "publish/line_file.h"

namespace npu::cli {

namespace {

struct Measure {
    const char* key;
    const char* title;
    std::optional<double> Precision::*value;
};

constexpr Measure kMeasures[] = {
    {"ap", "mAP50-95", &Precision::ap},          {"ap50", "mAP50", &Precision::ap50},
    {"ap75", "mAP75", &Precision::ap75},         {"ap_small", "small", &Precision::small},
    {"ap_medium", "medium", &Precision::medium}, {"ap_large", "large", &Precision::large},
    {"recall", "recall", &Precision::recall},
};

/// Precision is measured down to the faintest boxes.
Settings for_scoring() {
    Settings settings;
    settings.set(kScoreThreshold.name, "0.001");
    settings.set(kIouThreshold.name, "0.65");
    settings.set(kMaxDetections.name, "100");
    return settings;
}

Dataset read_dataset(const std::string& path, const std::string& pictures,
                     const Description& model) {
    if (!file_exists(path))
        throw Error(Error::Kind::NotFound, "There is no data set ", path, ". Check the path.");
    const std::string extension = is_folder(path) ? "" : extension_of(path);
    if (extension == ".json")
        return read_coco_dataset(path, pictures);
    if (const auto file = is_folder(path + "/labels") ? std::nullopt : coco_file_in(path))
        return read_coco_dataset(*file, pictures);
    if (!pictures.empty())
        throw UsageError("--images goes with a COCO .json file only.");
    if (!is_folder(path) && is_media_name(path))
        throw UsageError(path, " is not a data set. Name a folder, a list or a COCO file.");
    // Such as "17x3", whose count comes first.
    const std::string keypoints = model.settings.text("keypoints");
    return read_yolo_dataset(path, to_int(split(keypoints, "x")[0]).value_or(0));
}

/// Most labelling tools show a photo upright. One that did not has left the stored size.
Frame picture_of(const Dataset::Sample& sample) {
    Frame upright = read_picture(sample.path);
    if (!sample.size || *sample.size == upright.image.size)
        return upright;
    Frame stored = read_picture(sample.path, Orientation::AsStored);
    if (!(*sample.size == stored.image.size))
        throw Error(Error::Kind::Settings, sample.path, " is ", upright.image.size,
                    ", but was labelled as ", *sample.size, ". Use the picture that was labelled.");
    return stored;
}

/// In pixels of the decoded picture, and only of the categories that the model has.
std::vector<Truth> truths_of(const Dataset::Sample& sample, const Size& size, bool normalized,
                             const std::vector<bool>& scored) {
    std::vector<Truth> truths;
    for (Truth truth : sample.truths) {
        if (normalized)
            truth = {truth.category,
                     truth.x * size.width,
                     truth.y * size.height,
                     truth.width * size.width,
                     truth.height * size.height,
                     truth.area * size.width * size.height};
        if (scored[truth.category])
            truths.push_back(truth);
    }
    return truths;
}

Json json_of(const RecordId& id) {
    return id.number ? Json(*id.number) : Json(id.text);
}

/// A list in COCO's format for results, written as it grows.
class DetectionsFile {
public:
    explicit DetectionsFile(const std::string& path) : file_(path, false) {}

    void add(const RecordId& picture, const RecordId& category, const Detection& detection) {
        const Box& box = detection.box;
        const Json entry = {{"image_id", json_of(picture)},
                            {"category_id", json_of(category)},
                            {"bbox",
                             {json_number(box.x1), json_number(box.y1), json_number(box.width()),
                              json_number(box.height())}},
                            {"score", json_number(detection.score)}};
        file_.write_line((is_empty_ ? "[" : ",") + json_text(entry));
        is_empty_ = false;
    }

    void finish() { file_.write_line(is_empty_ ? "[]" : "]"); }

private:
    LineFile file_;
    bool is_empty_ = true;
};

class Eval : public Command {
public:
    void declare(Options& options) override {
        options.text("images", "FOLDER", "Where the pictures of a COCO file are", pictures_);
        options.integer("limit", "Score only the first N pictures", 1, G_MAXINT, limit_);
        options.flag("per-class", "Add a row for each class", per_class_);
        options.number("min-map", "Exit with 1 if mAP50-95 is below this", 0, 100, least_map_);
        options.text("detections", "FILE", "Write the boxes as COCO results", detections_path_);
        options.flag("force", kForceHelp, force_);
        options.json(json_);
        declare_options(options, object_options(), decoding_);
        declare_model_options(options, settings_);
        declare_pixel_options(options, pixels_);
    }

    Exit run(const Operands& operands) override {
        reserve_stdout();
        Runner runner(open_model(operands[0], settings_, pixels_), decoding_);
        model_ = runner.stage().description;
        if (!model_->finds_objects())
            throw Error(Error::Kind::Model, "eval scores detectors, and ", model_->path,
                        " is not known to be one. ", model_->why_no_decoder);
        runner.expect_decoder();
        warn_of(runner.take_warnings());
        dataset_ = read_dataset(operands[1], pictures_, *model_);
        pairing_ = pair_classes(*model_, dataset_, decoding_.text(kClasses.name));
        for (const auto* warnings : {&dataset_.warnings, &pairing_.warnings})
            std::for_each(warnings->begin(), warnings->end(), warn);
        if (!detections_path_.empty())
            open_detections(operands);
        if (limit_ > 0 && static_cast<size_t>(limit_) < dataset_.samples.size())
            dataset_.samples.resize(limit_);

        const auto categories = score(runner);
        if (categories.empty())
            throw Error(Error::Kind::Settings, "The pictures of ", operands[1],
                        " hold no labelled object of the model's classes.");
        const Precision mean = mean_of(categories);
        if (json_)
            print_as_json(mean, categories);
        else
            print_as_table(mean, categories);
        return 100 * mean.ap.value_or(0) < least_map_ ? Exit::CheckFailed : Exit::Success;
    }

private:
    void open_detections(const Operands& operands) {
        OutputGuard guard(force_);
        guard.protect_model(operands[0]);
        guard.protect({operands[1], settings_.labels});
        guard.protect(dataset_.files);
        for (const Dataset::Sample& sample : dataset_.samples)
            guard.protect({sample.path});
        guard.check(detections_path_);
        detections_file_.emplace(detections_path_);
    }

    std::map<int, Precision> score(Runner& runner) {
        std::vector<bool> scored(dataset_.categories.size());
        for (const auto& category : pairing_.categories) {
            if (category)
                scored.at(*category) = true;
        }

        PrecisionScorer scorer;
        ProgressBar progress("Scoring", dataset_.samples.size());
        for (const Dataset::Sample& sample : dataset_.samples) {
            const Frame frame = picture_of(sample);
            const auto truths = truths_of(sample, frame.image.size, dataset_.normalized, scored);
            std::vector<Detection> detections;
            const Results results = runner.run(frame.picture(), pixels_);
            for (const Object& object : results.objects) {
                const auto category = pairing_.category_of(object.class_id);
                if (!category)
                    continue;
                detections.push_back({*category, object.score, object.box});
                if (detections_file_)
                    detections_file_->add(sample.id, dataset_.categories[*category].id,
                                          detections.back());
            }
            scorer.add_picture(truths, std::move(detections));
            progress.advance();
        }
        if (detections_file_)
            detections_file_->finish();
        return scorer.by_category();
    }

    std::string name_of(int category) const {
        const std::string& name = dataset_.categories[category].name;
        return dataset_.numbers_only ? model_->label_of(category)
               : name.empty()        ? "category " + dataset_.categories[category].id.text
                                     : name;
    }

    void print_as_json(const Precision& mean, const std::map<int, Precision>& categories) const {
        const auto with_measures = [](Json json, const Precision& precision) {
            json["objects"] = precision.objects;
            for (const Measure& measure : kMeasures) {
                const auto& value = precision.*measure.value;
                json[measure.key] = value ? Json(std::round(*value * 1e6) / 1e4) : Json();
            }
            return json;
        };
        Json json = with_measures({{"version", 1},
                                   {"model", model_->path},
                                   {"pictures", dataset_.samples.size()},
                                   {"classes_paired_by", pairing_.method}},
                                  mean);
        for (const auto& [category, precision] : categories)
            json["classes"].push_back(with_measures(
                {{"id", json_of(dataset_.categories[category].id)}, {"name", name_of(category)}},
                precision));
        print_json(json);
    }

    void print_as_table(const Precision& mean, const std::map<int, Precision>& categories) const {
        std::vector<std::string> headings{"Class", ">Objects"};
        for (const Measure& measure : kMeasures)
            headings.push_back(concat(">", measure.title));
        Table table(headings);
        const auto add = [&](const std::string& name, const Precision& precision) {
            std::vector<std::string> cells{name, concat(precision.objects)};
            for (const Measure& measure : kMeasures) {
                const auto& value = precision.*measure.value;
                cells.push_back(value ? fixed(100 * *value, 1) : "-");
            }
            table.add_row(cells);
        };
        for (const auto& [category, precision] : categories) {
            if (per_class_)
                add(name_of(category), precision);
        }
        add("all", mean);
        print_line(dataset_.samples.size(), " pictures; ", categories.size(),
                   " classes, paired by ", pairing_.method);
        table.print();
    }

    std::string pictures_;
    std::string detections_path_;
    int limit_ = 0;
    float least_map_ = -1;
    bool per_class_ = false;
    bool force_ = false;
    bool json_ = false;
    Settings decoding_ = for_scoring();
    StageSettings settings_;
    PixelHints pixels_;

    Dataset dataset_;
    std::shared_ptr<const Description> model_;
    ClassPairing pairing_;
    std::optional<DetectionsFile> detections_file_;
};

const Listed<Eval> kListed({"eval", "MODEL DATASET",
                            "Measure a detector's mAP on labelled pictures", R"(
DATASET is a COCO .json file or its folder. For YOLO text labels it is
Ultralytics' data.yaml, a folder of pictures, the folder that holds images/ and
labels/, or a list of pictures.

Boxes are scored by COCO's rules, from 0 to 100, after the same preprocessing
and decoding as in a pipeline. Score the float model and the converted one to
see what quantisation cost.

Examples:
  gst-npu eval yolox_nano.onnx annotations/instances_val2017.json
  gst-npu eval helmets.cvimodel helmets/data.yaml --per-class --min-map 40
)"});

} // namespace

} // namespace npu::cli
