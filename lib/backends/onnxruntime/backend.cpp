#include <algorithm>
#include <cstring>

#include "backends/onnx/onnx_file.h"
#include "backends/onnxruntime/api.h"
#include "model/introspection.h"
#include "npu/error.h"

namespace npu::ort {

namespace {

Value allocate(const TensorInfo& info) {
    abi::Allocator* allocator = nullptr;
    check(call<abi::GetAllocatorWithDefaultOptions>(&allocator), "allocate");
    return create<Value, abi::CreateTensorAsOrtValue>(
        allocator, info.shape.data(), info.shape.size(), onnx::number_of(info.type));
}

std::byte* data_of(const Value& value) {
    void* data = nullptr;
    check(call<abi::GetTensorMutableData>(value.get(), &data), "read a tensor");
    return static_cast<std::byte*>(data);
}

Dims shape_of(const Value& value) {
    const auto info = create<ShapeInfo, abi::GetTensorTypeAndShape>(value.get());
    size_t rank = 0;
    check(call<abi::GetDimensionsCount>(info.get(), &rank), "read a shape");
    Dims shape(rank);
    check(call<abi::GetDimensions>(info.get(), shape.data(), rank), "read a shape");
    return shape;
}

/// Outputs come from the session's arena, which hands the same memory out run after run. That
/// also serves outputs whose size depends on the picture.
class OrtRequest : public Request {
public:
    OrtRequest(abi::Session* session, const Signature& signature, const std::string& path)
        : session_(session), signature_(signature), action_("run " + path),
          infos_(signature.outputs), outputs_(infos_.size()) {
        TensorInfo whole = signature.input;
        whole.shape[0] *= signature.batch;
        input_ = allocate(whole);
        input_data_ = data_of(input_);
        std::memset(input_data_, 0, signature.input.byte_size() * signature.batch);
        for (const TensorInfo& output : signature.outputs)
            names_.push_back(output.name.c_str());
    }

    std::byte* input(int slot) override {
        return input_data_ + slot * signature_.input.byte_size();
    }

    void run(int /*slots*/) override {
        for (Value& output : outputs_)
            output.reset();
        const char* input_name = signature_.input.name.c_str();
        const abi::Value* input = input_.get();
        std::vector<abi::Value*> results(outputs_.size());
        check(call<abi::Run>(session_, nullptr, &input_name, &input, 1, names_.data(),
                             names_.size(), results.data()),
              action_, "Check the model, and input-size if its input is dynamic.");

        for (size_t index = 0; index < outputs_.size(); ++index)
            outputs_[index].reset(results[index]);
        for (size_t index = 0; index < outputs_.size(); ++index) {
            TensorInfo& info = infos_[index];
            info = onnx::item_of(TensorInfo::dense(info.name, info.type, shape_of(outputs_[index]),
                                                   info.quantization),
                                 signature_.batch);
        }
    }

    TensorView output(size_t index, int slot) const override {
        return {&infos_[index], data_of(outputs_[index]) + slot * infos_[index].byte_size()};
    }

    const std::vector<TensorInfo>& output_infos() const { return infos_; }

private:
    abi::Session* session_;
    const Signature& signature_;
    std::string action_;
    Value input_;
    std::byte* input_data_;
    std::vector<const char*> names_;
    std::vector<TensorInfo> infos_;
    std::vector<Value> outputs_;
};

Session open_session(const std::string& path, const LoadOptions& load) {
    // Each request brings its own thread to the pool that all of them share.
    const int spare_cores = static_cast<int>(g_get_num_processors()) - load.requests;
    const int threads = load.threads > 0 ? load.threads : 1 + std::max(spare_cores, 0);

    const auto options = create<SessionOptions, abi::CreateSessionOptions>();
    check(call<abi::SetIntraOpNumThreads>(options.get(), threads), "set its threads");
    check(call<abi::AddSessionConfigEntry>(options.get(), "session.intra_op.allow_spinning", "0"),
          "set its threads");
    abi::Session* session = nullptr;
    check(call<abi::CreateSession>(environment(), path.c_str(), options.get(), &session),
          "load " + path,
          "Export the model again, or point GST_NPU_ONNXRUNTIME at a newer library.");
    return Session(session);
}

class OrtModel : public Model {
public:
    OrtModel(const std::string& path, const LoadOptions& options)
        : path_(path), signature_(onnx::describe(path)), session_(open_session(path, options)) {
        TensorInfo& input = signature_.input;
        input = TensorInfo::dense(input.name, input.type, options.input_shape, input.quantization);

        // Declared shapes are often symbolic, and sometimes wrong. A run gives the real ones.
        OrtRequest trial(session_.get(), signature_, path_);
        trial.run(1);
        signature_.outputs = trial.output_infos();
    }

    const Signature& signature() const override { return signature_; }
    std::string runtime() const override { return "ONNX Runtime " + version(); }

    std::unique_ptr<Request> create_request() override {
        return std::make_unique<OrtRequest>(session_.get(), signature_, path_);
    }

private:
    std::string path_;
    Signature signature_;
    Session session_;
};

/// Nothing for a sequence, or a type that no layer of numbers has.
std::optional<DataType> layer_type_of(const Value& value, bool is_quantized) {
    int is_tensor = 0;
    check(call<abi::IsTensor>(value.get(), &is_tensor), "read a layer");
    if (is_tensor == 0)
        return std::nullopt;
    int number = 0;
    check(call<abi::GetTensorElementType>(
              create<ShapeInfo, abi::GetTensorTypeAndShape>(value.get()).get(), &number),
          "read a layer");
    for (const auto type :
         {DataType::Float32, DataType::Float16, DataType::Int8, DataType::UInt8}) {
        if (onnx::number_of(type) == number && is_integer(type) == is_quantized)
            return type;
    }
    return std::nullopt;
}

class OrtTracer : public LayerTracer {
public:
    OrtTracer(const std::string& path, const LoadOptions& load) : action_("trace " + path) {
        const Signature signature = onnx::describe(path);
        onnx::OpenedUp model = onnx::open_up(path, signature);
        layers_ = std::move(model.layers);
        batch_ = signature.batch;
        item_ = TensorInfo::dense(signature.input.name, signature.input.type, load.input_shape);
        TensorInfo whole = item_;
        whole.shape[0] *= batch_;
        input_ = allocate(whole);

        // The optimiser would fuse layers, and may then lose one that is asked for.
        const auto options = create<SessionOptions, abi::CreateSessionOptions>();
        check(call<abi::SetSessionGraphOptimizationLevel>(options.get(), abi::kNoOptimization),
              action_);
        check(call<abi::SetIntraOpNumThreads>(options.get(), 1), action_);
        abi::Session* session = nullptr;
        check(call<abi::CreateSessionFromArray>(environment(), model.bytes.data(),
                                                model.bytes.size(), options.get(), &session),
              action_, "Leave out the inner layers, or export the model as one file.");
        session_.reset(session);
    }

    void trace(const std::byte* input, const Visitor& visit) override {
        const std::vector<Value> values = run(input);
        for (size_t index = 0; index < values.size(); ++index) {
            const auto& [name, quantization] = layers_[index];
            const auto type = layer_type_of(values[index], quantization.has_value());
            Dims shape = type ? shape_of(values[index]) : Dims();
            if (!type || shape.empty())
                continue;
            shape[0] = shape[0] == batch_ ? 1 : shape[0];
            const TensorInfo info =
                TensorInfo::dense(name, *type, shape, quantization.value_or(Quantization()));
            visit({&info, data_of(values[index])});
        }
    }

private:
    std::vector<Value> run(const std::byte* item) {
        if (layers_.empty())
            return {};
        for (int slot = 0; slot < batch_; ++slot)
            std::memcpy(data_of(input_) + slot * item_.byte_size(), item, item_.byte_size());
        std::vector<const char*> names(layers_.size());
        std::transform(layers_.begin(), layers_.end(), names.begin(),
                       [](const auto& layer) { return layer.name.c_str(); });
        const char* input_name = item_.name.c_str();
        const abi::Value* input = input_.get();
        std::vector<abi::Value*> results(names.size());
        check(call<abi::Run>(session_.get(), nullptr, &input_name, &input, 1, names.data(),
                             names.size(), results.data()),
              action_);
        return std::vector<Value>(results.begin(), results.end());
    }

    std::string action_;
    std::vector<onnx::OpenedUp::Layer> layers_;
    int batch_;
    TensorInfo item_;
    Value input_;
    Session session_;
};

class OrtBackend : public IntrospectiveBackend {
public:
    RuntimeReport query(bool /*registers*/) const override { return {"ONNX Runtime " + version()}; }

    std::unique_ptr<LayerTracer> load_tracer(const ModelFile& file,
                                             const LoadOptions& options) const override {
        return std::make_unique<OrtTracer>(file.path, options);
    }

    void require_runtime() const override { api(); }

    Signature describe(const ModelFile& file) const override { return onnx::describe(file.path); }

    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions& options) const override {
        return std::make_unique<OrtModel>(file.path, options);
    }
};

} // namespace

} // namespace npu::ort

const npu::Backend* npu_backend() {
    static const npu::ort::OrtBackend backend;
    return &backend;
}
