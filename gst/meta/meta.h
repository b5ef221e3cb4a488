#pragma once

#include <gst/gst.h>

#include "infer/job.h"
#include "model/frame_outputs.h"
#include "npu/results.h"

namespace npu::gst {

/// Immutable data that rides on a frame and is shared by its copies.
template <typename Payload>
struct Attachment {
    std::shared_ptr<const Payload> payload;
    Size size;              ///< Of the visible picture when it was attached.
    Box area;               ///< Where that picture lies now, in the buffer's stored pixels.
    bool displaced = false; ///< A scaler changed its shape, and may have added borders.

    /// Replaces any earlier attachment of this kind. The buffer must be writable.
    void attach_to(GstBuffer* buffer) const;
    static void remove_from(GstBuffer* buffer);
    static const Attachment* find(GstBuffer* buffer);
};

extern template struct Attachment<Job>;
extern template struct Attachment<FrameOutputs>;
extern template struct Attachment<Results>;
extern template struct Attachment<Stillness>;

template <typename Payload>
void attach(GstBuffer* buffer, std::shared_ptr<const Payload> payload, const Rect& visible) {
    Attachment<Payload>{std::move(payload), visible.size(), to_box(visible)}.attach_to(buffer);
}

/// The results in pixels of `visible`, whatever scaling and cropping came between. Null if the
/// frame has none.
std::shared_ptr<const Results> results_in(GstBuffer* buffer, const Rect& visible);

/// For an element that finds results without a model. Joins them to those that the frame has.
void add_results(GstBuffer* buffer, Results found, const Rect& visible);

/// Throws if the frame still carries outputs, which means that a decoder was left out.
void expect_no_outputs(GstBuffer* buffer);

/// Adds what was decoded from the buffer's outputs to its results, and removes the outputs, which
/// frees their request.
void replace_outputs(GstBuffer* buffer, Results decoded, const Rect& visible);

/// As module_path(), for the modules that need GStreamer. They lie below this library.
std::string gst_module_path(const std::string& relative);

} // namespace npu::gst
