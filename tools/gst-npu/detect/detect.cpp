// gst-npu detect runs a model on pictures and videos.

#include <cerrno>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/model_options.h"
#include "cli/progress.h"
#include "infer/runner.h"
#include "media/annotated_files.h"
#include "publish/json_line.h"
#include "publish/line_file.h"
#include "results/attributes.h"

namespace npu::cli {

namespace {

/// npupublish's line, and the file that the frame is of.
std::string json_line(const Frame& frame, const Results& results) {
    std::string line = to_json(FrameRecord{frame.number, frame.pts_ns, frame.image.size, &results});
    return line.insert(line.size() - 1, ",\"file\":" + json_text(frame.path));
}

void print_results(const Frame& frame, const Results& results) {
    Table table({"", ">", ""});
    for (const Object& object : results.objects) {
        const Box& box = object.box;
        table.add(object.label, fixed(object.score, 3),
                  concat(fixed(box.x1, 0), ",", fixed(box.y1, 0), " to ", fixed(box.x2, 0), ",",
                         fixed(box.y2, 0)));
        for (const Attribute& attribute : object.attributes)
            table.add("  " + attribute.name, fixed(attribute.score, 3), value_text(attribute));
    }
    for (const Classification& found : results.classes)
        table.add(found.label, fixed(found.score, 3));
    for (const Attribute& attribute : results.attributes)
        table.add(attribute.name, fixed(attribute.score, 3), value_text(attribute));
    for (const Embedding& embedding : results.embeddings)
        table.add(concat("an embedding of ", embedding.values.size(), " values"));
    for (const Segmentation& segmentation : results.segmentations) {
        for (const auto& [id, share] : shares_of(segmentation, frame.image.size))
            table.add(segmentation.map->labels->at(id), fixed(100 * share, 1) + " %");
    }
    print_line(frame.name());
    table.print(2);
}

class Detect : public Command {
public:
    void declare(Options& options) override {
        options.text("output,o", "FOLDER", "Write annotated copies and results.jsonl there",
                     folder_);
        options.flag("force", kForceHelp, force_);
        options.flag("json", "Answer in JSON Lines, one line a frame", json_);
        options.integer("frames", "Stop after this many frames", 1, G_MAXINT, most_frames_);
        Keys keys = options_of(built_in_decoders());
        // A segmenter's property of that name has no option.
        keys.erase(std::remove_if(keys.begin(), keys.end(),
                                  [](const Key& key) { return same_name(key.name, "output"); }),
                   keys.end());
        declare_options(options, keys, decoding_);
        declare_model_options(options, model_);
        declare_pixel_options(options, pixels_);
    }

    Exit run(const Operands& operands) override {
        reserve_stdout();
        PictureReader reader({operands.begin() + 1, operands.end()});
        Runner runner(open_model(operands[0], model_, pixels_), decoding_);
        runner.expect_decoder();
        warn_of(runner.take_warnings());
        if (!folder_.empty())
            open_outputs(operands[0], reader.files());

        ProgressBar progress("Detecting");
        size_t objects = 0;
        int frames = 0;
        for (; most_frames_ == 0 || frames < most_frames_; ++frames) {
            const auto frame = next_readable(reader);
            if (!frame)
                break;
            const Results results = runner.run(frame->picture(), pixels_);
            objects += results.objects.size();
            report(*frame, results);
            progress.reach(reader.progress());
        }
        if (annotated_)
            annotated_->finish();

        if (unreadable_ > 0)
            throw Error(Error::Kind::Settings, unreadable_, " of ", reader.files().size(),
                        " files could not be decoded.");
        if (objects == 0 && runner.model().finds_objects())
            note("No objects were found. If there should be some, try gst-npu diagnose.");
        return Exit::Success;
    }

private:
    void open_outputs(const std::string& model, const std::vector<std::string>& inputs) {
        if (g_mkdir_with_parents(folder_.c_str(), 0777) != 0)
            throw Error(Error::Kind::Write, "Cannot create the folder ", folder_, ": ",
                        g_strerror(errno), ".");
        OutputGuard guard(force_);
        guard.protect(inputs);
        guard.protect({model_.labels});
        guard.protect_model(model);
        annotated_.emplace(folder_, inputs, guard);
        const std::string lines = folder_ + "/results.jsonl";
        guard.check(lines);
        lines_.emplace(lines, false);
    }

    /// One damaged photo should not end the run over a folder.
    std::optional<Frame> next_readable(PictureReader& reader) {
        for (;; ++unreadable_) {
            try {
                return reader.next();
            } catch (const Error& error) {
                if (reader.files().size() == 1 && !annotated_)
                    throw;
                warn(error.what());
            }
        }
    }

    void report(const Frame& frame, const Results& results) {
        if (json_)
            print_raw(json_line(frame, results) + "\n");
        else
            print_results(frame, results);
        if (annotated_) {
            annotated_->add(frame, results);
            lines_->write_line(json_line(frame, results));
        }
    }

    std::string folder_;
    bool force_ = false;
    bool json_ = false;
    int most_frames_ = 0;
    Settings decoding_;
    StageSettings model_;
    PixelHints pixels_;

    std::optional<AnnotatedFiles> annotated_;
    std::optional<LineFile> lines_;
    size_t unreadable_ = 0;
};

const Listed<Detect> kListed({"detect", "MODEL INPUT...", "Run a model on pictures and videos", R"(
An INPUT is a picture, a video, or a folder of them. The results are those of a
pipeline with the same settings, for classifiers and segmenters too. The JSON is
npupublish's, with the key "file" added. Annotated videos are WebM files.

A file that cannot be decoded is reported and passed over, and the exit status
is then 78.

Example:
  gst-npu detect yolox_nano.onnx photos/ street.mp4 --output annotated/
)"});

} // namespace

} // namespace npu::cli
