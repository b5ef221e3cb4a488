#pragma once

#include <atomic>

#include "base/handles.h"
#include "draw/sheet.h"

namespace npu::gst {

/// Finds out whether what follows a pad will lay an overlay composition over the video.
class CompositionDemand {
public:
    /// For the streaming thread. It asks again only after a change.
    bool exists_after(GstPad* src_pad);
    /// For any thread.
    void forget() { is_known_ = false; }

private:
    std::atomic<bool> is_known_{false};
    MiniRef<GstCaps> caps_;
    bool exists_ = false;
};

/// Puts the patches on top of any composition that the frame has. It must be writable.
void attach_composition(GstBuffer* frame, const draw::Patches& patches);

} // namespace npu::gst
