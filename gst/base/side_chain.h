#pragma once

#include <functional>
#include <string>

#include "base/handles.h"

namespace npu::gst {

/// A few elements beside the pipeline, which work on the thread that pushes. Their failures are
/// thrown, and do not reach the pipeline's bus.
class SideChain {
public:
    /// Some encoders call it from a thread of their own.
    using Output = std::function<void(MiniRef<GstSample>)>;

    /// `line` is the program's own. It ends in a sink unless there is an `output`.
    explicit SideChain(const std::string& line, Output output = {});
    SideChain(const SideChain&) = delete;
    SideChain& operator=(const SideChain&) = delete;
    ~SideChain();

    /// For text that users give, before the first push.
    void set(const char* element, const char* property, const std::string& text);

    void push(MiniRef<GstBuffer> buffer, GstCaps* caps);
    void send(GstEvent* event) { gst_pad_push_event(input_.get(), event); }
    /// Returns when all has come out.
    void finish();

private:
    void throw_error() const;

    Output output_;
    Ref<GstElement> pipeline_;
    Ref<GstPad> input_;
    MiniRef<GstCaps> caps_;
};

} // namespace npu::gst
