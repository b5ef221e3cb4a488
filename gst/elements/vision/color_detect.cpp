// npucolordetect finds the blobs of some colours, with no model.
//
//   ... ! npucolordetect ranges="red:170,120,70-10,255,255" ! npuoverlay ! ...

#include "base/filter.h"
#include "base/properties.h"
#include "meta/meta.h"
#include "vision/color_detector.h"

namespace npu::gst {

namespace {

class ColorDetect : public Filter {
public:
    using Filter::Filter;

    PropertyValues<ColorSettings> settings;

private:
    void stop() override { detector_.reset(); }

    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) override {
        if (!detector_)
            detector_.emplace();
        const Rect visible = visible_rect(info(), frame.get());
        Results found = detector_->detect(MappedFrame(info(), frame.get(), GST_MAP_READ).image(),
                                          visible, *settings.snapshot());
        frame = make_writable(std::move(frame));
        add_results(frame.get(), std::move(found), visible);
        return frame;
    }

    std::optional<ColorDetector> detector_;
};

const ElementType& color_detect_type() {
    using S = ColorSettings;
    const Properties<ColorDetect> add(kAtOnce);
    static const ElementType type{
        "npucolordetect",
        "GstNpuColorDetect",
        "NPU colour detector",
        "Filter/Analyzer/Video",
        "Finds the blobs of some colours",
        supported_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<ColorDetect>,
        {
            add.string("ranges", &S::ranges,
                       "NAME:H,S,V-H,S,V between semicolons, with hue from 0 to 179"),
            add.integer("min-area", &S::min_area, 0, G_MAXINT,
                        "The fewest pixels of a blob that becomes an object"),
            add.integer("max-detections", &S::max_detections, 1, 10'000,
                        "The most objects in a frame; the largest are kept"),
            add.string("stage", &S::stage, "The name on this element's results"),
        }};
    return type;
}

const Listed kListed(color_detect_type);

} // namespace

} // namespace npu::gst
