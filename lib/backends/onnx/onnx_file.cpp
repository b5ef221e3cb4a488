#include "backends/onnx/onnx_file.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "backends/onnx/graph_evidence.h"
#include "base/file.h"
#include "base/text.h"
#include "npu/error.h"

namespace npu::onnx {

namespace {

using protobuf::Message;
using protobuf::WireError;

constexpr std::pair<int, DataType> kTypes[] = {
    {1, DataType::Float32}, {2, DataType::UInt8}, {3, DataType::Int8},     {5, DataType::Int16},
    {6, DataType::Int32},   {7, DataType::Int64}, {10, DataType::Float16}, {16, DataType::BFloat16},
};

constexpr int kMaxBatch = 256;
/// The input of a quantised operator with two operands that holds the scale of its result.
constexpr size_t kResultScale = 6;

Initializers initializers_of(const Message& graph) {
    Initializers initializers;
    for (const auto bytes : graph.all(kInitializers))
        initializers[Message(bytes).bytes(kTensorName)] = bytes;
    return initializers;
}

/// A length-delimited field of a message.
std::string field_of(int number, std::string_view bytes) {
    std::string field(1, static_cast<char>(number << 3 | 2));
    size_t size = bytes.size();
    for (; size > 0x7F; size >>= 7)
        field += static_cast<char>(size | 0x80);
    return concat(field, static_cast<char>(size), bytes);
}

TensorInfo tensor_of(const Message& value) {
    std::string name(value.bytes(kValueName));
    const Message type = value.child(kValueType).child(kTensorType);
    Dims shape;
    for (const auto dimension : type.child(kShape).all(kDimensions)) {
        const int64_t size = Message(dimension).integer(kFixedSize);
        shape.push_back(size > 0 ? size : kDynamic);
    }
    const DataType element = data_type_of(type.integer(kElementType), name);
    return TensorInfo::dense(std::move(name), element, std::move(shape));
}

/// From a node's inputs at `first` and after it, if they are one scale for the whole tensor.
std::optional<Quantization> quantization_of(const Message& node, const Initializers& initializers,
                                            size_t first = 1) {
    const auto inputs = node.all(kNodeInputs);
    if (inputs.size() <= first || initializers.count(inputs[first]) == 0)
        return std::nullopt;
    Quantization quantization;
    const Message scale(initializers.at(inputs[first]));
    const auto data = scale.bytes(scale.has(kRawData) ? kRawData : kFloatData);
    if (data.size() != sizeof(float))
        return std::nullopt;
    std::memcpy(&quantization.scale, data.data(), sizeof(float));

    if (inputs.size() > first + 1 && initializers.count(inputs[first + 1]) > 0) {
        const Message zero(initializers.at(inputs[first + 1]));
        const auto raw = zero.bytes(kRawData);
        const auto low_byte =
            static_cast<uint8_t>(raw.empty() ? zero.integer(kIntegerData) : raw[0]);
        const bool is_negative =
            low_byte > 127 && zero.integer(kDataType) == number_of(DataType::Int8);
        quantization.zero_point = low_byte - (is_negative ? 256 : 0);
    }
    return quantization.scale > 0 ? std::optional(quantization) : std::nullopt;
}

/// The scales of integer inputs and outputs are in the nodes beside them.
void read_quantization(const Message& graph, const Initializers& initializers,
                       Signature& signature) {
    for (const auto bytes : graph.all(kNodes)) {
        const Message node(bytes);
        const bool quantizes = node.bytes(kOperator) == "QuantizeLinear";
        if (!quantizes && node.bytes(kOperator) != "DequantizeLinear")
            continue;
        const auto quantization = quantization_of(node, initializers);
        if (!quantization)
            continue;
        if (!quantizes && node.all(kNodeInputs)[0] == signature.input.name)
            signature.input.quantization = *quantization;
        for (TensorInfo& output : signature.outputs) {
            if (output.name == node.bytes(kNodeOutputs) && quantizes)
                output.quantization = *quantization;
            else if (output.name == node.bytes(kNodeOutputs))
                signature.output_steps[output.name] = quantization->scale;
        }
    }
    for (const TensorInfo& output : signature.outputs) {
        if (size_of(output.type) == 1 && output.quantization.scale == 1)
            signature.warnings.push_back(
                concat("The ", name_of(output.type), " output \"", output.name, "\" has no scale, ",
                       "so it is read as it is. If it is quantised, export it as float."));
    }
}

/// OpenCV crashes on a node whose input nothing gives.
void check_connections(const Message& graph, const Initializers& initializers) {
    std::set<std::string_view> known{""};
    for (const auto bytes : graph.all(kInputs))
        known.insert(Message(bytes).bytes(kValueName));
    for (const auto bytes : graph.all(kNodes)) {
        for (const auto name : Message(bytes).all(kNodeOutputs))
            known.insert(name);
    }
    for (const auto bytes : graph.all(kNodes)) {
        for (const auto name : Message(bytes).all(kNodeInputs)) {
            if (known.count(name) == 0 && initializers.count(name) == 0)
                throw WireError(concat("nothing in it gives the tensor \"", name, "\""), name);
        }
    }
}

Signature signature_of(const Message& model, const std::string& path) {
    if (!model.has(kGraph) || !model.has(kOpsets))
        throw WireError("it lacks a graph or an operator set");
    const Message graph = model.child(kGraph);
    const Initializers initializers = initializers_of(graph);

    Signature signature;
    std::vector<std::string_view> inputs;
    for (const auto bytes : graph.all(kInputs)) {
        const Message value(bytes);
        // Older exporters list the weights among the inputs.
        if (initializers.count(value.bytes(kValueName)) > 0)
            continue;
        inputs.push_back(value.bytes(kValueName));
        if (inputs.size() == 1)
            signature.input = tensor_of(value);
    }
    if (inputs.size() != 1)
        throw Error(Error::Kind::Model, path, " has ", inputs.size(), " inputs (",
                    join(inputs, ", "), "). Export it with the picture as its only input.");

    Dims& shape = signature.input.shape;
    if (shape.size() == 4 && shape[0] > kMaxBatch)
        throw Error(Error::Kind::Model, path, " has a batch of ", shape[0],
                    ". Export it with a batch of at most ", kMaxBatch, ".");
    if (shape.size() == 4 && shape[0] > 1)
        signature.batch = std::exchange(shape[0], 1);

    for (const auto bytes : graph.all(kOutputs))
        signature.outputs.push_back(tensor_of(Message(bytes)));
    read_quantization(graph, initializers, signature);
    if (!graph.has(kSparseInitializers))
        check_connections(graph, initializers);
    for (const auto bytes : model.all(kMetadata)) {
        const Message entry(bytes);
        signature.metadata[std::string(entry.bytes(kKey))] = entry.bytes(kValue);
    }
    read_graph_evidence(graph, initializers, signature);
    return signature;
}

OpenedUp with_inner_outputs(std::string_view file, const Signature& signature) {
    const Message graph = Message(file).child(kGraph);
    const Initializers initializers = initializers_of(graph);
    std::set<std::string_view> varying{signature.input.name};
    std::set<std::string_view> outputs;
    for (const TensorInfo& output : signature.outputs)
        outputs.insert(output.name);

    OpenedUp model;
    std::string more_outputs;
    for (const auto bytes : graph.all(kNodes)) {
        const Message node(bytes);
        const auto inputs = node.all(kNodeInputs);
        const auto type = node.bytes(kOperator);
        const auto varies = [&](std::string_view name) { return varying.count(name) > 0; };
        if (type == "Shape" || std::none_of(inputs.begin(), inputs.end(), varies))
            continue;
        const bool is_quantized = type == "QLinearConv" || type == "QLinearMatMul" ||
                                  type == "QLinearAdd" || type == "QLinearMul";
        for (const auto name : node.all(kNodeOutputs)) {
            if (name.empty() || !varying.insert(name).second || outputs.count(name) > 0)
                continue;
            model.layers.push_back(
                {std::string(name),
                 is_quantized ? quantization_of(node, initializers, kResultScale) : std::nullopt});
            more_outputs += field_of(kOutputs, field_of(kValueName, name));
        }
    }
    // A parser merges a second graph into the first.
    model.bytes = concat(file, field_of(kGraph, more_outputs));
    return model;
}

/// Gives `read` the file's bytes. Damage that it meets becomes an Error.
template <typename Read>
auto read_model(const std::string& path, Read read) {
    const MappedFile file(path, "model");
    // Every exporter writes the IR version first: field 1, a varint.
    if (file.bytes().empty() || file.bytes()[0] != 0x08)
        throw Error(Error::Kind::Model, path,
                    " is not an ONNX model. Check the file, or export the network to ONNX.");
    try {
        return read(file.bytes());
    } catch (const WireError& error) {
        throw Error(Error::Kind::Model, "The ONNX model ", path,
                    " is truncated or damaged: ", error.placed_in(file.bytes()),
                    ". Copy or download it again.");
    }
}

} // namespace

Signature describe(const std::string& path) {
    return read_model(path, [&](auto file) { return signature_of(Message(file), path); });
}

OpenedUp open_up(const std::string& path, const Signature& signature) {
    return read_model(path, [&](auto file) { return with_inner_outputs(file, signature); });
}

DataType data_type_of(int number, const std::string& tensor) {
    for (const auto& [known, type] : kTypes) {
        if (known == number)
            return type;
    }
    throw Error(Error::Kind::Model, "The tensor \"", tensor, "\" has ONNX's element type ", number,
                ", which gst-npu does not read. Export it as float32.");
}

int number_of(DataType type) {
    for (const auto& [number, known] : kTypes) {
        if (known == type)
            return number;
    }
    return 0;
}

TensorInfo item_of(TensorInfo whole, int batch) {
    if (batch == 1)
        return whole;
    if (whole.shape.empty() || whole.shape[0] != batch)
        throw Error(Error::Kind::Model, "The output \"", whole.name, "\" has the shape ",
                    to_string(whole.shape), ", which does not begin with the batch of ", batch,
                    ". Export the model with a batch of 1.");
    whole.shape[0] = 1;
    return whole;
}

} // namespace npu::onnx
