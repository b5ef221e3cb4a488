#pragma once

#include <optional>
#include <string>

#include <gst/gst.h>

namespace npu::gst {

/// Knows the frames from which a stateful V4L2 decoder may still predict later ones. The driver
/// keeps them without telling, so GStreamer calls them writable. A new stream needs a new object.
class ReferenceFrames {
public:
    /// `frame` has come to the sink pad of `receiver`.
    bool may_include(GstBuffer* frame, GstElement* receiver);

private:
    struct Verdict {
        std::string allocator; ///< The name of V4L2's, or empty for other memory.
        bool may_be_reference;
    };

    std::optional<Verdict> last_;
};

} // namespace npu::gst
