// Times real pipelines, with all their threads.

#include <algorithm>
#include <cstdio>
#include <deque>
#include <future>
#include <thread>

#include "benchmarks/growth.h"
#include "benchmarks/harness.h"
#include "benchmarks/pipelines/canned_model.h"
#include "benchmarks/pipelines/line.h"
#include "benchmarks/pipelines/sample_loop.h"
#include "benchmarks/rounds.h"
#include "infer/stage.h"
#include "model/backend_loader.h"
#include "preprocess/placement.h"
#include "preprocess/preprocessor.h"

namespace npu::bench {

namespace {

using namespace std::chrono_literals;

/// Calls `work` with each number below `count`, on as many threads.
void side_by_side(int count, const std::function<void(int)>& work) {
    std::vector<std::future<void>> threads(count);
    for (int index = 0; index < count; ++index)
        threads[index] = std::async(std::launch::async, work, index);
    for (auto& thread : threads)
        thread.get();
}

void require_same(const Results& ours, const std::vector<OpenCvDecoder::Found>& theirs) {
    const auto is_same = [](const Object& object, const OpenCvDecoder::Found& found) {
        const cv::Rect2f box = found.box;
        return object.score == found.score &&
               iou(object.box, {box.x, box.y, box.br().x, box.br().y}) > 0.999F;
    };
    if (theirs.size() != CannedModel::kObjects ||
        !std::equal(ours.objects.begin(), ours.objects.end(), theirs.begin(), theirs.end(),
                    is_same))
        throw Error(Error::Kind::Runtime, "The pipeline and OpenCV found different objects");
}

class PipelineBench {
public:
    PipelineBench(const Bench& kernels, std::string model)
        : images_(kernels.frames(PixelFormat::NV12)), model_(std::move(model)) {
        for (const test::TestImage& image : images_) {
            auto& frame = frames_.emplace_back(image.bytes()[0]);
            frame.insert(frame.end(), image.bytes()[1].begin(), image.bytes()[1].end());
        }
    }

    void all_but_inference();
    void empty_overlay();
    void shared_model();
    void onnxruntime();

    const Report& report() const { return report_; }

private:
    void compare_with_bare_model(const StageSettings& settings);
    void idle();
    std::string real_line(const std::string& settings) const;
    void push_all(Line& line);

    std::vector<test::TestImage> images_;
    std::vector<std::vector<uint8_t>> frames_; ///< The same, each in one piece.
    std::string model_;
    Report report_;
};

void PipelineBench::all_but_inference() {
    const CannedModel model;
    const cv::Mat output(84, 8400, CV_32F, const_cast<std::byte*>(model.output().bytes.data()));
    Line line(model.detect() + " ! npuoverlay line-width=2 font-size=18");
    SampleLoop sample;
    // Frames of its own, or one side would find in the cache what the other has left there.
    auto their_frames = frames_;

    // As from a camera, so that every thread sleeps and is woken for every frame.
    const auto ours = [&] {
        for (auto& frame : frames_) {
            line.push(frame.data(), true);
            line.drain();
        }
    };
    const auto theirs = [&] {
        for (auto& frame : their_frames)
            require_same(line.results(), sample.process(frame.data(), output));
    };
    const auto times = time_in_rounds(kFrameCount, {ours, theirs});
    std::puts("Everything but inference, 1080p NV12 to 640 float, 20 objects drawn");
    Report::print("gst-npu", times[0].cpu);
    report_.print("OpenCV sample loop", times[1].cpu, times[0].cpu, 10);
}

void PipelineBench::empty_overlay() {
    constexpr int kFrames = 1000;
    const auto nothing = std::make_shared<const Results>();
    // A copy of these read-only frames would show.
    const auto through = [&](Line& line) {
        return [&] {
            for (int frame = 0; frame < kFrames; ++frame)
                line.push(frames_[frame % kFrameCount].data(), false, nothing);
            line.drain();
        };
    };
    Line overlay("npuoverlay");
    Line identity("identity");
    const auto times = time_in_rounds(kFrames, {through(overlay), through(identity)});
    std::puts("A frame without objects, from the source to the sink");
    report_.print_limited("npuoverlay", times[0].cpu, 0.005);
    report_.print("identity", times[1].cpu, times[0].cpu);
}

void PipelineBench::shared_model() {
    constexpr int kFrames = 256;
    const auto streams_on = [&](const CannedModel& model, int count) {
        const auto lines = std::make_shared<std::deque<Line>>();
        for (int stream = 0; stream < count; ++stream)
            lines->emplace_back(model.detect());
        return [this, lines, count] {
            side_by_side(count, [&](int stream) {
                Line& line = (*lines)[stream];
                for (int frame = stream; frame < kFrames; frame += count)
                    line.push(frames_[(frame + frame / count) % kFrameCount].data(), false);
                line.drain();
                if (line.results().objects.size() != CannedModel::kObjects)
                    throw Error(Error::Kind::Runtime, "A stream has lost objects");
            });
        };
    };
    // The model is what holds them up, so all streams wait for it.
    const CannedModel busy(2ms);
    const CannedModel usual(2ms);
    const auto times = time_in_rounds(kFrames, {streams_on(busy, 32), streams_on(usual, 3)});
    std::puts("32 streams of 1080p that wait for one model");
    Report::print("gst-npu", times[0].cpu);
    report_.print("3 streams", times[1].cpu, times[0].cpu, kLinearGrowth);
}

void PipelineBench::onnxruntime() {
    StageSettings settings;
    settings.model = model_;
    settings.backend = "onnxruntime";
    try {
        choose_backend(settings.model, settings.backend);
    } catch (const Error& error) {
        std::printf("ONNX Runtime: skipped. %s\n", error.what());
        return;
    }
    compare_with_bare_model(settings);
    settings.requests = settings.threads = 1;
    compare_with_bare_model(settings);
    idle();
}

void PipelineBench::compare_with_bare_model(const StageSettings& settings) {
    const auto stage = open_stage(settings);
    const Description& model = *stage->description;
    const Placement placement = place({0, 0, kFrameSize.width, kFrameSize.height}, 1,
                                      model.input.size, model.pixels.resize);
    std::vector<std::shared_ptr<Batch>> batches(settings.requests);
    for (auto& batch : batches) {
        batch = stage->pool->try_batch();
        std::byte* input = batch->request().input(0);
        fill_padding(placement.target, model.pixels, model.input, input);
        Preprocessor().run(images_[0].image(), placement, model.pixels, model.input, input);
    }
    const auto bare = [&] {
        side_by_side(settings.requests, [&](int request) {
            for (int frame = request; frame < kFrameCount; frame += settings.requests)
                batches[request]->request().run(1);
        });
    };

    const std::string threads =
        concat("requests=", settings.requests, " threads=", settings.threads);
    Line line(real_line(threads));
    const auto times = time_in_rounds(kFrameCount, {[&] { push_all(line); }, bare});
    std::printf("The whole pipeline on %s, %s, %s\n", stage->runtime.c_str(),
                GlibString(g_path_get_basename(model_.c_str())).get(), threads.c_str());
    Report::print("gst-npu", times[0].cpu);
    report_.print("the bare model", times[1].cpu, times[0].cpu);
    Report::print("gst-npu, by the wall clock", times[0].wall);
    report_.print("the bare model, by the wall clock", times[1].wall, times[0].wall, 0.95);
}

void PipelineBench::idle() {
    Line line(real_line("threads=2"));
    push_all(line);
    // The kernel books a thread's time only when the thread leaves its core.
    std::this_thread::sleep_for(2ms);
    const Times times = time_of([] { std::this_thread::sleep_for(1s); });
    std::puts("The second after the last frame, still playing with threads=2");
    report_.print_limited("gst-npu", times.cpu, 1);
}

std::string PipelineBench::real_line(const std::string& settings) const {
    return concat("npupreprocess ! npuinfer backend=onnxruntime model=\"", model_, "\" ", settings,
                  " ! npuyolodecode ! npuoverlay");
}

void PipelineBench::push_all(Line& line) {
    for (auto& frame : frames_)
        line.push(frame.data(), true);
    line.drain();
}

} // namespace

} // namespace npu::bench

int main(int argc, char** argv) try {
    using npu::bench::PipelineBench;
    if (argc < 3) {
        std::fprintf(stderr, "Usage: %s FRAMES.rgb MODEL.onnx [GROUP...]\n", argv[0]);
        return 2;
    }
    const std::vector<std::string_view> chosen(argv + 3, argv + argc);
    const auto is_chosen = [&](std::string_view group) {
        return chosen.empty() || std::count(chosen.begin(), chosen.end(), group) > 0;
    };

    gst_init(nullptr, nullptr);
    cv::setNumThreads(0);
    std::puts(
        "CPU time per frame in all threads of a pipeline. Ratios are their time over ours.\n");
    PipelineBench bench(npu::bench::Bench(argv[1]), argv[2]);
    if (is_chosen("pipeline")) {
        bench.all_but_inference();
        bench.empty_overlay();
    }
    if (is_chosen("sharing"))
        bench.shared_model();
    if (is_chosen("onnxruntime"))
        bench.onnxruntime();
    return bench.report().conclude();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
