// Times whole live pipelines by the wall clock. The model is the element tests' scripted one, which
// sleeps as an accelerator would.

#include <algorithm>
#include <deque>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <thread>

#include "meta/meta.h"
#include "npu/concat.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kWarmUp = 1s;
constexpr auto kDuration = 10s;

/// What passed from the element "in" to the sink.
struct Passage {
    std::map<GstClockTime, Clock::time_point> entered; ///< By timestamp.
    std::vector<double> delays_ms;
    int inferred = 0;
};

class Stream {
public:
    Stream(const Size& size, bool is_live, const std::string& elements)
        : pipeline_(concat("videotestsrc pattern=ball is-live=", is_live,
                           " ! video/x-raw,format=NV12,framerate=30/1,width=", size.width,
                           ",height=", size.height, " ! identity name=in ! ", elements)) {
        pipeline_.forget_frames();
        watch("in", [](Passage& passage, GstBuffer* frame) {
            passage.entered[frame->pts] = Clock::now();
        });
        watch("out", [size](Passage& passage, GstBuffer* frame) {
            const auto entry = passage.entered.extract(frame->pts);
            if (!entry)
                return;
            const std::chrono::duration<double, std::milli> delay = Clock::now() - entry.mapped();
            passage.delays_ms.push_back(delay.count());
            passage.inferred += gst::results_in(frame, {0, 0, size.width, size.height})->inferred();
        });
        pipeline_.set_state(GST_STATE_PLAYING);
    }

    void begin() {
        passage_.change([](Passage& passage) { passage = {passage.entered, {}, 0}; });
    }
    Passage passage() const { return passage_.get(); }

private:
    void watch(const char* element, const std::function<void(Passage&, GstBuffer*)>& note) {
        pipeline_.probe(pipeline_.pad(element, "sink"), GST_PAD_PROBE_TYPE_BUFFER,
                        [this, note](GstPadProbeInfo* info) {
                            passage_.change(
                                [&](Passage& passage) { note(passage, GST_BUFFER(info->data)); });
                            return GST_PAD_PROBE_OK;
                        });
    }

    Monitor<Passage> passage_;
    Pipeline pipeline_;
};

std::vector<Passage> play(int count, const Size& size, bool is_live, const std::string& elements) {
    std::deque<Stream> streams;
    for (int index = 0; index < count; ++index)
        streams.emplace_back(size, is_live, elements);
    std::this_thread::sleep_for(kWarmUp);
    for (Stream& stream : streams)
        stream.begin();
    std::this_thread::sleep_for(kDuration);
    std::vector<Passage> passages(count);
    std::transform(streams.begin(), streams.end(), passages.begin(), std::mem_fn(&Stream::passage));
    return passages;
}

ModelOptions slow_model(int side, std::chrono::milliseconds run_time) {
    ModelOptions options{{side, side}, DataType::UInt8};
    options.run_time = run_time;
    return options;
}

void time_one_camera() {
    const ScriptedModel model(slow_model(640, 200ms));
    const std::pair<const char*, std::string> lines[] = {
        {"live=true", model.detect("requests=1 live=true")},
        {"a leaky queue",
         "queue leaky=downstream max-size-buffers=1 !" + model.detect("requests=1")}};
    std::cout << "A 1080p camera at 30 fps, and a model of 200 ms\n";
    for (const auto& [name, line] : lines) {
        Passage passage = play(1, {1920, 1080}, true, line + "! nputrack ! npuoverlay")[0];
        auto& delays = passage.delays_ms;
        std::sort(delays.begin(), delays.end());
        const double seconds = kDuration.count();
        std::cout << "  " << name << ": " << delays.size() / seconds << " fps, "
                  << passage.inferred / seconds << " inferred; delay in ms: median "
                  << delays.at(delays.size() / 2) << ", 99th percentile "
                  << delays.at(delays.size() * 99 / 100) << '\n';
    }
}

void time_shares() {
    const ScriptedModel model(slow_model(128, 10ms));
    std::cout << "Inferences of eight streams on one model of 10 ms\n";
    for (const bool is_live : {true, false}) {
        std::vector<int> counts;
        for (const Passage& passage :
             play(8, {320, 240}, is_live, model.detect(concat("requests=1 live=", is_live))))
            counts.push_back(passage.inferred);
        const double mean = std::accumulate(counts.begin(), counts.end(), 0.0) / counts.size();
        const auto [least, most] = std::minmax_element(counts.begin(), counts.end());
        std::cout << (is_live ? "  live cameras: " : "  files: ") << *least << " to " << *most
                  << " each, within " << 100 * std::max(*most - mean, mean - *least) / mean
                  << "% of the mean\n";
    }
}

} // namespace
} // namespace npu::test

int main() try {
    gst_init(nullptr, nullptr);
    std::cout << std::fixed << std::setprecision(2);
    npu::test::time_one_camera();
    npu::test::time_shares();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
