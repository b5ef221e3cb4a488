#include <algorithm>
#include <cstring>
#include <mutex>
#include <shared_mutex>

#include "backends/onnx/onnx_file.h"
#include "backends/opencv/network_files.h"
#include "base/text.h"
#include "model/introspection.h"
#include "npu/error.h"

namespace npu::opencv {

namespace {

/// OpenCV has one pool for the whole process, and crashes if it is resized while in use.
class ThreadPool {
public:
    [[nodiscard]] std::shared_lock<std::shared_mutex> use() {
        const std::lock_guard lock(entrance_);
        return std::shared_lock(users_);
    }

    void resize(int threads) {
        const std::lock_guard lock(entrance_);
        if (threads == cv::getNumThreads())
            return;
        const std::lock_guard alone(users_);
        cv::setNumThreads(threads);
    }

private:
    std::mutex entrance_; ///< Without it, overlapping runs could keep resize() waiting for ever.
    std::shared_mutex users_;
} thread_pool;

/// What the requests of one model share.
struct Network {
    std::string path;
    std::unique_ptr<NetworkFiles> files;
    Signature signature;

    template <typename Call>
    void attempt(const char* action, Call call) const {
        try {
            const auto lock = thread_pool.use();
            call();
        } catch (const Error&) {
            throw;
        } catch (const std::exception& error) {
            const auto* own = dynamic_cast<const cv::Exception*>(&error);
            std::string cause;
            // OpenCV begins the later lines of a message with ">".
            for (const auto line : words(own ? own->err.c_str() : error.what(), "\n"))
                cause += concat(" ", trim(line.substr(line[0] == '>' ? 1 : 0)));
            throw Error(Error::Kind::Runtime, "OpenCV " CV_VERSION " cannot ", action, " ", path,
                        ":", cause, ". ", files->advice());
        }
    }
};

/// A cv::dnn::Net serves one thread, so each request has its own.
class CvRequest : public Request {
public:
    explicit CvRequest(const Network& network) : network_(network) {
        const Signature& signature = network.signature;
        std::vector<int> shape(signature.input.shape.begin(), signature.input.shape.end());
        shape[0] *= signature.batch;
        network.attempt("load", [&] {
            net_ = network.files->read();
            input_ = cv::Mat(shape, CV_32F, cv::Scalar(0));
            for (const TensorInfo& output : signature.outputs)
                names_.push_back(output.name);
            if (names_.empty())
                names_ = net_.getUnconnectedOutLayersNames();
        });
    }

    std::byte* input(int slot) override {
        return reinterpret_cast<std::byte*>(input_.data) +
               slot * network_.signature.input.byte_size();
    }

    void run(int /*slots*/) override {
        network_.attempt("run", [&] {
            net_.setInput(input_);
            net_.forward(outputs_, names_);
        });
        infos_.clear();
        for (size_t index = 0; index < names_.size(); ++index) {
            const cv::Mat& output = outputs_.at(index);
            if (output.type() != CV_32F || !output.isContinuous())
                throw Error(Error::Kind::Model, "The output \"", names_[index], "\" of ",
                            network_.path, " is not float32. ", network_.files->advice());
            const Dims shape(output.size.p, output.size.p + output.dims);
            infos_.push_back(
                onnx::item_of(TensorInfo::dense(names_[index], DataType::Float32, shape),
                              network_.signature.batch));
        }
    }

    TensorView output(size_t index, int slot) const override {
        const auto* data = reinterpret_cast<const std::byte*>(outputs_[index].data);
        return {&infos_[index], data + slot * infos_[index].byte_size()};
    }

    const std::vector<TensorInfo>& output_infos() const { return infos_; }

private:
    const Network& network_;
    cv::dnn::Net net_;
    cv::Mat input_;
    std::vector<std::string> names_;
    std::vector<cv::Mat> outputs_;
    std::vector<TensorInfo> infos_;
};

class CvModel : public Model {
public:
    CvModel(const std::string& path, const LoadOptions& options)
        : network_{path, open_network_files(path), {}} {
        Signature& signature = network_.signature = network_.files->describe();
        if (signature.input.type != DataType::Float32)
            throw Error(Error::Kind::Model, "OpenCV cannot load ", path, ": its input is ",
                        name_of(signature.input.type), ", not float32. ", network_.files->advice());
        signature.input =
            TensorInfo::dense(signature.input.name, DataType::Float32, options.input_shape);
        if (options.threads > 0)
            thread_pool.resize(options.threads);

        // Only a run gives the outputs' shapes, and finds the layers that OpenCV cannot run.
        first_request_ = std::make_unique<CvRequest>(network_);
        first_request_->run(1);
        signature.outputs = first_request_->output_infos();
    }

    const Signature& signature() const override { return network_.signature; }
    std::string runtime() const override { return "OpenCV " CV_VERSION; }

    std::unique_ptr<Request> create_request() override {
        return first_request_ ? std::move(first_request_) : std::make_unique<CvRequest>(network_);
    }

private:
    Network network_;
    std::unique_ptr<CvRequest> first_request_;
};

/// A network that has been read and not yet run, so that its layers can be looked at.
class CvLayers : public LayerTracer {
public:
    CvLayers(const std::string& path, const LoadOptions& options)
        : network_{path, open_network_files(path), {}},
          input_shape_(options.input_shape.begin(), options.input_shape.end()) {
        network_.signature = network_.files->describe();
        input_shape_[0] *= network_.signature.batch;
        network_.attempt("load", [&] { net_ = network_.files->read(); });
        net_.enableFusion(false);
    }

    std::vector<TensorInfo> outputs() const {
        std::vector<TensorInfo> infos;
        network_.attempt("load", [&] {
            for (const std::string& name : net_.getUnconnectedOutLayersNames()) {
                std::vector<cv::dnn::MatShape> taken;
                std::vector<cv::dnn::MatShape> given;
                net_.getLayerShapes(input_shape_, net_.getLayerId(name), taken, given);
                infos.push_back(item_of(name, {given.at(0).begin(), given.at(0).end()}));
            }
        });
        return infos;
    }

    void trace(const std::byte* input, const Visitor& visit) override {
        cv::Mat batch(input_shape_, CV_32F, cv::Scalar(0));
        std::memcpy(batch.data, input, batch.total() * sizeof(float) / network_.signature.batch);
        std::vector<std::string> names = inner_layers();
        std::vector<cv::Mat> layers;
        network_.attempt("trace", [&] {
            net_.setInput(batch);
            if (!names.empty())
                net_.forward(layers, names);
        });
        for (size_t index = 0; index < layers.size(); ++index) {
            const cv::Mat& layer = layers[index];
            // OpenCV puts "onnx_node!" and the like before an ONNX model's names.
            const std::string name = names[index].substr(names[index].find('!') + 1);
            const TensorInfo info = item_of(name, {layer.size.p, layer.size.p + layer.dims});
            if (layer.type() == CV_32F && layer.isContinuous() && !layer.empty())
                visit({&info, reinterpret_cast<const std::byte*>(layer.data)});
        }
    }

private:
    TensorInfo item_of(const std::string& name, Dims shape) const {
        if (!shape.empty() && shape[0] == network_.signature.batch)
            shape[0] = 1;
        return TensorInfo::dense(name, DataType::Float32, std::move(shape));
    }

    std::vector<std::string> inner_layers() const {
        const std::vector<std::string> last = net_.getUnconnectedOutLayersNames();
        std::vector<std::string> names;
        for (const std::string& name : net_.getLayerNames()) {
            const bool is_constant = net_.getLayer(net_.getLayerId(name))->type == "Const";
            if (!is_constant && std::count(last.begin(), last.end(), name) == 0)
                names.push_back(name);
        }
        return names;
    }

    Network network_;
    std::vector<int> input_shape_;
    mutable cv::dnn::Net net_; ///< Its queries are const only in later releases.
};

class CvBackend : public IntrospectiveBackend {
public:
    RuntimeReport query(bool /*registers*/) const override { return {"OpenCV " CV_VERSION}; }

    std::vector<TensorInfo> infer_outputs(const ModelFile& file,
                                          const LoadOptions& options) const override {
        return CvLayers(file.path, options).outputs();
    }

    std::unique_ptr<LayerTracer> load_tracer(const ModelFile& file,
                                             const LoadOptions& options) const override {
        return std::make_unique<CvLayers>(file.path, options);
    }

    Signature describe(const ModelFile& file) const override {
        return open_network_files(file.path)->describe();
    }

    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions& options) const override {
        return std::make_unique<CvModel>(file.path, options);
    }
};

} // namespace

} // namespace npu::opencv

const npu::Backend* npu_backend() {
    static const npu::opencv::CvBackend backend;
    return &backend;
}
