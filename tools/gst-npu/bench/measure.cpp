#include "bench/measure.h"

#include <ctime>
#include <deque>
#include <future>

#include <gst/app/gstappsrc.h>

#include "base/video.h"
#include "formats/packing.h"
#include "infer/model_plan.h"
#include "media/media_pipeline.h"
#include "meta/meta.h"

namespace npu::cli {

namespace {

constexpr std::chrono::milliseconds kTickPeriod{20};

/// Tells an Occupancy of each run.
class WatchedRequest : public Request {
public:
    WatchedRequest(std::unique_ptr<Request> request, std::shared_ptr<Occupancy> occupancy)
        : request_(std::move(request)), occupancy_(std::move(occupancy)) {}

    std::byte* input(int slot) override { return request_->input(slot); }
    TensorView output(size_t index, int slot) const override {
        return request_->output(index, slot);
    }
    int core() const override { return request_->core(); }

    void run(int slots) override {
        occupancy_->begin_run(core(), Clock::now());
        request_->run(slots);
        occupancy_->end_run(core(), Clock::now());
    }

private:
    std::unique_ptr<Request> request_;
    std::shared_ptr<Occupancy> occupancy_;
};

class WatchedModel : public Model {
public:
    WatchedModel(std::unique_ptr<Model> model, std::shared_ptr<Occupancy> occupancy)
        : model_(std::move(model)), occupancy_(std::move(occupancy)) {}

    const Signature& signature() const override { return model_->signature(); }
    std::string runtime() const override { return model_->runtime(); }
    bool has_scarce_memory() const override { return model_->has_scarce_memory(); }

    std::unique_ptr<Request> create_request() override {
        return std::make_unique<WatchedRequest>(model_->create_request(), occupancy_);
    }

private:
    std::unique_ptr<Model> model_;
    std::shared_ptr<Occupancy> occupancy_;
};

/// Stands between npuinfer and the real backend.
struct WatchedBackend : Backend {
    Signature describe(const ModelFile& file) const override { return real->describe(file); }

    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions& options) const override {
        return std::make_unique<WatchedModel>(real->load(file, options), occupancy);
    }

    const Backend* real = nullptr;
    std::shared_ptr<Occupancy> occupancy;
};

/// Gives the name by which npuinfer finds it.
const char* watch_backend(const Backend& real, std::shared_ptr<Occupancy> occupancy) {
    constexpr const char* kName = "watched";
    static WatchedBackend backend;
    backend.real = &real;
    backend.occupancy = std::move(occupancy);
    register_backend(kName, backend);
    return kName;
}

Seconds cpu_time_so_far() {
    timespec time{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

class Stopwatch {
public:
    explicit Stopwatch(const Occupancy& occupancy) : occupancy_(occupancy) {}

    Seconds elapsed() const { return Clock::now() - start_; }

    double share_of(Seconds duration) const {
        return elapsed() < duration ? elapsed() / duration : 1;
    }

    void stop(Measurement& result) const {
        const auto now = Clock::now();
        result.wall_time = now - start_;
        result.cpu_time = cpu_time_so_far() - cpu_time_;
        result.busy_time = occupancy_.busy_time(now) - busy_time_;
    }

private:
    const Occupancy& occupancy_;
    Clock::time_point start_ = Clock::now();
    Seconds cpu_time_ = cpu_time_so_far();
    Seconds busy_time_ = occupancy_.busy_time(start_);
};

/// Frames go in and come out in order, so their times need no labels.
class Chain {
public:
    Chain(const StageSettings& settings, const char* backend, const char* decoder, GstSample* frame)
        : frame_(gst_sample_get_buffer(frame)),
          visible_(gst::visible_rect(gst::video_info_of(gst_sample_get_caps(frame)), frame_)),
          pipeline_(concat("appsrc name=source format=time max-bytes=0 ! npupreprocess ! npuinfer ",
                           "name=infer batch-timeout=60000 ! ", decoder,
                           " ! appsink name=sink sync=false enable-last-sample=false")),
          source_(GST_APP_SRC(pipeline_.element("source"))) {
        gst_app_src_set_caps(source_, gst_sample_get_caps(frame));
        GstElement* infer = pipeline_.element("infer");
        g_object_set(infer, "model", settings.model.c_str(), "backend", backend, "labels",
                     settings.labels.c_str(), "threads", settings.threads, "requests",
                     settings.requests, nullptr);
        const Settings typed = checked(description_keys(), settings.typed);
        for (const Setting& setting : typed.all())
            gst_util_set_object_arg(G_OBJECT(infer), setting.key.c_str(), setting.text.c_str());
        pipeline_.play();
    }

    void fill(size_t frames) {
        while (entries_.size() < frames) {
            GstBuffer* buffer = gst_buffer_copy(frame_);
            GST_BUFFER_PTS(buffer) = pushed_++ * GST_MSECOND;
            entries_.push_back(Clock::now());
            gst_app_src_push_buffer(source_, buffer);
        }
    }

    bool is_empty() const { return entries_.empty(); }

    void take_one(Measurement& result) {
        const auto sample = pipeline_.pull();
        if (!sample)
            throw Error(Error::Kind::Runtime, pipeline_.failure().value_or("The pipeline ended."));
        result.latencies.add(Clock::now() - entries_.front());
        entries_.pop_front();
        ++result.frames;

        const auto results = gst::results_in(gst_sample_get_buffer(sample.get()), visible_);
        const StageReport& report = results->stages.at(0);
        result.preprocess_time += report.preprocess_time;
        result.infer_time += report.infer_time;
        result.decode_time += report.decode_time;
    }

private:
    GstBuffer* frame_;
    Rect visible_;
    MediaPipeline pipeline_;
    GstAppSrc* source_;
    std::deque<Clock::time_point> entries_;
    uint64_t pushed_ = 0;
};

} // namespace

Measurement measure_model(Model& model, int requests, const Schedule& schedule) {
    const Signature& signature = model.signature();
    const int batch = signature.batch;
    const std::string zeros(packed_input(signature.input, signature.layout).byte_size(), '\0');
    const auto occupancy = std::make_shared<Occupancy>();
    std::deque<WatchedRequest> pool;
    for (int count = 0; count < requests; ++count) {
        Request& request = pool.emplace_back(model.create_request(), occupancy);
        for (int slot = 0; slot < batch; ++slot)
            unpack_input(zeros, "", signature.input, signature.layout, request.input(slot));
        request.run(batch);
    }

    const Stopwatch watch(*occupancy);
    const auto keep_running = [&](Request* request) {
        Latencies latencies;
        do {
            const auto start = Clock::now();
            request->run(batch);
            latencies.add(Clock::now() - start);
        } while (watch.elapsed() < schedule.duration);
        return latencies;
    };
    std::vector<std::future<Latencies>> threads;
    threads.reserve(pool.size());
    for (Request& request : pool)
        threads.push_back(std::async(std::launch::async, keep_running, &request));

    Measurement result;
    for (auto& thread : threads) {
        while (thread.wait_for(kTickPeriod) != std::future_status::ready)
            schedule.tick(watch.share_of(schedule.duration));
        result.latencies.add(thread.get());
    }
    watch.stop(result);
    result.requests = requests;
    result.frames = result.latencies.count() * batch;
    return result;
}

Measurement measure_chain(const StageSettings& settings, int batch, const char* decoder,
                          GstSample* frame, const Schedule& schedule) {
    const auto occupancy = std::make_shared<Occupancy>();
    Chain chain(settings, watch_backend(*plan_model(settings).chosen.backend, occupancy), decoder,
                frame);
    const size_t window = (settings.requests + 1) * batch;
    const auto take_batch = [&](Measurement& result) {
        for (int slot = 0; slot < batch; ++slot)
            chain.take_one(result);
    };

    Measurement warm_up;
    for (chain.fill(window); !chain.is_empty();)
        take_batch(warm_up);

    // It starts and ends empty, so that all the work on the frames that it counts is inside.
    Measurement result;
    const Stopwatch watch(*occupancy);
    for (chain.fill(window); !chain.is_empty();) {
        take_batch(result);
        schedule.tick(watch.share_of(schedule.duration));
        if (watch.elapsed() < schedule.duration)
            chain.fill(window);
    }
    watch.stop(result);
    result.requests = settings.requests;
    return result;
}

} // namespace npu::cli
