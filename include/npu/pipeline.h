#pragma once

#include <functional>
#include <iomanip>

#include <gst/gst.h>

#include "error.h"
#include "outputs.h"
#include "raw_image.h"
#include "results.h"

namespace npu {

/// The results that a buffer carries, in pixels of its visible picture. Null if it has none.
std::shared_ptr<const Results> results_of(GstBuffer* buffer);

/// A video frame with its results. Copies share it, and it may outlive its pipeline. One that has
/// been moved from throws Error.
class Frame {
public:
    /// Takes references of its own.
    Frame(GstBuffer* buffer, GstCaps* caps);

    const Results& results() const;
    /// The raw outputs of a frame that has left npuinfer and met no decoder: one for each region
    /// that the model saw, and none if it was not inferred. They may outlive the frame.
    std::vector<Outputs> tensors() const;
    Size size() const;
    std::optional<std::chrono::nanoseconds> pts() const;
    /// For reading only, while this frame or a copy of it lives.
    const Image& image() const;
    GstBuffer* buffer() const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

/// Runs a launch line once. It needs no main loop, and any thread may call any method.
///
/// Failures are thrown as Error. One that happens while it plays, an exception from a callback
/// included, stops it, and is thrown from then on by start(), push(), pull() and wait().
/// Any use after a move, or in the child of a fork(), is an Error too, but stop() does nothing.
///
/// An `element` is the name that the line gives it. It may be left out where only one fits.
class Pipeline {
public:
    explicit Pipeline(const std::string& launch_line);
    Pipeline(Pipeline&& other) noexcept;
    Pipeline& operator=(Pipeline&& other) noexcept;
    /// Stops it, and waits for that unless it is called from one of its own callbacks.
    ~Pipeline();

    /// Calls back on a streaming thread with each frame that reaches the appsink or, in a line
    /// without one, leaves the last gst-npu element. To be set before the start.
    void on_frame(std::function<void(const Frame&)> callback, const std::string& element = "");
    /// Calls back with each message of the bus, such as warnings, also during stop() but not
    /// during destruction. To be set before the start.
    void on_message(std::function<void(GstMessage*)> callback);

    /// Returns when the models have loaded. push(), pull() and wait() start it too.
    void start();

    /// Copies a frame into the appsrc, and waits while that is full. False after the end.
    bool push(const Image& image, std::optional<std::chrono::nanoseconds> pts = {},
              const std::string& element = "");
    /// The appsink's next frame. Nothing after the last one, or when the time is up.
    std::optional<Frame> pull(std::optional<std::chrono::milliseconds> timeout = {},
                              const std::string& element = "");

    /// Sets a property from text as in a launch line, though with no quoting, or from a number.
    void set(const std::string& element, const std::string& property, const std::string& value);
    template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
    void set(const std::string& element, const std::string& property, Number value) {
        set(element, property, concat(std::setprecision(15), +value));
    }

    /// Ends the sources, and returns at once. The frames on their way still arrive.
    void end();
    /// Whether it has ended and closed its files, at the latest when the time is up.
    bool wait(std::optional<std::chrono::milliseconds> timeout = {});
    /// Ends it, so that recordings close whole, and gives out no more frames. It waits for that,
    /// unless it is called from a callback or a streaming thread of any Pipeline.
    void stop() noexcept;

    /// Borrowed, for what this class does not cover. With no name, the GstPipeline.
    GstElement* element(const std::string& name = "") const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace npu
