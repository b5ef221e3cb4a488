#pragma once

#include <memory>
#include <vector>

#include "base/handles.h"

namespace npu::gst {

/// Listens in on the H.264 or H.265 that goes into a decoder.
///
/// Which decoder feeds an element is known only when frames come, and by then the first key frame
/// has passed. So it listens to all of a pipeline's decoders until one is chosen.
class CameraStream {
public:
    CameraStream(GstBin* pipeline, size_t max_bytes);
    CameraStream(const CameraStream&) = delete;
    CameraStream& operator=(const CameraStream&) = delete;
    ~CameraStream();

    /// Returns false if `decoder` is null, or has taken in nothing that a clip could hold.
    bool choose(GstElement* decoder);
    /// The chosen stream as MP4 wants it, as far as is needed to show the frame of that time.
    std::vector<MiniRef<GstSample>> take_until(GstClockTime time);

private:
    class Listener;
    struct Listeners;

    void stop_searching();

    std::shared_ptr<Listeners> candidates_;
    std::shared_ptr<Listener> chosen_;
    GWeakRef pipeline_{}; ///< Which owns the owner of this.
    gulong search_ = 0;
};

} // namespace npu::gst
