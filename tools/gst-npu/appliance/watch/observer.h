#pragma once

#include <deque>

#include "appliance/common/topology.h"
#include "appliance/config/setup.h"
#include "appliance/storage/state_file.h"
#include "appliance/watch/camera_view.h"

namespace npu::appliance {

/// Fills a pipeline's CameraView from its frames, and stores the history. It does nothing for a
/// pipeline that nobody watches. The supervisor's thread calls it.
class Observer {
public:
    /// The latest event that is worth a picture.
    struct Sighting {
        uint64_t id = 0;
        std::string snapshot;
    };

    Observer(std::shared_ptr<CameraView> view, std::string history_path);
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    ~Observer() { store(); }

    CameraView& view() const { return *view_; }
    Sighting last_sighting() const;

    void adopt(const Setup& setup, const std::vector<std::shared_ptr<Tally>>& tallies);
    /// To a pipeline that has not started, and ends before this does.
    void attach_to(const std::vector<Station>& stations);
    /// Between connections. Takes the events that no frame has brought.
    void catch_up();
    void look_after(uint64_t dropped_messages);

private:
    struct Arrival {
        GstClockTime pts;
        std::chrono::steady_clock::time_point time;
    };

    void note_arrival(GstBuffer* frame);
    void count(GstBuffer* frame, GstPad* pad);
    void take_events(GstBuffer* frame);
    void record(const Event& event, History& history);
    void store();

    const std::shared_ptr<CameraView> view_;
    const std::string history_path_;
    std::optional<StateFile> file_;
    bool is_active_ = false;
    std::chrono::steady_clock::time_point next_store_;

    // The view's lock guards these.
    EventFeed feed_;
    std::vector<std::shared_ptr<Tally>> followed_;
    std::deque<Arrival> arrivals_;
    GstClockTime last_pts_ = GST_CLOCK_TIME_NONE;
    Sighting sighting_;
    bool has_news_ = false;
};

} // namespace npu::appliance
