#include "backends/dnndk/kernel_file.h"
#include "backends/dnndk/model.h"
#include "backends/dpu/trial.h"
#include "model/introspection.h"
#include "npu/error.h"

namespace npu::dnndk {

namespace {

constexpr char kHelper[] = "dnndk-trial";

Error failure_to_start(const dpu::Death& death, std::string_view purpose) {
    if (death.step == dpu::Step::Starting)
        return {Error::Kind::NotFound, concat("The helper ", kHelper, " does not start: ",
                                              death.cause, ". Install gst-npu again.")};
    return {Error::Kind::NotFound,
            concat("There is no DPU", purpose, ": ", death.cause, ". Load a bitstream that has ",
                   "one, and its driver, and check with dexplorer -w as this user.")};
}

Error explain(const dpu::Death& death, const Kernel& kernel) {
    using Kind = Error::Kind;
    if (death.step == dpu::Step::Starting || death.step == dpu::Step::Opening)
        return failure_to_start(death, " to run " + kernel.path);
    if (death.mentions("Multiply Node exist"))
        return {Kind::Model,
                concat("n2cube cannot tell the nodes of ", kernel.path, " apart: in a file of ABI ",
                       "1.6, a node's name must not be a part of another's. Rename the first and ",
                       "last layers, or compile it with a later DNNDK.")};
    if (death.mentions("Invalid Node name"))
        return {Kind::Settings, "n2cube refuses a node of ",
                kernel.path,    ": ",
                death.cause,    ". Correct input-node or output-nodes in its .modelinfo."};
    if (death.step == dpu::Step::Allocating)
        return dpu::out_of_memory(death, kernel.path);
    if (death.step == dpu::Step::Running)
        return {Kind::Runtime, "The first run of ",
                kernel.path,   " failed: ",
                death.cause,   ". Check the DPU with dexplorer -s, and load its bitstream again."};
    return {Kind::Model, "n2cube cannot load ",
            kernel.path, ": ",
            death.cause, ". Compile it for the DPU that dexplorer -w shows."};
}

class DnndkBackend : public IntrospectiveBackend {
public:
    RuntimeReport query(bool /*registers*/) const override {
        const auto answer = dpu::ask_helper(kHelper, {"query"});
        if (const auto* death = std::get_if<dpu::Death>(&answer))
            throw failure_to_start(*death, "");
        return {"libn2cube"};
    }

    void require_runtime() const override { n2cube(); }

    Signature describe(const ModelFile& file) const override { return read_kernel(file).signature; }

    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions& options) const override {
        Kernel kernel = read_kernel(file);
        const KernelFile link(kernel, kernel.name);

        std::vector<std::string> arguments{link.folder(), file.path, kernel.name,
                                           kernel.input.node};
        for (const Port& output : kernel.outputs)
            arguments.push_back(output.node);
        const auto trial =
            dpu::run_trial(kHelper, file.path, options.capacity, std::move(arguments));
        if (const auto* death = std::get_if<dpu::Death>(&trial))
            throw explain(*death, kernel);

        open_device(kReturnCodes);
        return open_model(std::move(kernel), link.folder());
    }
};

} // namespace

} // namespace npu::dnndk

const npu::Backend* npu_backend() {
    static const npu::dnndk::DnndkBackend backend;
    return &backend;
}
