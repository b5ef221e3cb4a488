// npuvosink shows video on the panel that a board's firmware has set up, or on HiSilicon's HDMI.
//
//   npuvpsssrc ! npudetect model=yolov8n.cvimodel live=true ! npuoverlay ! npuvosink

#include <gst/video/gstvideosink.h>

#include "base/element.h"
#include "elements/board/upload.h"

namespace npu::gst {

namespace {

MiniRef<GstCaps> shown_caps() {
    return MiniRef<GstCaps>(gst_caps_from_string(
        "video/x-raw,format={NV21,NV12,I420,RGB,BGR},width=[32,4096,2],height=[32,4096,2]"));
}

class VoSink : public Element {
public:
    explicit VoSink(GstElement* element) : Element(element) {
        // A frame that is kept is one that the camera lacks.
        gst_base_sink_set_last_sample_enabled(GST_BASE_SINK(element), FALSE);
        // A model makes every frame a little late, which is no reason to drop it.
        gst_base_sink_set_max_lateness(GST_BASE_SINK(element), -1);
    }

    static void init_class(GstElementClass* element_class);

private:
    void show(GstBuffer* buffer) {
        if (!display_)
            display_ = board::find_board().open_display();
        if (!upload_)
            upload_.emplace(board::find_board(), info_,
                            display_->takes_any_colors() ? Upload::Colors::AsTheyAre
                                                         : Upload::Colors::FullBt601);
        display_->show(*upload_->frame_for(buffer), static_cast<double>(info_.par_n) / info_.par_d);
    }

    GstVideoInfo info_{};
    std::unique_ptr<board::Display> display_;
    std::optional<Upload> upload_;
};

void VoSink::init_class(GstElementClass* element_class) {
    auto* klass = GST_BASE_SINK_CLASS(element_class);
    klass->stop = [](GstBaseSink* base) -> gboolean {
        auto& self = of<VoSink>(base);
        self.upload_.reset();
        self.display_.reset();
        self.recover();
        return TRUE;
    };
    klass->set_caps = [](GstBaseSink* base, GstCaps* caps) -> gboolean {
        auto& self = of<VoSink>(base);
        self.upload_.reset();
        return gst_video_info_from_caps(&self.info_, caps);
    };
    klass->propose_allocation = [](GstBaseSink*, GstQuery* query) -> gboolean {
        accept_strides(query);
        return TRUE;
    };
    GST_VIDEO_SINK_CLASS(element_class)->show_frame = [](GstVideoSink* base, GstBuffer* buffer) {
        auto& self = of<VoSink>(base);
        return self.attempt([&] { self.show(buffer); }) ? GST_FLOW_OK : GST_FLOW_ERROR;
    };
}

const ElementType& vo_sink_type() {
    static const ElementType type{"npuvosink",
                                  "GstNpuVoSink",
                                  "Board display",
                                  "Sink/Video/Hardware",
                                  "Shows video on the panel of a Sophgo or HiSilicon board",
                                  shown_caps,
                                  GST_TYPE_VIDEO_SINK,
                                  VoSink::init_class,
                                  create<VoSink>,
                                  {}};
    return type;
}

const Listed kListed(vo_sink_type);

} // namespace

} // namespace npu::gst
