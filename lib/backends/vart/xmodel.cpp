#include "backends/vart/xmodel.h"

#include <algorithm>
#include <set>

#include "backends/vart/graph.h"
#include "base/text.h"
#include "npu/error.h"

namespace npu::xmodel {

namespace {

std::vector<const Subgraph*> dpu_parts_of(const Graph& graph) {
    std::vector<const Subgraph*> parts;
    for (const Subgraph* part : graph.subgraphs()) {
        if (part->device == "DPU")
            parts.push_back(part);
    }
    return parts;
}

bool is_closing_softmax(const Op& op) {
    if (op.type != "softmax" || !op.users.empty() || op.inputs.size() != 1)
        return false;
    const int64_t axis = attribute(op.fields, kOpAttributes, "axis").integer(kInt32);
    return axis == -1 || axis + 1 == static_cast<int64_t>(op.result().shape.size());
}

/// The DPU's operator behind an output, if no more than fix2float and a softmax lie between.
const Op* dpu_op_behind(const Op& last) {
    const Op* op = is_closing_softmax(last) ? last.inputs[0] : &last;
    if (op->type == "fix2float" && op->inputs.size() == 1)
        op = op->inputs[0];
    return op->device() == "DPU" ? op : nullptr;
}

std::string work_beyond_the_dpu(const Graph& graph) {
    std::set<std::string_view> types;
    for (const Op& op : graph.ops()) {
        if (op.device() != "DPU" && op.device() != "USER" && !op.is_constant() &&
            !dpu_op_behind(op))
            types.insert(op.type);
    }
    // Conversions only serve the operators between them.
    for (const char* conversion : {"fix2float", "float2fix"}) {
        if (types.size() > 1)
            types.erase(conversion);
    }
    if (!types.empty())
        return "runs " + join(types, ", ") + " on the CPU";
    const size_t parts = dpu_parts_of(graph).size();
    return parts > 1 ? concat("has ", parts, " DPU parts") : "";
}

TensorInfo input_of(const Graph& graph, const std::string& path) {
    std::vector<TensorInfo> inputs;
    std::vector<std::string> names;
    for (const Op& op : graph.ops()) {
        if (op.type == "data" || op.type == "data-fix")
            names.push_back(inputs.emplace_back(op.result()).name);
    }
    if (inputs.size() != 1)
        throw Error(Error::Kind::Model, path, " has ", inputs.size(), " inputs (",
                    join(names, ", "), "). Compile it with the picture as its only input.");
    return inputs[0];
}

void check_compiled(const Graph& graph, const std::string& path) {
    if (dpu_parts_of(graph).empty())
        throw Error(Error::Kind::Model, path, " is not compiled: it has no DPU subgraph. Compile ",
                    "it with vai_c_xir and the arch.json of the board.");
}

/// All but the tensors.
Contents outline_of(const Subgraph& part, const std::string& path) {
    Contents contents;
    contents.path = path;
    contents.dpu_part = part.name;
    contents.target = part.attribute("dpu_name").bytes(kString);
    contents.fingerprint = part.attribute("dpu_fingerprint").integer(kUInt64);
    contents.has_machine_code = part.has_machine_code();
    // The DPU may reuse the input's memory for later layers.
    contents.signature.keeps_input = false;
    contents.signature.metadata = {{"target", contents.target},
                                   {"fingerprint", concat("0x", std::hex, contents.fingerprint)}};
    return contents;
}

Contents whole_of(const Graph& graph, const std::string& path) {
    Contents contents = outline_of(*dpu_parts_of(graph)[0], path);
    contents.beyond_the_dpu = work_beyond_the_dpu(graph);
    contents.signature.input = input_of(graph, path);
    for (const Op& op : graph.ops()) {
        if (!op.users.empty() || op.is_constant() || op.device() == "USER")
            continue;
        const Op* behind = contents.beyond_the_dpu.empty() ? dpu_op_behind(op) : nullptr;
        const Op& source = behind ? *behind : op;
        const bool softmax = &source != &op && is_closing_softmax(op);
        contents.sources.push_back({source.result().name, softmax});
        contents.signature.outputs.push_back((softmax ? op : source).result());
    }
    return contents;
}

Contents part_of(const Graph& graph, size_t wanted, const std::string& path) {
    const auto& parts = graph.subgraphs();
    std::vector<size_t> choices;
    for (size_t index = 0; index < parts.size(); ++index) {
        if (parts[index]->device == "DPU" && !parts[index]->inputs().empty())
            choices.push_back(index);
    }
    if (std::count(choices.begin(), choices.end(), wanted) == 0)
        throw Error(Error::Kind::Settings, path, " has no subgraph ", wanted,
                    " on the DPU. Choose from ", join(choices, ", "), ".");

    Contents contents = outline_of(*parts[wanted], path);
    const auto inputs = parts[wanted]->inputs();
    contents.signature.input = inputs[0]->result();
    contents.input_count = inputs.size();
    for (const Op* op : parts[wanted]->outputs()) {
        contents.sources.push_back({op->result().name});
        contents.signature.outputs.push_back(op->result());
    }
    return contents;
}

} // namespace

Contents read(const std::string& path, std::optional<int> subgraph) {
    Contents contents;
    with_graph(path, [&](const Graph& graph) {
        check_compiled(graph, path);
        contents = subgraph ? part_of(graph, *subgraph, path) : whole_of(graph, path);
    });
    return contents;
}

} // namespace npu::xmodel
