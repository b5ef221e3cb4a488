#include "backends/onnx/graph_evidence.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <glib.h>

#include "backends/onnx/onnx_file.h"

namespace npu::onnx {

namespace {

using protobuf::Message;

/// Ultralytics' default, which its metadata leaves out.
constexpr float kUsualLeastScore = 0.25F;

class Graph {
public:
    Graph(const Message& graph, Initializers initializers) : constants_(std::move(initializers)) {
        for (const auto bytes : graph.all(kNodes)) {
            const Message& node = nodes_.emplace_back(bytes);
            if (node.bytes(kOperator) == "Constant")
                constants_[node.bytes(kNodeOutputs)] =
                    node.child(kAttributes).bytes(kAttributeTensor);
        }
    }

    const std::vector<Message>& nodes() const { return nodes_; }

    /// Null unless exactly one node reads the tensor's values.
    const Message* only_reader_of(std::string_view tensor) const {
        const Message* reader = nullptr;
        for (const Message& node : nodes_) {
            const auto inputs = node.all(kNodeInputs);
            if (node.bytes(kOperator) == "Shape" ||
                std::count(inputs.begin(), inputs.end(), tensor) == 0)
                continue;
            if (reader)
                return nullptr;
            reader = &node;
        }
        return reader;
    }

    /// The values of a node's input, if that is a small constant of floats.
    std::vector<float> values_of(const Message& node, size_t input) const {
        constexpr size_t kMostBytes = 1 << 20;
        const auto inputs = node.all(kNodeInputs);
        if (input >= inputs.size() || constants_.count(inputs[input]) == 0)
            return {};
        const Message tensor(constants_.at(inputs[input]));
        const auto data = tensor.bytes(tensor.has(kRawData) ? kRawData : kFloatData);
        std::vector<float> values;
        for (const DataType type : {DataType::Float32, DataType::Float16}) {
            if (tensor.integer(kDataType) != number_of(type) || data.size() > kMostBytes)
                continue;
            const int64_t count = data.size() / size_of(type);
            const TensorInfo info = TensorInfo::dense("", type, {count});
            const TensorView view{&info, reinterpret_cast<const std::byte*>(data.data())};
            for (int64_t index = 0; index < count; ++index)
                values.push_back(view.at(index));
        }
        return values;
    }

    /// Their mean, if they are one number, or one for each colour.
    std::optional<float> constant_of(const Message& node, size_t input) const {
        const std::vector<float> values = values_of(node, input);
        if (values.size() != 1 && values.size() != 3)
            return std::nullopt;
        return (values.front() + values[values.size() / 2] + values.back()) / 3;
    }

private:
    Initializers constants_;
    std::vector<Message> nodes_;
};

/// What a pixel must be multiplied by, where the first arithmetic on it tells.
std::optional<float> pixel_scale_of(const Graph& graph, std::string_view tensor) {
    constexpr int kMostSteps = 8;
    for (int step = 0; step < kMostSteps; ++step) {
        const Message* node = graph.only_reader_of(tensor);
        if (!node)
            break;
        const std::string_view type = node->bytes(kOperator);
        const auto second = graph.constant_of(*node, 1);
        const auto either = second ? second : graph.constant_of(*node, 0);
        if ((type == "Div" && second > 50) || (type == "Mul" && either > 0 && either < 0.02F) ||
            (type == "Sub" && second > 50))
            return 1;
        // These are done to values of 0 to 1.
        if ((type == "Sub" && second > 0.2F && second < 0.8F) || (type == "Mul" && either > 50))
            return 1 / 255.F;
        const bool keeps_range = type == "Cast" || type == "Identity" || type == "Transpose" ||
                                 type == "Gather" || (type == "Sub" && second == 0.F);
        if (!keeps_range)
            break;
        tensor = node->bytes(kNodeOutputs);
    }
    return std::nullopt;
}

/// See ModelFacts::input_gain. A convolution with a bias has its normalisation folded in.
float input_gain_of(const Graph& graph) {
    constexpr std::string_view kMovers[] = {"Constant",  "Cast",  "Identity",
                                            "Transpose", "Slice", "Concat"};
    const auto first =
        std::find_if(graph.nodes().begin(), graph.nodes().end(), [&](const Message& node) {
            return std::count(std::begin(kMovers), std::end(kMovers), node.bytes(kOperator)) == 0;
        });
    if (first == graph.nodes().end() || first->bytes(kOperator) != "Conv")
        return 0;
    const Message* next = graph.only_reader_of(first->bytes(kNodeOutputs));
    const size_t filters = graph.values_of(*first, 2).size();
    if (filters == 0 || (next && next->bytes(kOperator) == "BatchNormalization"))
        return 0;
    const std::vector<float> weights = graph.values_of(*first, 1);
    return std::sqrt(std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0) /
                     filters);
}

float least_score_of(const Graph& graph, const std::string& export_arguments) {
    constexpr size_t kScoreThreshold = 4;
    const bool is_ultralytics = export_arguments.find("'nms': True") != std::string::npos;
    float least = 0;
    for (const Message& node : graph.nodes()) {
        const std::string_view type = node.bytes(kOperator);
        float threshold = 0;
        if (type == "NonMaxSuppression")
            threshold = graph.constant_of(node, kScoreThreshold).value_or(0);
        else if (type == "Greater" && is_ultralytics)
            threshold = graph.constant_of(node, 1).value_or(0);
        if (threshold > least && threshold < 1)
            least = threshold;
    }
    if (least > 0 || !is_ultralytics)
        return least;
    constexpr std::string_view kKey = "'conf': ";
    const size_t key = export_arguments.find(kKey);
    const float stated = key == std::string::npos
                             ? 0
                             : g_ascii_strtod(&export_arguments[key + kKey.size()], nullptr);
    return stated > 0 ? stated : kUsualLeastScore;
}

} // namespace

void read_graph_evidence(const Message& message, const Initializers& initializers,
                         Signature& signature) {
    const Graph graph(message, initializers);
    const auto scale = pixel_scale_of(graph, signature.input.name);
    if (scale && signature.input.type != DataType::Int8) {
        signature.mean = {0, 0, 0};
        signature.scale = {*scale, *scale, *scale};
    }
    signature.input_gain = input_gain_of(graph);
    const auto arguments = signature.metadata.find("args");
    signature.least_score =
        least_score_of(graph, arguments == signature.metadata.end() ? "" : arguments->second);
}

} // namespace npu::onnx
