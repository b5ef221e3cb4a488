// gst-npu bench measures a model alone, and inside the elements.

#include <utility>

#include "base/video.h"
#include "bench/measure.h"
#include "cli/command.h"
#include "cli/json.h"
#include "cli/model_options.h"
#include "cli/progress.h"
#include "cli/subgraph.h"
#include "infer/model_plan.h"
#include "inspect/inspection.h"
#include "media/media_pipeline.h"
#include "media/picture_reader.h"

namespace npu::cli {

namespace {

constexpr int kMostRequests = 64;
constexpr std::pair<const char*, double> kPercentiles[] = {
    {"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1}};

double milliseconds(Seconds time) {
    return 1000 * time.count();
}

std::vector<std::pair<const char*, double>> stages_of(const Measurement& row) {
    return {{"preprocess", milliseconds(row.preprocess_time / row.frames)},
            {"infer", milliseconds(row.infer_time / row.frames)},
            {"decode", milliseconds(row.decode_time / row.frames)}};
}

Json json_of(const std::vector<Measurement>& rows, bool with_stages) {
    Json list = Json::array();
    for (const Measurement& row : rows) {
        Json json = {{"requests", row.requests},
                     {"frames", row.frames},
                     {"seconds", row.wall_time.count()},
                     {"fps", row.frames / row.wall_time.count()},
                     {"busy", row.busy_time / row.wall_time},
                     {"cpu", row.cpu_time / row.wall_time}};
        for (const auto& [name, share] : kPercentiles)
            json["latency_ms"][name] = milliseconds(row.latencies.percentile(share));
        if (with_stages) {
            for (const auto& [name, time] : stages_of(row))
                json["stage_ms"][name] = time;
        }
        list.push_back(std::move(json));
    }
    return list;
}

void print(const std::string& title, const std::vector<Measurement>& rows, bool with_stages) {
    if (rows.empty())
        return;
    std::vector<std::string> headings{">Requests", ">fps", ">p50",  ">p90",
                                      ">p99",      ">max", ">Busy", ">CPU"};
    if (with_stages)
        headings.insert(headings.end(), {">Preprocess", ">Infer", ">Decode"});
    Table table(headings);
    for (const Measurement& row : rows) {
        std::vector<std::string> cells{concat(row.requests),
                                       fixed(row.frames / row.wall_time.count(), 1)};
        for (const auto& [name, share] : kPercentiles)
            cells.push_back(fixed(milliseconds(row.latencies.percentile(share)), 2));
        for (const Seconds time : {row.busy_time, row.cpu_time})
            cells.push_back(fixed(100 * (time / row.wall_time), 0) + "%");
        for (const auto& [name, time] : stages_of(row))
            cells.push_back(fixed(time, 2));
        table.add_row(std::move(cells));
    }
    print_raw("\n");
    print_line(title, " (times in ms)");
    table.print();
}

std::shared_ptr<GstSample> test_pattern() {
    MediaPipeline source("videotestsrc num-buffers=1 ! "
                         "video/x-raw,format=NV12,width=1920,height=1080 ! appsink name=sink");
    source.play();
    auto sample = source.pull();
    if (!sample)
        throw Error(Error::Kind::Runtime, source.failure().value_or("There is no test pattern."));
    return sample;
}

std::string format_of(GstSample* frame) {
    const GstVideoInfo info = gst::video_info_of(gst_sample_get_caps(frame));
    return concat(Size{info.width, info.height}, " ", GST_VIDEO_INFO_NAME(&info));
}

class Bench : public Command {
public:
    void declare(Options& options) override {
        options.custom("requests", "N,...", "The numbers of requests to try (default 1,2,4)",
                       [this](const std::string& text, const std::string& origin) {
                           requests_.clear();
                           for (const auto word : split(text, ",;"))
                               requests_.push_back(parse_int(word, 1, kMostRequests, origin));
                       });
        options.number("seconds", "The length of each measurement", 0, 86'400, seconds_);
        options.flag("model-only", "Leave out the whole chain", model_only_);
        declare_subgraph_option(options, subgraph_);
        options.json(json_);
        declare_model_options(options, settings_);
    }

    Exit run(const Operands& operands) override {
        reserve_stdout();
        settings_.model = operands[0];
        model_only_ = model_only_ || subgraph_ != kWholeModel;
        if (model_only_ && operands.size() > 1)
            throw UsageError("Only the whole chain takes a picture.");
        if (!model_only_)
            frame_ = operands.size() > 1 ? read_picture(operands[1]).sample : test_pattern();

        // The rows that were measured still count if a later one runs out of memory.
        try {
            measure_all();
        } catch (const Error&) {
            if (!alone_.empty())
                report();
            throw;
        }
        report();
        return Exit::Success;
    }

private:
    void measure_all() {
        ProgressBar progress("Measuring");
        for (const int requests : requests_) {
            settings_.requests = requests;
            // The model is gone before the elements load it: an accelerator may not hold two.
            alone_.push_back(measure_model(*load(), requests, schedule(progress)));
            if (decoder_)
                chain_.push_back(
                    measure_chain(settings_, batch_, decoder_, frame_.get(), schedule(progress)));
        }
    }

    Schedule schedule(ProgressBar& progress) const {
        return {Seconds(seconds_), [this, &progress](double share) {
                    const size_t rows = requests_.size() * (decoder_ ? 2 : 1);
                    progress.reach((alone_.size() + chain_.size() + share) / rows);
                }};
    }

    std::unique_ptr<Model> load() {
        std::unique_ptr<Model> model;
        if (subgraph_ != kWholeModel) {
            model = open_subgraph(settings_, subgraph_);
        } else {
            const ModelPlan plan = plan_model(settings_);
            if (alone_.empty() && !model_only_)
                choose_decoder(*plan.make_stage(plan.load())->description);
            model = plan.load();
        }
        runtime_ = model->runtime();
        batch_ = model->signature().batch;
        return model;
    }

    void choose_decoder(const Description& model) {
        warn_of(model.warnings);
        decoder_ = element_for(model);
        if (!decoder_)
            warn("The whole chain is left out. " + model.why_no_decoder);
    }

    void report() const {
        const std::string picture = frame_ ? format_of(frame_.get()) : "";
        if (json_) {
            print_json({{"model", settings_.model},
                        {"runtime", runtime_},
                        {"batch", batch_},
                        {"picture", decoder_ ? Json(picture) : Json()},
                        {"alone", json_of(alone_, false)},
                        {"chain", json_of(chain_, true)}});
            return;
        }
        print_line(settings_.model, " on ", runtime_,
                   batch_ > 1 ? concat(", in batches of ", batch_) : "");
        print(subgraph_ == kWholeModel ? "The model alone" : concat("Subgraph ", subgraph_), alone_,
              false);
        print("The whole chain, from " + picture, chain_, true);
    }

    StageSettings settings_;
    std::vector<int> requests_{1, 2, 4};
    float seconds_ = 2;
    int subgraph_ = kWholeModel;
    bool model_only_ = false;
    bool json_ = false;

    std::shared_ptr<GstSample> frame_;
    const char* decoder_ = nullptr;
    std::string runtime_;
    int batch_ = 1;
    std::vector<Measurement> alone_;
    std::vector<Measurement> chain_;
};

const Listed<Bench> kListed({"bench", "MODEL [PICTURE]", "Measure speed and latency", R"(
For each number of requests it measures the model alone, and the whole chain of
npupreprocess, npuinfer and the decoder. The chain gets copies of PICTURE, or of
a 1920x1080 NV12 test pattern. Busy is the share of the time in which a core of
the accelerator has a run. CPU is this process's, and 100% is one core.

Examples:
  gst-npu bench yolov8n.xmodel street.jpg --requests 1,2,4,8
  gst-npu bench net.xmodel --subgraph 1
)"});

} // namespace

} // namespace npu::cli
