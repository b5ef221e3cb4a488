#include "benchmarks/pipelines/canned_model.h"

#include <random>
#include <thread>

#include "model/backend_loader.h"
#include "support/scratch_file.h"

namespace npu::bench {

namespace {

struct Can {
    Signature signature;
    const std::byte* output = nullptr;
    std::chrono::microseconds run_time{};
};

class CannedRequest : public Request {
public:
    explicit CannedRequest(const Can& can) : can_(can), input_(can.signature.input.byte_size()) {}

    std::byte* input(int /*slot*/) override { return input_.data(); }
    void run(int /*slots*/) override { std::this_thread::sleep_for(can_.run_time); }
    TensorView output(size_t index, int /*slot*/) const override {
        return {&can_.signature.outputs[index], can_.output};
    }

private:
    const Can& can_;
    std::vector<std::byte> input_;
};

class OpenedCan : public Model {
public:
    explicit OpenedCan(Can can) : can_(std::move(can)) {}

    const Signature& signature() const override { return can_.signature; }
    std::string runtime() const override { return "a can"; }
    std::unique_ptr<Request> create_request() override {
        return std::make_unique<CannedRequest>(can_);
    }

private:
    Can can_;
};

struct CannedBackend : Backend {
    CannedBackend() { register_backend("canned", *this); }

    Signature describe(const ModelFile& file) const override {
        return cans.at(file.path).signature;
    }
    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions&) const override {
        return std::make_unique<OpenedCan>(cans.at(file.path));
    }

    std::map<std::string, Can> cans; ///< By path.
};

/// Eight cells find each object, as a real model's do.
void write_objects(test::SyntheticModel::Tensor& output) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> share(0, 1);
    for (int channel = 0; channel < output.info.shape[1]; ++channel) {
        for (int cell = 0; cell < output.info.shape[2]; ++cell)
            output.set({0, channel, cell}, share(random) * (channel < 4 ? 600 : 0.002F));
    }
    for (int object = 0; object < static_cast<int>(CannedModel::kObjects); ++object) {
        const auto [row, column] = std::div(object, 5);
        for (int copy = 0; copy < 8; ++copy) {
            const int cell = 6400 + 80 * object + copy % 3 + copy / 3 * 20;
            int channel = 0;
            for (const int value : {47 + 123 * column + copy % 3, 187 + 85 * row, 66, 66})
                output.set({0, channel++, cell}, value);
            output.set({0, channel, cell}, 0.9F - 0.01F * object - 0.05F * copy);
        }
    }
}

} // namespace

CannedModel::CannedModel(std::chrono::microseconds run_time)
    : file_(std::make_shared<test::ScratchFile>("canned")) {
    auto& tensor = model_.add({1, 84, 8400});
    write_objects(tensor);
    model_.signature.outputs = {tensor.info};
    static CannedBackend backend;
    backend.cans[file_->path()] = {model_.signature, tensor.bytes.data(), run_time};
}

std::string CannedModel::detect() const {
    return "npupreprocess ! npuinfer backend=canned model=\"" + file_->path() +
           "\" ! npuyolodecode";
}

} // namespace npu::bench
