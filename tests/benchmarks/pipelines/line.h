#pragma once

#include <condition_variable>
#include <mutex>

#include "base/handles.h"
#include "npu/results.h"

namespace npu::bench {

/// A playing launch line that takes 1080p NV12 frames from the caller, and adds as little as it can
/// to their cost.
class Line {
public:
    explicit Line(const std::string& elements);
    ~Line();

    /// Wraps the pixels without a copy. The elements may draw on them only if `is_writable`.
    void push(uint8_t* pixels, bool is_writable, std::shared_ptr<const Results> results = {});
    /// Waits until every frame has come out. Throws if an element has failed.
    void drain();
    /// Those of the latest frame, after drain().
    const Results& results() const { return *results_; }

private:
    void note_arrival(GstBuffer* frame);
    void throw_any_error();

    gst::Ref<GstElement> pipeline_;
    gst::Ref<GstPad> source_;
    int pushed_ = 0;

    std::mutex mutex_;
    std::condition_variable drained_;
    int arrived_ = 0;
    int awaited_ = 0;
    std::shared_ptr<const Results> results_;
};

} // namespace npu::bench
