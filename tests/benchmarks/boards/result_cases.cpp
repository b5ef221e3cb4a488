#include <cmath>

#include <gst/video/video.h>

#include "base/handles.h"
#include "benchmarks/boards/cases.h"
#include "benchmarks/raw_heads.h"
#include "draw/overlay.h"
#include "draw/typesetter.h"
#include "meta/meta.h"
#include "publish/json_line.h"
#include "support/test_image.h"
#include "track/tracker.h"

namespace npu::bench {

namespace {

constexpr Rect kFrame{0, 0, 1920, 1080};
constexpr int kPeople = 20;
/// Three seconds, so that the trails have their whole length.
constexpr int kFrames = 90;

/// People who walk in all directions, at up to 125 pixels a second, and sway with each step.
Results people_at(int frame) {
    Results results;
    results.stages = {{"yolo"}};
    for (int index = 0; index < kPeople; ++index) {
        const int row = index / 5;
        const float walked = (1 + index / 6.F) * (frame - kFrames);
        const float phase = frame * 0.2F + index;
        const float x = 140 + index % 5 * 370 + walked * std::cos(index) + 6 * std::sin(phase);
        const float y = 60 + row * 250 + walked * std::sin(index) / 2 + 3 * std::sin(2 * phase);
        const float score = 0.9513F - 0.0217F * index;
        results.objects.push_back({{0, "person", score, "yolo"}, {x, y, x + 90, y + 200}});
    }
    return results;
}

class Crowd {
public:
    Crowd() {
        while (frame_ < kFrames)
            track(people_at(frame_));
        require_objects(tracked_.objects.size(), kPeople);
    }

    void track(Results found) {
        tracker_.track(found, {kFrame.size(), frame_++ * GST_SECOND / 30}, {});
        tracked_ = std::move(found);
    }

    const Results& tracked() const { return tracked_; }

private:
    Tracker tracker_;
    int frame_ = 0;
    Results tracked_;
};

void count_decoding() {
    for (const Layout layout : {Layout::Nchw, Layout::Nhwc}) {
        const std::string title =
            concat("Decode six int8 heads, ", layout == Layout::Nchw ? "NCHW" : "NHWC");
        if (!is_wanted(title))
            continue;
        const test::SyntheticModel model = raw_heads(DataType::Int8, layout);
        const Outputs outputs = model.outputs();
        test::Stream decoder(model);
        count(title, "gst-npu", [&] { require_objects(decoder.objects(outputs).size()); });
    }
}

void count_tracking(const char* title) {
    Crowd crowd;
    std::array<Results, 2> found{people_at(kFrames), people_at(kFrames + 1)};
    count(title, "gst-npu", [&, next = 0]() mutable { crowd.track(std::move(found.at(next++))); });
}

void count_json(const char* title) {
    const Crowd crowd;
    count(title, "gst-npu", [&] {
        to_json({kFrames, 3 * GST_SECOND, kFrame.size(), &crowd.tracked()});
    });
}

void count_drawing(const char* title, const Results& results) {
    if (!draw::Typesetter::create("Sans"))
        throw Error(Error::Kind::NotFound, "Labels cannot be drawn");
    const test::TestImage frame(PixelFormat::NV12, kFrame.size(), kBt709);
    Overlay overlay;
    count(title, "gst-npu", [&] { overlay.draw(frame.image(), kFrame, results); });
}

/// The element, given a frame that a decoder keeps as a reference, and that it must therefore copy.
void count_element(const char* title) {
    using Pad = Handle<GstPad, gst_object_unref>;
    gst_init(nullptr, nullptr);
    const auto stop = [](GstElement* element) {
        gst_element_set_state(element, GST_STATE_NULL);
        gst_object_unref(element);
    };
    const std::unique_ptr<GstElement, decltype(stop)> element(
        gst_element_factory_make("npuoverlay", nullptr), stop);
    if (!element)
        throw Error(Error::Kind::NotFound, "npuoverlay is not on GST_PLUGIN_PATH");
    const Pad in(gst_element_get_static_pad(element.get(), "sink"));
    const Pad out(gst_element_get_static_pad(element.get(), "src"));
    const auto drop = [](GstPad*, GstPadProbeInfo*, void*) { return GST_PAD_PROBE_DROP; };
    gst_pad_add_probe(out.get(), GST_PAD_PROBE_TYPE_BUFFER, drop, nullptr, nullptr);
    gst_element_set_state(element.get(), GST_STATE_PLAYING);

    GstVideoInfo info;
    gst_video_info_set_format(&info, GST_VIDEO_FORMAT_NV12, kFrame.width, kFrame.height);
    const gst::MiniRef<GstCaps> caps(gst_video_info_to_caps(&info));
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    for (GstEvent* event : {gst_event_new_stream_start("bench"), gst_event_new_caps(caps.get()),
                            gst_event_new_segment(&segment)})
        gst_pad_send_event(in.get(), event);

    const gst::MiniRef<GstBuffer> frame(gst_buffer_new_allocate(nullptr, info.size, nullptr));
    gst::add_results(frame.get(), Crowd().tracked(), kFrame);
    count(title, "gst-npu", [&] {
        if (gst_pad_chain(in.get(), gst_buffer_ref(frame.get())) != GST_FLOW_OK)
            throw Error(Error::Kind::Runtime, "npuoverlay refused the frame");
    });
}

} // namespace

void count_results() {
    count_decoding();
    const std::pair<const char*, void (*)(const char*)> cases[] = {
        {"Track 20 objects", count_tracking},
        {"JSON of 20 objects", count_json},
        {"Draw 20 labelled boxes",
         [](const char* title) { count_drawing(title, people_at(kFrames)); }},
        {"Draw 20 tracked objects",
         [](const char* title) { count_drawing(title, Crowd().tracked()); }},
        {"Copy a shared frame and draw, in npuoverlay", count_element},
    };
    for (const auto& [title, run] : cases) {
        if (is_wanted(title))
            run(title);
    }
}

} // namespace npu::bench
