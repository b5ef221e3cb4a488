#include "backends/vart/graph.h"

#include <algorithm>
#include <optional>

#include "backends/dpu/fix_point.h"
#include "base/file.h"
#include "npu/error.h"

namespace npu::xmodel {

namespace {

using protobuf::Message;
using protobuf::WireError;

enum GraphField { kOps = 5, kRoot = 10 };
enum ArgumentField { kArgumentName = 1, kProducers = 2 };
enum XirType { kInt, kUInt, kFixed, kUnsignedFixed, kFloat };

constexpr int64_t kMaxElements = int64_t{1} << 31;

std::optional<DataType> data_type_of(int type, int bits) {
    const bool is_signed = type == kInt || type == kFixed;
    if (bits == 8 && (type == kUInt || type == kUnsignedFixed))
        return DataType::UInt8;
    if (bits == 32 && type == kFloat)
        return DataType::Float32;
    for (const auto known : {DataType::Int8, DataType::Int16, DataType::Int32, DataType::Int64}) {
        if (is_signed && bits == static_cast<int>(8 * size_of(known)))
            return known;
    }
    return std::nullopt;
}

/// A depth-first search from each node in turn. A node comes after those that its edges reach.
std::vector<size_t> finishing_order(const std::vector<std::vector<size_t>>& edges) {
    std::vector<size_t> order;
    std::vector<bool> seen(edges.size());
    std::vector<size_t> followed(edges.size());
    for (size_t start = 0; start < edges.size(); ++start) {
        for (std::vector<size_t> path(seen[start] ? 0 : 1, start); !path.empty();) {
            const size_t node = path.back();
            seen[node] = true;
            if (followed[node] == edges[node].size()) {
                order.push_back(node);
                path.pop_back();
            } else if (const size_t next = edges[node][followed[node]++]; !seen[next]) {
                path.push_back(next);
            }
        }
    }
    return order;
}

/// The operators outside `subgraph` that its own are linked to, by name.
std::vector<const Op*> neighbours(const Subgraph& subgraph, std::vector<const Op*> Op::*links) {
    std::vector<const Op*> found;
    for (const Op* op : subgraph.ops) {
        for (const Op* other : op->*links) {
            if (other->subgraph && other->subgraph != &subgraph)
                found.push_back(other);
        }
    }
    std::sort(found.begin(), found.end(), [](auto* a, auto* b) { return a->name < b->name; });
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

std::vector<const Op*> by_tensor_name(std::vector<const Op*> ops) {
    std::sort(ops.begin(), ops.end(),
              [](auto* a, auto* b) { return a->tensor_name() < b->tensor_name(); });
    return ops;
}

} // namespace

Message attribute(const Message& owner, int field, std::string_view key) {
    for (const auto bytes : owner.all(field)) {
        const Message entry(bytes);
        if (entry.bytes(kKey) == key)
            return entry.child(kValue);
    }
    return Message({});
}

Op::Op(std::string_view bytes)
    : fields(bytes), tensor(fields.child(kResult)), name(fields.bytes(kOpName)),
      type(fields.bytes(kOpType)) {}

std::string_view Op::device() const {
    return subgraph ? subgraph->device : "";
}

Message Op::tensor_attribute(std::string_view key) const {
    return attribute(tensor, kTensorAttributes, key);
}

std::string Op::element_type() const {
    constexpr const char* kNames[] = {"int", "uint", "xint", "xuint", "float", "bfloat"};
    const uint64_t number = tensor.integer(kType);
    return concat(number < std::size(kNames) ? kNames[number] : "unknown", tensor.integer(kBits));
}

TensorInfo Op::result() const {
    return item_of(std::string(tensor_name()), tensor.integer(kType), tensor.integer(kBits),
                   tensor.integers(kShape), tensor_attribute("fix_point").integer(kInt32));
}

Subgraph::Subgraph(std::string_view bytes)
    : fields(bytes), name(fields.bytes(kSubgraphName)), device(attribute("device").bytes(kString)) {
}

Message Subgraph::attribute(std::string_view key) const {
    return xmodel::attribute(fields, kSubgraphAttributes, key);
}

std::vector<const Op*> Subgraph::inputs() const {
    return by_tensor_name(neighbours(*this, &Op::inputs));
}

std::vector<const Op*> Subgraph::outputs() const {
    std::vector<const Op*> found;
    const auto is_outside = [this](const Op* user) { return user->subgraph != this; };
    for (const Op* op : ops) {
        if (op->users.empty() || std::any_of(op->users.begin(), op->users.end(), is_outside))
            found.push_back(op);
    }
    return by_tensor_name(found);
}

bool Subgraph::has_machine_code() const {
    const auto holds_code = [](std::string_view part) {
        return xmodel::attribute(Message(part), kSubgraphAttributes, "mc_code").has(kBytes);
    };
    // A model that is compiled for debugging has its code layer by layer.
    const auto layers = fields.all(kChildren);
    return attribute("mc_code").has(kBytes) ||
           std::any_of(layers.begin(), layers.end(), holds_code);
}

Graph::Graph(std::string_view bytes) {
    const Message graph(bytes);
    if (!graph.has(kOps) || !graph.has(kRoot))
        throw WireError("it holds no graph");
    for (const auto op : graph.all(kOps)) {
        const auto name = ops_.emplace_back(op).name;
        index_[name] = ops_.size() - 1;
    }
    for (Op& op : ops_)
        connect(op);

    for (const auto subgraph : graph.child(kRoot).all(kChildren))
        subgraphs_.emplace_back(subgraph);
    std::sort(subgraphs_.begin(), subgraphs_.end(),
              [](const Subgraph& a, const Subgraph& b) { return a.name < b.name; });
    for (const Subgraph& subgraph : subgraphs_)
        place(subgraph);
    sort_ops();
    sort_subgraphs();
}

Op& Graph::named(std::string_view name) {
    const auto entry = index_.find(name);
    if (entry == index_.end())
        throw WireError("it names an operator that it lacks", name);
    return ops_[entry->second];
}

void Graph::connect(Op& op) {
    std::multimap<int, std::string_view> ranked;
    for (const auto bytes : op.fields.all(kArguments)) {
        const Message argument(bytes);
        const auto role = argument.bytes(kArgumentName);
        for (const auto name : argument.all(kProducers))
            ranked.emplace(role == "input" ? 0 : role == "weights" ? 1 : 2, name);
    }
    for (const auto& entry : ranked) {
        named(entry.second).users.push_back(&op);
        op.inputs.push_back(&named(entry.second));
    }
}

/// Only the leaves of a subgraph list its operators.
void Graph::place(const Subgraph& subgraph) {
    for (std::vector<Message> left{subgraph.fields}; !left.empty();) {
        const Message part = std::move(left.back());
        left.pop_back();
        for (const auto name : part.all(kMembers))
            named(name).subgraph = &subgraph;
        for (const auto child : part.all(kChildren))
            left.emplace_back(child);
    }
}

void Graph::sort_ops() {
    std::vector<std::vector<size_t>> edges(ops_.size());
    for (size_t index = 0; index < ops_.size(); ++index) {
        for (const Op* input : ops_[index].inputs)
            edges[index].push_back(input - ops_.data());
    }
    for (const size_t index : finishing_order(edges)) {
        const Op* op = sorted_ops_.emplace_back(&ops_[index]);
        if (op->subgraph)
            subgraphs_[op->subgraph - subgraphs_.data()].ops.push_back(op);
    }
}

/// Many orders would be valid. XIR's comes from visiting subgraphs and their links by name.
void Graph::sort_subgraphs() {
    const auto number_of = [this](const Op* op) { return op->subgraph - subgraphs_.data(); };
    std::vector<std::vector<size_t>> edges(subgraphs_.size());
    for (size_t index = 0; index < subgraphs_.size(); ++index) {
        for (const Op* input : neighbours(subgraphs_[index], &Op::inputs))
            edges[number_of(input)].push_back(index);
        for (const Op* user : neighbours(subgraphs_[index], &Op::users))
            edges[index].push_back(number_of(user));
    }
    for (const size_t index : finishing_order(edges)) {
        if (!subgraphs_[index].device.empty())
            sorted_subgraphs_.push_back(&subgraphs_[index]);
    }
    std::reverse(sorted_subgraphs_.begin(), sorted_subgraphs_.end());
}

void with_graph(const std::string& path, const std::function<void(const Graph&)>& use) {
    const MappedFile file(path, "model");
    try {
        const Graph graph(file.bytes());
        if (!graph.ops()[0].tensor.has(kBits))
            throw Error(
                Error::Kind::Model, path, " is in the format of an early Vitis AI release, ",
                "such as 1.1, which VART no longer reads. Compile it with the board's release.");
        use(graph);
    } catch (const WireError& error) {
        throw Error(Error::Kind::Model, path,
                    " is not an xmodel, or is damaged: ", error.placed_in(file.bytes()),
                    ". Copy or compile it again.");
    }
}

TensorInfo item_of(std::string name, int type, int bits, Dims shape, int fix_point) {
    const auto element = data_type_of(type, bits);
    if (!element)
        throw Error(Error::Kind::Model, "The tensor \"", name, "\" has ", bits, "-bit elements of ",
                    "XIR's type ", type, ", which gst-npu does not read. Quantise it to 8 bits.");
    int64_t count = 1;
    for (const int64_t size : shape)
        count = size > 0 && size < kMaxElements ? std::min(count * size, kMaxElements) : 0;
    if (shape.empty() || count == 0 || count == kMaxElements)
        throw Error(Error::Kind::Model, "The tensor \"", name, "\" has the impossible shape ",
                    to_string(shape), ". Copy or compile the model again.");

    shape[0] = 1;
    const bool is_fixed = type == kFixed || type == kUnsignedFixed;
    return TensorInfo::dense(std::move(name), *element, std::move(shape),
                             dpu::quantization_of(is_fixed ? static_cast<int8_t>(fix_point) : 0));
}

} // namespace npu::xmodel
