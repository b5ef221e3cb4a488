// Usage: vart-query query|status
//
// Describes the DPU in JSON, with the keys of xdputil's subcommands of those names. It is a program
// of its own because VART aborts where there is no DPU.

#include <array>

#include <unistd.h>

#include <nlohmann/json.hpp>
#include <xir/dpu_controller.hpp>
#include <xir/xrt_device_handle.hpp>

#include "backends/dpu/trial.h"
#include "base/shared_library.h"

namespace npu::xmodel {

namespace {

using Json = nlohmann::ordered_json;

/// The top byte of a fingerprint.
enum Family { kZynq = 1, kVersal = 6 };

// Offsets in a core's registers, which the two families share.
enum Register {
    kControl = 0x00,
    kSystem = 0x20,
    kClocks = 0x28,
    kCodeAddress = 0x50,
    kFirstBaseAddress = 0x60,
    kSubVersion = 0x108,
};
constexpr std::pair<const char*, uint32_t> kInstructionCounters[] = {
    {"LOAD", 0x180}, {"SAVE", 0x190}, {"CONV", 0x188}, {"MISC", 0x198}};

std::string hex(uint64_t number) {
    return concat("0x", std::hex, number);
}

uint32_t bits(uint64_t word, int first, int count) {
    return word >> first & ((1U << count) - 1);
}

/// The library that VART loads for a DPU. Its own dependencies hold all that is looked up here.
const SharedLibrary& runner_library() {
    static const SharedLibrary library("libvart-dpu-runner.so",
                                       "Install it; Debian has it in libvart-dev.",
                                       SharedLibrary::Symbols::Global);
    return library;
}

template <typename T>
std::shared_ptr<T> instance_of(const char* function) {
    return runner_library().function<std::shared_ptr<T>()>(function)();
}

/// Reads a core's registers through XRT.
class Registers {
public:
    explicit Registers(const std::string& core_name)
        : device_(instance_of<xir::XrtDeviceHandle>("_ZN3xir15XrtDeviceHandle12get_instanceEv")) {
        while (unit_ < device_->get_num_of_cus("") &&
               device_->get_cu_full_name("", unit_) != core_name)
            ++unit_;
        if (unit_ == device_->get_num_of_cus(""))
            throw Error(Error::Kind::Runtime, "XRT does not list the core ", core_name, ".");
    }

    uint64_t base() const { return device_->get_cu_addr("", unit_); }

    uint32_t operator[](uint32_t offset) const {
        using Read = int(void* device, uint32_t unit, uint32_t offset, uint32_t* value);
        uint32_t value = 0;
        if (const int status = runner_library().function<Read>("xclRegRead")(
                device_->get_handle("", unit_), device_->get_cu_index("", unit_), offset, &value))
            throw Error(Error::Kind::Runtime, "XRT cannot read the DPU's registers (", status,
                        "). Stop the programs that use it, or try xdputil status.");
        return value;
    }

    std::string address_at(uint32_t offset) const {
        return hex(uint64_t{(*this)[offset + 4]} << 32 | (*this)[offset]);
    }

private:
    std::shared_ptr<xir::XrtDeviceHandle> device_;
    size_t unit_ = 0;
};

class Dpu {
public:
    Json query() const {
        Json report = {{"DPU IP Spec", {{"DPU Core Count", count()}}}};
        for (const char* name : {"libxir.so", "libvart-runner.so"}) {
            try {
                report["VAI Version"][name] =
                    SharedLibrary(name, "").function<const char*()>("xilinx_version")();
            } catch (const Error&) {
                // An image without development files has only the versioned names.
            }
        }
        for (size_t core = 0; core < count(); ++core) {
            Json kernel = identity_of(core);
            try {
                const Registers registers = registers_of(core);
                kernel["cu_addr"] = hex(registers.base());
                kernel["DPU Frequency (MHz)"] = bits(registers[kClocks], 0, 12);
                kernel["XRT Frequency (MHz)"] = bits(registers[kClocks], 12, 12);
                report["DPU IP Spec"]["IP version"] = concat(
                    'v', std::hex, bits(registers[kSystem], 28, 4), '.',
                    bits(registers[kSystem], 24, 4), '.', bits(registers[kSubVersion], 12, 8));
            } catch (const Error&) {
                // The DPU is usable without them, and status gives the reason.
            }
            report["kernels"].push_back(kernel);
        }
        return report;
    }

    Json status() const {
        Json report = query();
        for (size_t core = 0; core < count(); ++core) {
            try {
                report["kernels"][core].update(state_of(core));
            } catch (const Error& error) {
                report["kernels"][core]["no_registers"] = error.what();
            }
        }
        return report;
    }

private:
    size_t count() const { return controller_->get_num_of_dpus(); }
    uint32_t family_of(size_t core) const {
        return bits(controller_->get_fingerprint(core), 56, 8);
    }

    std::string architecture_of(size_t core) const {
        constexpr int kZynqSizes[] = {512, 800, 1024, 1152, 1600, 2304, 3136, 4096};
        const uint64_t fingerprint = controller_->get_fingerprint(core);
        const std::string isa = concat("_ISA", bits(fingerprint, 48, 8));
        if (family_of(core) == kZynq && bits(fingerprint, 48, 8) == 1)
            return concat("DPUCZDX8G", isa, "_B", kZynqSizes[bits(fingerprint, 0, 3)]);
        return controller_->get_kernel_name(core) + isa;
    }

    Json identity_of(size_t core) const {
        return {{"name", concat("DPU Core ", core)},
                {"DPU Arch", architecture_of(core)},
                {"fingerprint", hex(controller_->get_fingerprint(core))},
                {"DPU Batch Number", controller_->get_batch_size(core)},
                {"cu_idx", core},
                {"cu_name", controller_->get_full_name(core)},
                {"device_id", controller_->get_device_id(core)},
                {"is_vivado_flow", is_vivado_flow_}};
    }

    Registers registers_of(size_t core) const {
        if (is_vivado_flow_ || (family_of(core) != kZynq && family_of(core) != kVersal))
            throw Error(Error::Kind::NotFound, "gst-npu reads the registers of a DPUCZDX8G or ",
                        "DPUCVDX8G under XRT only. Use xdputil status.");
        return Registers(controller_->get_full_name(core));
    }

    Json state_of(size_t core) const {
        const Registers registers = registers_of(core);
        std::string state;
        const uint32_t control = registers[kControl];
        constexpr const char* kStates[] = {"start", "done", "idle", "ready"};
        for (int bit = 0; bit < 4; ++bit) {
            if (bits(control, bit, 1) != 0)
                state += concat(state.empty() ? "" : ", ", kStates[bit]);
        }
        Json common = {{"AP status", state}};
        for (const auto& [name, offset] : kInstructionCounters) {
            common[concat(name, " START")] = registers[offset];
            common[concat(name, " END")] = registers[offset + 4];
        }
        common["ADDR_CODE"] = registers.address_at(kCodeAddress);

        Json addresses = Json::object();
        for (uint32_t index = 0; index < 8 && family_of(core) == kZynq; ++index)
            addresses[concat("dpu0_base_addr_", index)] =
                registers.address_at(kFirstBaseAddress + 8 * index);
        return {{"common_registers", common}, {"addrs_registers", addresses}};
    }

    std::shared_ptr<xir::DpuController> controller_ =
        instance_of<xir::DpuController>("_ZN3xir13DpuController12get_instanceEv");
    bool is_vivado_flow_ = access("/dev/dpu", F_OK) == 0;
};

} // namespace

} // namespace npu::xmodel

int main(int argc, char** argv) {
    using npu::xmodel::Json;
    const bool wants_status = argc > 1 && std::string_view(argv[1]) == "status";
    return npu::dpu::helper_main([&] {
        const npu::xmodel::Dpu dpu;
        return (wants_status ? dpu.status() : dpu.query())
            .dump(-1, ' ', false, Json::error_handler_t::replace);
    });
}
