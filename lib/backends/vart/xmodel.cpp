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

/// Follows each output back to the DPU, through the operators that need no GraphRunner.
class EndingFinder {
public:
    explicit EndingFinder(const Graph& graph) {
        for (const Op& op : graph.ops()) {
            if (!op.users.empty() || op.is_constant() || op.device() == "USER")
                continue;
            ends.push_back(&op);
            steps_left_ = kMostSteps;
            if (are_priors(op))
                continue;
            if (auto ending = follow(op))
                found.emplace(&op, std::move(*ending));
        }
    }

    std::vector<const Op*> ends;
    std::map<const Op*, Ending> found; ///< Without prior boxes, which the decoder works out itself.
    std::set<const Op*> passed;

private:
    static constexpr int kMostSteps = 256;

    bool are_priors(const Op& op) {
        const auto is_read = [&](const Op* input) {
            if (input->type == "fix2float" && input->inputs.size() == 1) {
                passed.insert(input);
                input = input->inputs[0];
            }
            return input->device() == "USER" || input->device() == "DPU";
        };
        const auto is_priors = [&](const Op* input) { return are_priors(*input); };
        const auto& inputs = op.inputs;
        const bool are =
            --steps_left_ > 0 && !inputs.empty() &&
            ((op.type == "priorbox" && std::all_of(inputs.begin(), inputs.end(), is_read)) ||
             (op.type == "concat" && std::all_of(inputs.begin(), inputs.end(), is_priors)));
        if (are)
            passed.insert(&op);
        return are;
    }

    std::optional<Ending> follow(const Op& op) {
        if (op.device() == "DPU")
            return Ending{Ending::Step::Read, op.result().name, op.result().element_count()};
        auto ending = --steps_left_ > 0 && !op.inputs.empty() ? step_back(op) : std::nullopt;
        if (!ending || ending->count != op.result().element_count() || ending->count <= 0)
            return std::nullopt;
        passed.insert(&op);
        return ending;
    }

    std::optional<Ending> step_back(const Op& op) {
        if (op.type == "fix2float" || op.type == "reshape" || op.type == "flatten")
            return follow(*op.inputs[0]);
        if (op.type != "softmax" && op.type != "concat")
            return std::nullopt;
        const Dims shape = op.result().shape;
        const auto rank = static_cast<int64_t>(shape.size());
        int64_t axis = attribute(op.fields, kOpAttributes, "axis").integer(kInt32);
        axis += axis < 0 ? rank : 0;
        const bool joins = op.type == "concat";
        if (axis < 1 || axis >= rank || (!joins && (axis + 1 != rank || op.inputs.size() != 1)))
            return std::nullopt;

        Ending ending{joins ? Ending::Step::Join : Ending::Step::Softmax};
        for (int64_t index = 0; index < axis; ++index)
            ending.rows *= shape[index];
        for (const Op* input : op.inputs) {
            auto part = follow(*input);
            if (!part || ending.rows <= 0 || part->count % ending.rows != 0)
                return std::nullopt;
            ending.count += part->count;
            ending.inputs.push_back(std::move(*part));
        }
        return ending;
    }

    int steps_left_ = 0;
};

std::string work_beyond_the_dpu(const Graph& graph, const std::set<const Op*>& passed) {
    std::set<std::string_view> types;
    for (const Op& op : graph.ops()) {
        if (op.device() != "DPU" && op.device() != "USER" && !op.is_constant() &&
            passed.count(&op) == 0)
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

void add_output(Contents& contents, const Op& op) {
    const TensorInfo& output = contents.signature.outputs.emplace_back(op.result());
    contents.endings.push_back({Ending::Step::Read, output.name, output.element_count()});
}

/// What is only converted or reshaped stays in the DPU's own bytes.
TensorInfo output_at(const Op& end, const Ending& ending) {
    const TensorInfo output = end.result();
    if (ending.step != Ending::Step::Read)
        return TensorInfo::dense(output.name, DataType::Float32, output.shape);
    const Op* source = &end;
    bool is_reshaped = false;
    for (; source->device() != "DPU"; source = source->inputs[0])
        is_reshaped |= source->type != "fix2float";
    const TensorInfo stored = source->result();
    return is_reshaped
               ? TensorInfo::dense(output.name, stored.type, output.shape, stored.quantization)
               : stored;
}

Contents whole_of(const Graph& graph, const std::string& path) {
    Contents contents = outline_of(*dpu_parts_of(graph)[0], path);
    const EndingFinder finder(graph);
    contents.beyond_the_dpu = work_beyond_the_dpu(graph, finder.passed);
    contents.signature.input = input_of(graph, path);
    for (const Op* end : finder.ends) {
        if (!contents.beyond_the_dpu.empty()) {
            add_output(contents, *end);
        } else if (const auto ending = finder.found.find(end); ending != finder.found.end()) {
            contents.endings.push_back(ending->second);
            contents.signature.outputs.push_back(output_at(*end, ending->second));
        }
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
    for (const Op* op : parts[wanted]->outputs())
        add_output(contents, *op);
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
