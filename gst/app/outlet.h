#pragma once

#include <deque>

#include "app/player.h"
#include "npu/pipeline.h"

namespace npu::app {

/// Hands the frames at one element to a program: to callbacks or else, at an appsink, to pull().
class Outlet {
public:
    Outlet(Player& player, GstElement* element);
    Outlet(const Outlet&) = delete;
    Outlet& operator=(const Outlet&) = delete;

    void add(std::function<void(const Frame&)> callback);
    /// Before the start. `default_limit` is for an appsink with no max-buffers; 0 is none.
    void connect(size_t default_limit);

    std::optional<Frame> pull(Timeout timeout);

private:
    void connect_to_appsink(size_t default_limit);
    void connect_to_pad();
    void receive(GstBuffer* buffer, GstCaps* caps);
    void keep(const Frame& frame);

    Player& player_;
    GstElement* element_;
    Ref<GstPad> pad_;
    std::vector<std::function<void(const Frame&)>> callbacks_;
    size_t limit_ = 0;
    bool drops_ = false;

    // Under the player's lock. Unlike the appsink's queue, this one outlasts the pipeline's end.
    std::deque<Frame> frames_;
    bool has_ended_ = false;
};

} // namespace npu::app
