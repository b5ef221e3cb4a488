// npuoverlay draws results on the video, and pixelates chosen classes.
//
//   ... ! npudecode ! npuoverlay ! videoconvert ! autovideosink

#include "draw/overlay.h"
#include "base/composition.h"
#include "base/filter.h"
#include "base/frame_copier.h"
#include "base/frame_stamp.h"
#include "base/frame_tap.h"
#include "base/loan.h"
#include "base/properties.h"
#include "base/reference_frames.h"
#include "decoders/decoding.h"
#include "draw/held_results.h"
#include "draw/privacy.h"
#include "draw/speed_meter.h"

namespace npu::gst {

namespace {

using std::chrono::milliseconds;

constexpr int kHourMs = 3'600'000;

/// A decoder's reference frame, or one that went through a tee, belongs to others too.
bool may_draw_on(GstBuffer* frame) {
    for (guint index = 0; index < gst_buffer_n_memory(frame); ++index) {
        if (GST_MEMORY_IS_READONLY(gst_buffer_peek_memory(frame, index)))
            return false;
    }
    return gst_buffer_is_writable(frame) && gst_buffer_is_all_memory_writable(frame);
}

struct OverlaySettings : OverlayStyle {
    bool show_stats = false;
    bool composition = true;
    int hold_time_ms = 3000;
    std::string pixelate;
    int pixelate_max_age_ms = 500;
    float pixelate_threshold = Decoding::kWeakScore;

    const OverlayStyle& style() const { return *this; }
};

class OverlayFilter : public Filter {
public:
    // Sinks and encoders follow this element, and some would make a spent turn again.
    explicit OverlayFilter(GstElement* element)
        : Filter(element, OrientationWatch::SpentTag::Reset) {}

    PropertyValues<OverlaySettings> settings;

private:
    void start() override { tap_ = borrow<FrameTap>(element()); }

    void stop() override {
        copier_ = {};
        forget_results();
        flushed();
    }

    void flushed() override {
        timeline_.cut();
        meter_ = {};
        demand_.forget();
        references_ = {};
    }

    void reconfigure() override { demand_.forget(); }

    void forget_results() {
        held_ = {};
        privacy_ = {};
    }

    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) override {
        if (auto wanted = settings.snapshot(); wanted != settings_) {
            overlay_ = Overlay(wanted->style());
            settings_ = std::move(wanted);
        }
        const Rect visible = visible_rect(info(), frame.get());
        if (!timeline_.advance(stamp_of(info(), frame.get(), visible)))
            forget_results();
        const auto results = expect_results(frame.get(), visible);

        if (settings_->pixelate.empty())
            privacy_ = {};
        else
            privacy_.observe({settings_->pixelate, milliseconds(settings_->pixelate_max_age_ms),
                              settings_->pixelate_threshold},
                             results.get(), visible.size(), timeline_);
        // Always in the pixels, because whoever drops a composition would reveal them.
        if (privacy_.hides_anything())
            change_pixels(frame, [&](const Image& image) { privacy_.hide(image, visible); });
        if (tap_)
            tap_->see(frame.get());

        if (results)
            draw(frame, visible,
                 *held_.complete(results, visible.size(), timeline_.now(),
                                 milliseconds(settings_->hold_time_ms)));
        return frame;
    }

    void draw(MiniRef<GstBuffer>& frame, const Rect& visible, const Results& results) {
        static const Overlay::Status no_status;
        if (!settings_->show_stats)
            meter_ = {};
        const Overlay::Status& status = settings_->show_stats
                                            ? meter_.count(results.stages, SpeedMeter::Clock::now())
                                            : no_status;
        if (!overlay_.draws_anything(results, status))
            return;
        // A sink that turns the video need not turn a composition with it.
        if (settings_->composition && upright().is_none() && demand_.exists_after(src_pad())) {
            frame = make_writable(std::move(frame));
            attach_composition(frame.get(), overlay_.draw_apart(visible.size(), results, status));
            return;
        }
        change_pixels(frame, [&](const Image& image) {
            overlay_.draw(image, visible, results, status, upright());
        });
    }

    template <typename Change>
    void change_pixels(MiniRef<GstBuffer>& frame, const Change& change) {
        if (!may_draw_on(frame.get()) || references_.may_include(frame.get(), element()))
            frame = copier_.copy(info(), frame.get());
        change(MappedFrame(info(), frame.get(), GST_MAP_READWRITE).image());
    }

    std::shared_ptr<const OverlaySettings> settings_;
    std::shared_ptr<FrameTap> tap_;
    Overlay overlay_;
    FrameCopier copier_;
    ReferenceFrames references_;
    Timeline timeline_;
    HeldResults held_;
    Privacy privacy_;
    SpeedMeter meter_;
    CompositionDemand demand_;
};

const ElementType& overlay_type() {
    using S = OverlaySettings;
    const Properties<OverlayFilter> add(kAtOnce);
    static const ElementType type{
        "npuoverlay",
        "GstNpuOverlay",
        "NPU overlay",
        "Filter/Editor/Video",
        "Draws results on the video",
        supported_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<OverlayFilter>,
        {
            add.integer("line-width", &S::line_width, 0, 64, "In pixels (0: to suit the frame)"),
            add.integer("font-size", &S::font_size, 0, 256, "In pixels (0: to suit the frame)"),
            add.string("font", &S::font, "The font family of the labels"),
            add.flag("show-labels", &S::show_labels, "Whether to write each class's name"),
            add.flag("show-scores", &S::show_scores, "Whether to write each score"),
            add.flag("brief-labels", &S::brief_labels,
                     "Whether small objects in a crowd get only their id or their class"),
            add.flag("show-boxes", &S::show_boxes, "Whether to draw objects' boxes and tabs"),
            add.flag("show-ids", &S::show_ids, "Whether to write track ids and dwell times"),
            add.flag("show-trails", &S::show_trails, "Whether to draw where tracks have been"),
            add.flag("show-zones", &S::show_zones, "Whether to draw zones and their counts"),
            add.flag("show-histograms", &S::show_histograms, "Whether to plot histograms"),
            add.flag("show-stats", &S::show_stats,
                     "Whether to write the frame rate and each stage's times"),
            add.fraction("mask-opacity", &S::mask_opacity,
                         "How strongly a class map or a mask tints the picture"),
            add.integer("hold-time", &S::hold_time_ms, 0, kHourMs,
                        "Milliseconds that results stay on frames that were not inferred"),
            add.string("pixelate", &S::pixelate,
                       "The classes to hide: labels or numbers between commas"),
            add.integer("pixelate-max-age", &S::pixelate_max_age_ms, 0, kHourMs,
                        "Milliseconds without results after which the whole frame is hidden"),
            add.fraction("pixelate-threshold", &S::pixelate_threshold,
                         "Also hides objects from this score on that are too weak to be reported"),
            add.flag("composition", &S::composition,
                     "Whether to attach the drawing instead, for a sink that asks for it"),
        }};
    return type;
}

const Listed kListed(overlay_type);

} // namespace

} // namespace npu::gst
