#include "backends/nnie/loaded_model.h"

#include <algorithm>

#include "backends/nnie/cores.h"
#include "backends/nnie/sdk.h"
#include "npu/error.h"

namespace npu::nnie {

namespace {

bool agree(const std::vector<Node>& ours, const abi::Node* theirs, size_t count) {
    return std::equal(ours.begin(), ours.end(), theirs, theirs + count,
                      [](const Node& a, const abi::Node& b) {
                          return a.type == b.type && a.channels == b.channels &&
                                 a.height == b.height && a.width == b.width;
                      });
}

/// The format is undocumented, so buffers are sized only by what both readers found.
bool agree(const WkFile& file, const abi::Model& model) {
    return std::equal(file.segments.begin(), file.segments.end(), model.segments,
                      model.segments + model.segment_count,
                      [](const Segment& a, const abi::Segment& b) {
                          return agree(a.inputs, b.inputs, b.input_count) &&
                                 agree(a.outputs, b.outputs, b.output_count);
                      });
}

[[noreturn]] void refuse_version(const std::string& path, Version version) {
    throw Error(Error::Kind::Model, "This board's SDK refuses ", path,
                ", most likely because it is compiled for ",
                version == Version::Nnie11
                    ? "NNIE 1.1 (Hi3559AV100). For a Hi3516CV500, Hi3516DV300 or Hi3519AV100, "
                      "compile it with nnie_mapper_12."
                    : "NNIE 1.2 (Hi3516CV500, Hi3516DV300, Hi3519AV100). For a Hi3559AV100, "
                      "compile it with nnie_mapper_11.");
}

} // namespace

LoadedModel::LoadedModel(std::string path, std::string_view bytes, const WkFile& file)
    : path_(std::move(path)), version_(file.version), network_(connect(file, path_)),
      timeout_(task_timeout()),
      file_(bytes.size(), bytes, path_, "Enlarge the zone in the board's load script.") {
    auto tables = std::make_unique<abi::Model>();
    const abi::Memory address = file_.address(file_.whole());
    const abi::Status status = sdk().load_model(&address, tables.get());
    // The SDK has one code for every fault, and the reader has ruled out the others that we know.
    if (is(status, abi::Fault::IllegalParameter))
        refuse_version(path_, version_);
    check(status, "load " + path_);
    tables_.reset(tables.release());

    if (!agree(file, *tables_))
        throw Error(Error::Kind::Model, "The SDK finds other tensors in ", path_, " than gst-npu ",
                    "does. Please report this, with the versions of the SDK and the mapper.");
}

void LoadedModel::Unload::operator()(abi::Model* model) const {
    const std::unique_ptr<abi::Model> owned(model);
    sdk().unload_model(model);
}

} // namespace npu::nnie
