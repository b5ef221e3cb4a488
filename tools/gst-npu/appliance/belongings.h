#pragma once

#include "appliance/common/topology.h"
#include "appliance/config/setup.h"
#include "appliance/counts.h"
#include "appliance/couriers.h"
#include "appliance/recording/ring.h"
#include "appliance/watch/home_assistant.h"
#include "publish/publisher.h"

namespace npu::appliance {

/// What one pipeline keeps from connection to connection, and through reloads: its counts and
/// their history, its publishers with their queues, and its rings of recordings. One thread calls
/// it.
class Belongings {
public:
    Belongings(const PipelineConfig& config, const std::string& state_directory,
               std::shared_ptr<CameraView> view);
    Belongings(const Belongings&) = delete;
    Belongings& operator=(const Belongings&) = delete;
    ~Belongings();

    /// Between connections.
    void adopt(std::shared_ptr<const Setup> setup);
    /// At any time.
    void change_zones(const std::shared_ptr<const ZoneFile>& file);
    /// To a pipeline of the adopted setup, before it starts.
    void lend_to(GstElement* pipeline, const std::vector<Station>& stations);
    Rings& rings() { return rings_; }

    void set_camera_online(bool is_online);
    /// Between connections. Publishes that those inside an area have left it.
    void see_everyone_out();
    /// To be called several times a second.
    void look_after();

private:
    std::shared_ptr<ResultsFile> file_for(const PublisherSetup& wanted,
                                          std::vector<std::shared_ptr<ResultsFile>>& earlier);
    void tell_of_held_lines(const ResultsFile& file) const;
    void settle_events();

    const std::string log_prefix_;
    Counts counts_;
    Couriers couriers_;
    Rings rings_;
    Observer observer_;
    HomeAssistant home_assistant_;
    std::chrono::steady_clock::time_point next_sync_;

    std::shared_ptr<const Setup> setup_;
    std::vector<std::shared_ptr<Tally>> tallies_;        ///< One for each of its zone files.
    std::vector<std::shared_ptr<Publisher>> publishers_; ///< One for each of its publishers.
    std::vector<std::shared_ptr<ResultsFile>> files_;
};

} // namespace npu::appliance
