#include <cmath>
#include <mutex>

#include <unistd.h>

#include "base/video.h"
#include "meta/meta.h"
#include "npu/pipeline.h"

namespace npu {

namespace {

std::shared_ptr<const Results> not_inferred() {
    static const auto results = [] {
        auto none = std::make_shared<Results>();
        none->stages.emplace_back().inferred = false;
        return none;
    }();
    return results;
}

Image cropped(const Image& whole, const Rect& area) {
    Image part = whole;
    part.size = area.size();
    for (const Component& component : info_of(whole.format).components)
        part.planes[component.plane].data =
            whole.sample(component, area.x, area.y) - component.offset;
    return part;
}

Rect rounded(const Box& box) {
    const auto whole = [](float value) { return static_cast<int>(std::lround(value)); };
    return {whole(box.x1), whole(box.y1), whole(box.width()), whole(box.height())};
}

} // namespace

std::shared_ptr<const Results> results_of(GstBuffer* buffer) {
    const auto* attachment = buffer ? gst::Attachment<Results>::find(buffer) : nullptr;
    if (!attachment)
        return nullptr;
    if (const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer))
        return gst::results_in(buffer,
                               {static_cast<int>(crop->x), static_cast<int>(crop->y),
                                static_cast<int>(crop->width), static_cast<int>(crop->height)});
    return gst::results_in(buffer, rounded(attachment->area));
}

struct Frame::State {
    static State& of(const Frame& frame) {
        if (!frame.state_)
            throw Error(Error::Kind::Settings, "This Frame has been moved from. Use the one that ",
                        "it was moved to.");
        return *frame.state_;
    }

    /// The child of a fork() would hand the parent's buffer back to their common camera.
    static void free_unless_inherited(State* state) {
        if (!state->is_inherited())
            delete state;
    }

    bool is_inherited() const { return getpid() != process; }

    const pid_t process = getpid();
    gst::MiniRef<GstBuffer> buffer;
    GstVideoInfo info;
    Rect visible;
    std::shared_ptr<const Results> results;

    std::mutex mapping_mutex;
    std::optional<gst::MappedFrame> mapping;
    Image image;
};

Frame::Frame(GstBuffer* buffer, GstCaps* caps) : state_(new State(), State::free_unless_inherited) {
    if (!buffer || !caps)
        throw Error(Error::Kind::Settings, "Data arrives without caps, so it is not video.");
    state_->buffer.reset(gst_buffer_ref(buffer));
    state_->info = gst::video_info_of(caps);
    state_->visible = gst::visible_rect(state_->info, buffer);
    state_->results = gst::results_in(buffer, state_->visible);
}

const Results& Frame::results() const {
    const State& state = State::of(*this);
    if (state.results)
        return *state.results;
    gst::expect_no_outputs(state.buffer.get());
    return *not_inferred();
}

std::vector<Outputs> Frame::tensors() const {
    const auto* attached = gst::Attachment<FrameOutputs>::find(buffer());
    if (!attached)
        throw Error(Error::Kind::Settings, "This frame carries no outputs. Take it right after ",
                    "npuinfer, before any decoder.");
    std::vector<Outputs> all;
    for (const FrameOutputs::Part& part : attached->payload->parts)
        all.push_back(part.outputs);
    return all;
}

Size Frame::size() const {
    return State::of(*this).visible.size();
}

std::optional<std::chrono::nanoseconds> Frame::pts() const {
    if (!GST_BUFFER_PTS_IS_VALID(buffer()))
        return std::nullopt;
    return std::chrono::nanoseconds(GST_BUFFER_PTS(buffer()));
}

const Image& Frame::image() const {
    State& state = State::of(*this);
    std::unique_lock lock(state.mapping_mutex, std::try_to_lock);
    if (!lock && state.is_inherited())
        throw Error(Error::Kind::Settings, "Another thread was reading this Frame at the fork().");
    if (!lock)
        lock.lock();
    if (!state.mapping) {
        state.mapping.emplace(state.info, buffer(), GST_MAP_READ);
        state.image = cropped(state.mapping->image(), state.visible);
    }
    return state.image;
}

GstBuffer* Frame::buffer() const {
    return State::of(*this).buffer.get();
}

} // namespace npu
