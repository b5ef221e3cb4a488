// Targets for compiled models, dumps and pictures.

#include <algorithm>
#include <cstring>

#include "backends/cvi/program.h"
#include "backends/dnndk/kernel.h"
#include "backends/nnie/network.h"
#include "backends/onnx/onnx_file.h"
#include "backends/vart/xmodel.h"
#include "cli/json.h"
#include "compare/layer.h"
#include "compare/layer_graph.h"
#include "decoders/decoding.h"
#include "formats/packing.h"
#include "fuzz/invariants.h"
#include "fuzz/target.h"
#include "inspect/xmodel_graph.h"
#include "inspect/xmodel_json.h"
#include "media/picture_header.h"
#include "support/wk_checksum.h"

namespace npu::fuzz {

namespace {

/// No mutation would get past the checksum.
std::string with_md5(std::string file) {
    constexpr size_t kDigestAt = 14;
    constexpr size_t kHeaderSize = 48;
    if (file.size() < kHeaderSize)
        return file;
    auto* bytes = reinterpret_cast<guint8*>(file.data());
    const Handle<GChecksum, g_checksum_free> md5(g_checksum_new(G_CHECKSUM_MD5));
    g_checksum_update(md5.get(), bytes + kHeaderSize, file.size() - kHeaderSize);
    gsize size = 16;
    g_checksum_get_digest(md5.get(), bytes + kDigestAt, &size);
    return file;
}

void feed_cvimodel(std::string_view input) {
    const std::string path = write_file("model.cvimodel", with_md5(std::string(input)));
    accepts([&] { cvi::read_program({path, 1}); });
    const cvi::Program program = cvi::read_program({path});
    const InputFormat format = check_model(program.signature)->input;
    NPU_REQUIRE(program.input_item_size >= format.size.height * format.row_stride);
    for (const TensorInfo& tensor : cvi::read_inner_tensors({path}))
        check_tensor(tensor);
}

void feed_wk(std::string_view input) {
    const nnie::WkFile file = nnie::read_wk(test::with_wk_checksum(std::string(input)), "model.wk");
    const nnie::Network network = nnie::connect(file, "model.wk");
    for (const nnie::Node& node : network.tensors) {
        NPU_REQUIRE(is_utf8(node.name) && nnie::byte_size_of(node) <= UINT32_MAX);
        NPU_REQUIRE(node.type == nnie::abi::BlobType::Yvu420 ||
                    nnie::info_of(node).byte_size() <= nnie::byte_size_of(node));
    }
    check_model(network.signature);
}

void feed_dnndk(std::string_view input) {
    ModelFile file{write_file("model.elf", input)};
    // The earliest format, and a library of several kernels, need names.
    if (!accepts([&] { dnndk::read_kernel(file); }))
        file.names = {"net", "first", {"last"}};
    const dnndk::Kernel kernel = dnndk::read_kernel(file);
    NPU_REQUIRE(kernel.name.find('/') == std::string::npos && !kernel.outputs.empty());
    check_model(kernel.signature);
}

void feed_onnx(std::string_view input) {
    const std::string path = write_file("model.onnx", input);
    accepts([&] { cli::read_layer_graph(path); });
    const Signature signature = onnx::describe(path);
    NPU_REQUIRE(onnx::open_up(path, signature).bytes.size() > input.size());
    check_model(signature);
}

void feed_xmodel(std::string_view input) {
    const std::string path = write_file("model.xmodel", input);
    accepts([&] {
        xmodel::with_graph(path, [](const xmodel::Graph& graph) {
            NPU_REQUIRE(graph.sorted_ops().size() == graph.ops().size());
            NPU_REQUIRE(is_utf8(cli::graph_as_dot(graph)));
            NPU_REQUIRE(cli::subgraphs_json(graph).size() == graph.subgraphs().size());
            for (const xmodel::Op& op : graph.ops())
                cli::op_json(op);
        });
    });
    accepts([&] { check_model(xmodel::read(path, 1).signature); });
    const xmodel::Contents contents = xmodel::read(path);
    NPU_REQUIRE(contents.endings.size() == contents.signature.outputs.size());
    check_model(contents.signature);
}

void feed_npy(std::string_view input) {
    const StoredTensor stored = read_npy(write_file("tensor.npy", input));
    check_tensor(stored.info);
    const std::string elements = pack(stored.view());
    NPU_REQUIRE(cli::values_of(stored.view()).size() * size_of(stored.info.type) ==
                elements.size());

    const std::string copy = write_file("copy.npy", "");
    write_npy(copy, stored.view());
    NPU_REQUIRE(pack(read_npy(copy).view()) == elements);
}

/// An index, then the values of its outputs. They are decoded as by `gst-npu compare`.
void feed_dump(std::string_view input) {
    constexpr size_t kLargestOutput = 1 << 16;
    const auto parts = parts_of(input, 2);
    const Dump dump = read_dump(write_file(concat("dump/", kDumpIndex), parts[0]));
    for (const DumpedTensor& tensor : dump.tensors)
        check_tensor(tensor.info);
    const auto model = std::make_shared<Description>(check_model(dump.origin.signature).value());
    if (!dump.origin.placement)
        return;

    Outputs outputs{{}, model->input.size, *dump.origin.placement};
    std::vector<std::vector<std::byte>> values;
    for (const TensorInfo& output : model->signature.outputs) {
        if (output.byte_size() > kLargestOutput)
            return;
        auto& bytes = values.emplace_back(output.byte_size());
        std::copy_n(reinterpret_cast<const std::byte*>(parts[1].data()),
                    std::min(parts[1].size(), bytes.size()), bytes.begin());
        outputs.tensors.push_back({&output, bytes.data()});
    }
    accepts([&] { Decoding(&segmentation_decoder()).decode(model, outputs); });
    check_results(Decoding().decode(model, outputs), outputs.placement.source);
}

void feed_picture(std::string_view input) {
    const cli::PictureHeader header = cli::read_picture_header(input);
    NPU_REQUIRE(header.size.width >= 0 && header.size.height >= 0);
    NPU_REQUIRE(header.orientation >= 1 && header.orientation <= 8);
}

const Target kTargets[] = {
    {"cvimodel", feed_cvimodel},
    {"wk", feed_wk},
    {"dnndk", feed_dnndk},
    {"onnx", feed_onnx, Target::Format::Protobuf},
    {"xmodel", feed_xmodel, Target::Format::Protobuf},
    {"npy", feed_npy},
    {"dump", feed_dump},
    {"picture", feed_picture},
};

} // namespace

} // namespace npu::fuzz
