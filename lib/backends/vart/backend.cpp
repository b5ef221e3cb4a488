#include <glib.h>

#include "backends/dpu/trial.h"
#include "backends/vart/model.h"
#include "core/error.h"

namespace npu::xmodel {

namespace {

/// Every release words the mismatch in its own way, but all of them print this.
std::optional<uint64_t> fingerprint_of_board(const std::string& log) {
    constexpr std::string_view kLead = "dpu_fingerprint 0x";
    const size_t start = log.find(kLead);
    if (start == log.npos)
        return std::nullopt;
    return g_ascii_strtoull(&log[start + kLead.size()], nullptr, 16);
}

Error explain(const dpu::Death& death, const Contents& model) {
    using Kind = Error::Kind;
    if (death.step == dpu::Step::Starting)
        return {Kind::NotFound, "The helper vart-trial does not start: ", death.cause,
                ". Build gst-npu against the VART of this system."};
    if (death.step == dpu::Step::Reading)
        return {Kind::Model, "XIR cannot read ",
                model.path,  ": ",
                death.cause, ". Compile the model with the Vitis AI release of this board."};
    if (death.step == dpu::Step::Allocating)
        return dpu::out_of_memory(death, model.path);

    if (const auto board = fingerprint_of_board(death.log))
        return {Kind::Model,
                concat(model.path, " is compiled for the DPU fingerprint 0x", std::hex,
                       model.fingerprint, " (", model.target, "), but this DPU has 0x", *board,
                       ". Compile it with an arch.json that holds {\"fingerprint\":\"0x", *board,
                       "\"}, or load the firmware that it was made for.")};
    if (death.mentions("the_factory_methods.empty()") || death.mentions("no device is available"))
        return {Kind::NotFound,
                concat("There is no DPU to run ", model.path, ". Load firmware that has one (on ",
                       "Kria, xmutil loadapp), name its xclbin in /etc/vart.conf, and check with ",
                       "xdputil query. On a PC, run the command with ./run emulate.")};
    if (death.mentions("VART_RUNNER_CONSTRUCTION_FAIL"))
        return {Kind::NotFound,
                concat("VART cannot load a runner for ", model.path, ": ", death.cause,
                       ". Install that library; Debian has libvart-dpu-runner.so in libvart-dev.")};
    if (death.step == dpu::Step::Opening)
        return {Kind::Runtime,
                concat("VART cannot set up ", model.path, ", which is compiled for ", model.target,
                       ": ", death.cause, ". Compare that with what xdputil query shows.")};
    return {Kind::Runtime, "The first run of ",
            model.path,    " failed: ",
            death.cause,   ". Check the DPU with xdputil status, and load its firmware again."};
}

class VartBackend : public Backend {
public:
    Signature describe(const ModelFile& file) const override { return read(file.path).signature; }

    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions& options) const override {
        Contents contents = read(file.path);
        if (const auto death = dpu::run_trial("vart-trial", options.capacity, {file.path}))
            throw explain(*death, contents);
        return open_model(std::move(contents));
    }
};

} // namespace

} // namespace npu::xmodel

const npu::Backend* npu_backend() {
    static const npu::xmodel::VartBackend backend;
    return &backend;
}
