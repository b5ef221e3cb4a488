#include <cstring>

#include "backends/cvi/program.h"
#include "backends/cvi/runtime.h"
#include "model/introspection.h"
#include "npu/error.h"

namespace npu::cvi {

namespace {

/// The tensors' memory is the TPU's own, and a run flushes and invalidates the caches for it.
class CviRequest : public Request {
public:
    CviRequest(Instance instance, const Program& program)
        : instance_(std::move(instance)), program_(program) {}

    bool matches_program() const {
        const Signature& signature = program_.signature;
        const auto holds = [&](const abi::Tensor& tensor, const TensorInfo& info,
                               size_t item_size) {
            return info.name == tensor.name && tensor.memory &&
                   tensor.memory_size >= item_size * signature.batch;
        };
        bool matches = instance_.input_count() == 1 &&
                       instance_.output_count() == static_cast<int>(signature.outputs.size()) &&
                       holds(instance_.input(), signature.input, program_.input_item_size);
        for (size_t index = 0; matches && index < signature.outputs.size(); ++index) {
            const TensorInfo& info = signature.outputs[index];
            matches = holds(instance_.output(index), info, info.byte_size());
        }
        return matches;
    }

    std::byte* input(int slot) override {
        return instance_.input().memory + slot * program_.input_item_size;
    }

    uint64_t physical_input(int slot) const override {
        return instance_.input().physical_address + slot * program_.input_item_size;
    }

    void run(int /*slots*/) override { instance_.run(); }

    TensorView output(size_t index, int slot) const override {
        const TensorInfo& info = program_.signature.outputs[index];
        return {&info, instance_.output(index).memory + slot * info.byte_size()};
    }

private:
    Instance instance_;
    const Program& program_;
};

class CviModel : public Model {
public:
    explicit CviModel(const ModelFile& file)
        : file_(file), program_(read_program(file)),
          weights_(Instance::open(file.path, program_.chip)) {}

    const Signature& signature() const override { return program_.signature; }
    std::string runtime() const override { return "libcviruntime for " + program_.chip; }
    bool has_scarce_memory() const override { return true; }

    std::unique_ptr<Request> create_request() override {
        auto request = std::make_unique<CviRequest>(weights_.clone(file_.program), program_);
        if (!request->matches_program())
            throw Error(Error::Kind::Runtime, "The TPU runtime's tensors differ from those in ",
                        file_.path, ". Use a libcviruntime of 2023 or later.");
        return request;
    }

private:
    ModelFile file_;
    Program program_;
    Instance weights_; ///< Never asked for tensors, so it takes no memory for them.
};

class CviTracer : public LayerTracer {
public:
    explicit CviTracer(const ModelFile& file)
        : program_(read_program(file)), layers_(read_inner_tensors(file)),
          instance_(Instance::open(file.path, program_.chip).clone(file.program, true)) {}

    void trace(const std::byte* input, const Visitor& visit) override {
        std::memcpy(instance_.input().memory, input, program_.input_item_size);
        instance_.run();
        std::map<std::string_view, const abi::Tensor*> kept;
        for (int index = 0; index < instance_.output_count(); ++index)
            kept[instance_.output(index).name] = &instance_.output(index);
        for (const TensorInfo& layer : layers_) {
            const abi::Tensor* tensor = kept[layer.name];
            if (tensor && tensor->memory && tensor->memory_size >= layer.byte_size())
                visit({&layer, tensor->memory});
        }
    }

private:
    Program program_;
    std::vector<TensorInfo> layers_;
    Instance instance_;
};

class CviBackend : public IntrospectiveBackend {
public:
    RuntimeReport query(bool /*registers*/) const override { return {"libcviruntime"}; }

    std::unique_ptr<LayerTracer> load_tracer(const ModelFile& file,
                                             const LoadOptions&) const override {
        return std::make_unique<CviTracer>(file);
    }

    void require_runtime() const override { cvi::require_runtime(); }

    Signature describe(const ModelFile& file) const override {
        return read_program(file).signature;
    }

    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions&) const override {
        return std::make_unique<CviModel>(file);
    }
};

} // namespace

} // namespace npu::cvi

const npu::Backend* npu_backend() {
    static const npu::cvi::CviBackend backend;
    return &backend;
}
