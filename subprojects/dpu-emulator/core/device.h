#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace dpu_emulator {

/// The hardware that is emulated, from DPU_EMULATOR_* in the environment. See ../README.md.
struct Settings {
    int cores;
    int batch;
    uint64_t fingerprint; ///< 0 takes any model.
    int runners;          ///< How many networks fit in memory.
    int run_ms;
    int hang_at; ///< The number of the process's run that never ends, from 1.
    bool replay; ///< Computes only a network's first run, so that time is slept, not spent.
    std::string trace;
    std::string lock;    ///< The file that VART locks, below /tmp.
    std::string hang_on; ///< The name of an input. A network that has it hangs.
};

const Settings& settings();

/// The xclbin that a variable of the runtime names, if it does and there is no such file.
const char* missing_firmware(const char* variable);

/// One network's share of the DPU's memory. Throws if none is left.
class Reservation {
public:
    Reservation();
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation();
};

inline constexpr int kAnyCore = -1;

/// Queues `compute` on a core, and returns when the run is due to end. False if the core hangs.
bool run_on_core(int core, const std::function<void()>& compute);

/// Memory that the CPU sees through a cache, which never syncs by itself.
class CachedMemory {
public:
    explicit CachedMemory(size_t size) : cpu_(size), device_(size) {}

    size_t size() const { return cpu_.size(); }
    int8_t* cpu() { return cpu_.data(); }
    int8_t* device() { return device_.data(); }

    void flush(size_t offset, size_t count);
    void invalidate(size_t offset, size_t count);
    /// As when later layers have reused it.
    void spoil();

private:
    void require_inside(size_t offset, size_t count) const;

    std::vector<int8_t> cpu_;
    std::vector<int8_t> device_;
};

} // namespace dpu_emulator
