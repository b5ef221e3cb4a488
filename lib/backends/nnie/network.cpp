#include "backends/nnie/network.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "npu/error.h"

namespace npu::nnie {

namespace {

using abi::BlobType;

/// The driver accepts 16, but boards with DDR4 need 32.
constexpr uint32_t kRowAlignment = 32;

constexpr Quantization kFixedPoint{1.0F / 4096, 0};

bool holds_numbers(const Node& node) {
    return node.type == BlobType::S32 || node.type == BlobType::Vector;
}

const Node& picture_of(const WkFile& file, const std::string& path) {
    const std::vector<Node>& inputs = file.segments[0].inputs;
    if (inputs.size() != 1 || inputs[0].type == BlobType::Vector)
        throw Error(Error::Kind::Model, path, " takes ",
                    inputs.size() == 1 ? "a vector" : concat(inputs.size(), " inputs"),
                    ". Use a model that takes one picture.");
    if (inputs[0].type == BlobType::Yvu422)
        throw Error(Error::Kind::Model, path, " takes YVU422SP, which gst-npu does not write. ",
                    "Compile it with [image_type] 1 for planes or 3 for YVU420SP.");
    return inputs[0];
}

size_t source_of(const Node& input, const std::vector<Node>& earlier, const std::string& path) {
    const auto fields = [](const Node& node) {
        return std::tie(node.name, node.type, node.channels, node.height, node.width);
    };
    const auto matches = [&](const Node& node) { return fields(node) == fields(input); };
    const auto count = std::count_if(earlier.begin(), earlier.end(), matches);
    if (count == 0)
        throw Error(Error::Kind::Model, "A segment of ", path, " reads \"", input.name,
                    "\", which no earlier one gives in that shape, so a layer between them needs ",
                    "the CPU. Cut the network there, or replace the layer by one that NNIE has.");
    if (count > 1)
        throw Error(Error::Kind::Model, "A segment of ", path, " reads \"", input.name, "\", but ",
                    count, " tensors have that name. Make names differ in their first 31 letters.");
    return std::find_if(earlier.begin(), earlier.end(), matches) - earlier.begin();
}

Signature signature_of(const Network& network) {
    const Node& picture = network.tensors[0];
    Signature signature;
    signature.input = info_of(picture);
    for (const size_t output : network.outputs)
        signature.outputs.push_back(info_of(network.tensors[output]));
    signature.layout = picture.type == BlobType::Yvu420 ? InputLayout::NV21 : InputLayout::Planar;
    if (!holds_numbers(picture)) {
        // The model's first layer normalises, and swaps the planes if the network wants RGB.
        signature.takes_raw_pixels = true;
        signature.color_order = ColorOrder::Bgr;
    }
    return signature;
}

} // namespace

TensorInfo info_of(const Node& node) {
    const int64_t row = row_stride_of(node);
    if (node.type == BlobType::Vector)
        return {node.name, DataType::Int32, {1, node.width}, {row, 4}, kFixedPoint};

    const Dims shape{1, node.channels, node.height, node.width};
    Dims strides{static_cast<int64_t>(byte_size_of(node)), row * node.height, row, 1};
    if (!holds_numbers(node))
        return {node.name, DataType::UInt8, shape, strides, {}};
    strides.back() = 4;
    return {node.name, DataType::Int32, shape, strides, kFixedPoint};
}

uint32_t row_stride_of(const Node& node) {
    const uint32_t bytes = node.width * (holds_numbers(node) ? 4 : 1);
    return (bytes + kRowAlignment - 1) / kRowAlignment * kRowAlignment;
}

uint64_t byte_size_of(const Node& node) {
    const uint64_t plane = uint64_t{row_stride_of(node)} * node.height;
    return node.type == BlobType::Yvu420 ? plane * 3 / 2 : plane * node.channels;
}

Network connect(const WkFile& file, const std::string& path) {
    Network network;
    network.tensors.push_back(picture_of(file, path));
    std::set<size_t> unread;
    for (const Segment& segment : file.segments) {
        Network::Step& step = network.steps.emplace_back();
        for (const Node& input : segment.inputs) {
            step.inputs.push_back(source_of(input, network.tensors, path));
            unread.erase(step.inputs.back());
        }
        for (const Node& output : segment.outputs) {
            step.outputs.push_back(network.tensors.size());
            unread.insert(step.outputs.back());
            network.tensors.push_back(output);
        }
    }
    network.outputs.assign(unread.begin(), unread.end());
    network.signature = signature_of(network);
    network.signature.metadata["target"] = file.version == Version::Nnie11
                                               ? "NNIE 1.1 (Hi3559AV100)"
                                               : "NNIE 1.2 (Hi3516CV500, Hi3516DV300, Hi3519AV100)";
    return network;
}

} // namespace npu::nnie
