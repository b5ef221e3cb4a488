#include "inspect/xmodel_graph.h"

#include "base/text.h"
#include "cli/output.h"

namespace npu::cli {

namespace {

using namespace xmodel;

using Numbers = std::map<const void*, size_t>;

template <typename T>
Numbers numbers_of(const std::vector<const T*>& items) {
    Numbers numbers;
    for (const T* item : items)
        numbers.emplace(item, numbers.size());
    return numbers;
}

std::string fix_point_of(const Op& op) {
    const protobuf::Message fix_point = op.tensor_attribute("fix_point");
    return fix_point.has(kInt32) ? concat(fix_point.integer(kInt32)) : "";
}

/// Between quotation marks, Graphviz still reads escapes and HTML's entities.
std::string dot_text(std::string_view text) {
    std::string result;
    for (const char letter : printable(text)) {
        if (letter == '"' || letter == '\\')
            result += '\\';
        result += letter;
        if (letter == '&')
            result += "amp;";
    }
    return result;
}

std::string dot_node(const Op& op, size_t number) {
    const std::string fix_point = fix_point_of(op);
    return concat("  n", number, " [label=\"", dot_text(op.type), "\\n", dot_text(op.name), "\\n",
                  op.element_type(), " ", to_string(op.tensor.integers(kShape)),
                  fix_point.empty() ? "" : " fix ", fix_point, "\"];\n");
}

} // namespace

void print_graph(const Graph& graph) {
    const Numbers ops = numbers_of(graph.sorted_ops());
    const Numbers parts = numbers_of(graph.subgraphs());
    Table table({">#", "Subgraph", "Operator", "Inputs", "Type", "Shape", ">Fix", "Name"});
    for (const Op* op : graph.sorted_ops()) {
        std::vector<size_t> inputs;
        inputs.reserve(op->inputs.size());
        for (const Op* input : op->inputs)
            inputs.push_back(ops.at(input));
        const auto part = parts.find(op->subgraph);
        table.add(ops.at(op), part == parts.end() ? "" : concat(part->second, " ", op->device()),
                  op->type, join(inputs, ","), op->element_type(),
                  to_string(op->tensor.integers(kShape)), fix_point_of(*op), op->name);
    }
    table.print();
}

std::string graph_as_dot(const Graph& graph) {
    const Numbers ops = numbers_of(graph.sorted_ops());
    std::string text = "digraph xmodel {\n  node [shape=box, style=filled, fillcolor=white];\n";
    for (const Op* op : graph.sorted_ops()) {
        if (op->is_constant())
            continue;
        text += dot_node(*op, ops.at(op));
        for (const Op* input : op->inputs) {
            if (!input->is_constant())
                text += concat("  n", ops.at(input), " -> n", ops.at(op), ";\n");
        }
    }
    for (size_t index = 0; index < graph.subgraphs().size(); ++index) {
        const Subgraph& part = *graph.subgraphs()[index];
        text += concat("  subgraph cluster", index, " {\n    label=\"", index, " ",
                       dot_text(part.device), "\"; labeljust=l; bgcolor=",
                       part.device == "DPU" ? "lightblue" : "lightgrey", ";\n   ");
        for (const Op* op : part.ops)
            text += op->is_constant() ? "" : concat(" n", ops.at(op), ";");
        text += "\n  }\n";
    }
    return text + "}\n";
}

} // namespace npu::cli
