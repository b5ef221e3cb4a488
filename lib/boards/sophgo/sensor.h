#pragma once

#include <thread>

#include "boards/sophgo/pool.h"
#include "boards/sophgo/sensor_config.h"

namespace npu::board::sophgo {

/// The board's first sensor, with its receiver and its ISP, running.
class Sensor {
public:
    /// By this process or any other.
    static bool is_in_use();

    /// `lock` has been held since is_in_use() said no. Starting the sensor wipes the state of
    /// whoever else runs it.
    Sensor(const CameraSettings& settings, const LedgerLock& lock);
    Sensor(const Sensor&) = delete;
    Sensor& operator=(const Sensor&) = delete;
    ~Sensor();

    const SensorConfig& config() const { return config_; }

private:
    void load_driver();
    void start_system();
    void set_up_driver();
    void start_receiver();
    void start_isp(const CameraSettings& settings);
    void start_channel();
    void stop();

    SensorConfig config_;
    const abi::SensorDriver* driver_ = nullptr;
    abi::SensorProbe probe_ = nullptr;
    std::optional<Pool> pool_;
    Note note_;
    std::vector<std::function<void()>> undo_;
    bool has_isp_ = false;
    std::thread isp_thread_;
    std::chrono::steady_clock::time_point isp_started_;
};

} // namespace npu::board::sophgo
