// Answers every picture with the outputs in a dump, so that decoding can be debugged anywhere.

#include "dump/dump.h"
#include "formats/packing.h"
#include "model/introspection.h"
#include "npu/error.h"

namespace npu::replay {

namespace {

class ReplayRequest : public Request {
public:
    ReplayRequest(const Signature& signature, const std::vector<std::string>& outputs)
        : signature_(signature), outputs_(outputs), input_(signature.input.byte_size()) {}

    std::byte* input(int /*slot*/) override { return input_.data(); }
    void run(int /*slots*/) override {}

    TensorView output(size_t index, int /*slot*/) const override {
        return {&signature_.outputs[index],
                reinterpret_cast<const std::byte*>(outputs_[index].data())};
    }

private:
    const Signature& signature_;
    const std::vector<std::string>& outputs_;
    std::vector<std::byte> input_;
};

class ReplayModel : public Model {
public:
    explicit ReplayModel(const Dump& dump) : origin_(dump.origin) {
        for (const DumpedTensor& tensor : dump.tensors) {
            if (tensor.role == TensorRole::Output)
                outputs_.push_back(pack(dump.load(tensor).view()));
        }
    }

    const Signature& signature() const override { return origin_.signature; }
    std::string runtime() const override { return "a replay of " + origin_.runtime; }

    std::unique_ptr<Request> create_request() override {
        return std::make_unique<ReplayRequest>(origin_.signature, outputs_);
    }

private:
    DumpOrigin origin_;
    std::vector<std::string> outputs_;
};

class ReplayTracer : public LayerTracer {
public:
    explicit ReplayTracer(Dump dump) : dump_(std::move(dump)) {}

    void trace(const std::byte* /*input*/, const Visitor& visit) override {
        for (const DumpedTensor& tensor : dump_.tensors) {
            if (tensor.role == TensorRole::Layer)
                visit(dump_.load(tensor).view());
        }
    }

private:
    Dump dump_;
};

class ReplayBackend : public IntrospectiveBackend {
public:
    RuntimeReport query(bool /*registers*/) const override { return {"dumps of gst-npu"}; }

    Signature describe(const ModelFile& file) const override {
        Signature signature = read_dump(file.path).origin.signature;
        if (signature.outputs.empty())
            throw Error(Error::Kind::Model, file.path, " lists no outputs. Make the dump again.");
        return signature;
    }

    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions&) const override {
        return std::make_unique<ReplayModel>(read_dump(file.path));
    }

    std::unique_ptr<LayerTracer> load_tracer(const ModelFile& file,
                                             const LoadOptions&) const override {
        return std::make_unique<ReplayTracer>(read_dump(file.path));
    }
};

} // namespace

} // namespace npu::replay

const npu::Backend* npu_backend() {
    static const npu::replay::ReplayBackend backend;
    return &backend;
}
