// What a tool finds when it asks the real runner's libraries about the DPU: its cores, at rest.

#include <array>
#include <map>

#include <xir/dpu_controller.hpp>
#include <xir/xrt_device_handle.hpp>

#include "core/device.h"
#include "emulated_runner.h"

namespace dpu_emulator {

namespace {

using Name = const std::string&;

constexpr char kKernel[] = "DPUCZDX8G";

std::string instance_name(size_t core) {
    return "emulated_" + std::to_string(core);
}

std::string full_name(size_t core) {
    return kKernel + (":" + instance_name(core));
}

class Controller : public xir::DpuController {
public:
    size_t get_num_of_dpus() const override { return settings().cores; }
    size_t get_device_id(size_t) const override { return 0; }
    size_t get_core_id(size_t core) const override { return core; }
    uint64_t get_fingerprint(size_t) const override { return settings().fingerprint; }
    size_t get_batch_size(size_t) const override { return settings().batch; }

    void run(size_t, uint64_t, const std::vector<uint64_t>&) override {
        LOG(FATAL) << "the DPU emulator runs no machine code";
    }

private:
    std::shared_ptr<void> device_ = open_device();
};

class Device : public xir::XrtDeviceHandle {
public:
    void* get_handle(Name, size_t) override { return this; }
    size_t get_cu_index(Name, size_t core) const override { return core; }
    size_t get_ip_index(Name, size_t core) const override { return core; }
    unsigned get_cu_mask(Name, size_t core) const override { return 1U << core % 32; }
    uint64_t get_cu_addr(Name, size_t core) const override { return 0xA0000000 + 0x1000 * core; }
    unsigned get_num_of_cus(Name) const override { return settings().cores; }
    std::string get_cu_full_name(Name, size_t core) const override { return full_name(core); }
    std::string get_cu_kernel_name(Name, size_t) const override { return kKernel; }
    std::string get_instance_name(Name, size_t core) const override { return instance_name(core); }
    size_t get_device_id(Name, size_t) const override { return 0; }
    size_t get_core_id(Name, size_t core) const override { return core; }
    uint64_t get_fingerprint(Name, size_t) const override { return settings().fingerprint; }
    std::array<unsigned char, SIZE_OF_UUID> get_uuid(Name, size_t) const override { return {}; }
};

} // namespace

} // namespace dpu_emulator

namespace xir {

DpuController::DpuController() = default;
DpuController::~DpuController() = default;

std::string DpuController::get_full_name(size_t device_core_id) const {
    return dpu_emulator::full_name(device_core_id);
}

std::string DpuController::get_kernel_name(size_t /*device_core_id*/) const {
    return dpu_emulator::kKernel;
}

std::string DpuController::get_instance_name(size_t device_core_id) const {
    return dpu_emulator::instance_name(device_core_id);
}

std::shared_ptr<DpuController> DpuController::get_instance() {
    return std::make_shared<dpu_emulator::Controller>();
}

std::shared_ptr<XrtDeviceHandle> XrtDeviceHandle::get_instance() {
    return std::make_shared<dpu_emulator::Device>();
}

} // namespace xir

/// An idle core of version 4.1.0, with clocks of 300 and 100 MHz.
extern "C" int xclRegRead(void* /*device*/, uint32_t /*unit*/, uint32_t offset, uint32_t* value) {
    const std::map<uint32_t, uint32_t> registers{
        {0x00, 0b100}, {0x20, 0x41U << 24}, {0x28, 100 << 12 | 300}};
    *value = registers.count(offset) > 0 ? registers.at(offset) : 0;
    return 0;
}
