#pragma once

#include <optional>
#include <string>

#include "base/handles.h"
#include "npu/turn.h"

namespace npu::gst {

/// Follows the image-orientation tags that reach a sink pad.
///
/// videoflip passes on a tag that it has acted on, so this also looks upstream for such elements.
class OrientationWatch {
public:
    /// What to pass on of a tag whose turn an element upstream has already made.
    enum class SpentTag { Keep, Reset };

    explicit OrientationWatch(GstPad* sink_pad, SpentTag spent_tag = SpentTag::Keep);
    OrientationWatch(const OrientationWatch&) = delete;
    OrientationWatch& operator=(const OrientationWatch&) = delete;
    ~OrientationWatch();

    /// Makes the next frame the picture that a viewer should see. For the streaming thread.
    const Turn& upright() const { return upright_; }
    /// For a pad that has stopped, as the same stream may start again with other tags.
    void forget();

private:
    static GstPadProbeReturn on_event(GstPad* pad, GstPadProbeInfo* info, gpointer watch);
    void start_stream(GstEvent* stream_start);
    /// Returns the event to pass on.
    MiniRef<GstEvent> take_tags(MiniRef<GstEvent> event);
    void update();

    Ref<GstPad> pad_;
    SpentTag spent_tag_;
    std::string stream_id_;
    std::optional<Turn> stream_tag_; ///< Overrides the global one.
    std::optional<Turn> global_tag_;
    Turn upright_;
    gulong probe_;
};

} // namespace npu::gst
