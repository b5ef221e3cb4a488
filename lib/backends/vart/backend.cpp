#include <glib.h>

#include "backends/dpu/trial.h"
#include "backends/vart/model.h"
#include "npu/error.h"

namespace npu::xmodel {

namespace {

constexpr char kFirmwareAdvice[] =
    "Load firmware that has one (on Kria, xmutil loadapp), name its xclbin in /etc/vart.conf, and "
    "check with xdputil query. On a PC, run the command with ./run emulate.";

/// What to tell the user, if VART found no DPU.
std::optional<std::string> lack_of_dpu(const dpu::Death& death) {
    // With XRT's driver loaded, VART gets as far as "open(FILE) failed".
    const size_t start = death.cause.find("open(");
    const size_t end = death.cause.rfind(") failed");
    if (end != std::string::npos && start < end)
        return concat("VART cannot open ", death.cause.substr(start + 5, end - start - 5), ". ",
                      kFirmwareAdvice);
    if (death.mentions("the_factory_methods.empty()") || death.mentions("No device can use") ||
        death.mentions("no device is available"))
        return kFirmwareAdvice;
    return std::nullopt;
}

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
    if (const auto advice = lack_of_dpu(death))
        return {Kind::NotFound, "There is no DPU to run ", model.path, ". ", *advice};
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

std::unique_ptr<SubgraphModel> try_and_open(const ModelFile& file, std::optional<int> subgraph,
                                            const LoadOptions& options) {
    Contents contents = read(file.path, subgraph);
    std::vector<std::string> arguments{file.path};
    if (subgraph)
        arguments.push_back(concat(*subgraph));
    const auto trial =
        dpu::run_trial("vart-trial", file.path, options.capacity, std::move(arguments));
    if (const auto* death = std::get_if<dpu::Death>(&trial))
        throw explain(*death, contents);
    return open_model(std::move(contents), std::get<std::vector<std::string>>(trial));
}

class VartBackend : public IntrospectiveBackend {
public:
    Signature describe(const ModelFile& file) const override { return read(file.path).signature; }

    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions& options) const override {
        return try_and_open(file, std::nullopt, options);
    }

    std::unique_ptr<SubgraphModel> load_subgraph(const ModelFile& file, int index,
                                                 const LoadOptions& options) const override {
        return try_and_open(file, index, options);
    }

    RuntimeReport query(bool registers) const override {
        const auto answer = dpu::ask_helper("vart-query", {registers ? "status" : "query"});
        if (const auto* details = std::get_if<std::string>(&answer))
            return {"VART", *details};
        const auto& death = std::get<dpu::Death>(answer);
        if (const auto advice = lack_of_dpu(death))
            throw Error(Error::Kind::NotFound, "There is no DPU. ", *advice);
        throw Error(Error::Kind::Runtime, "VART cannot query the DPU: ", death.cause,
                    ". Load its firmware again.");
    }
};

} // namespace

} // namespace npu::xmodel

const npu::Backend* npu_backend() {
    static const npu::xmodel::VartBackend backend;
    return &backend;
}
