#include "inspect/xmodel_json.h"

#include <cstring>
#include <set>

#include "base/text.h"
#include "cli/json.h"

namespace npu::cli {

namespace {

using namespace xmodel;
using protobuf::Message;

/// An attribute has one field, whose number gives its type. Single values and lists have one for
/// each of these, in this order.
enum class Element { Bool, Int32, UInt32, Int64, UInt64, Float, Double, String, Bytes };
constexpr int kFirstList = 13;
constexpr int kFirstMap = 22;
constexpr int kFirstMapOfLists = 28;
constexpr int kLastField = 32;
/// Maps hold fewer types.
constexpr Element kMapElements[] = {Element::Int32,  Element::UInt32, Element::Int64,
                                    Element::UInt64, Element::String, Element::Bytes};
/// The one field of the messages that wrap bytes, lists and maps.
constexpr int kWrapped = 1;

template <typename T>
Json reals_in(std::string_view packed) {
    Json values = Json::array();
    for (; packed.size() >= sizeof(T); packed.remove_prefix(sizeof(T))) {
        T value;
        std::memcpy(&value, packed.data(), sizeof value);
        values.push_back(sizeof value == sizeof(float) ? json_number(value) : value);
    }
    return values;
}

Json integer_of(int64_t value, Element element) {
    if (element == Element::Bool)
        return value != 0;
    return element == Element::UInt64 ? Json(static_cast<uint64_t>(value)) : Json(value);
}

Json text_of(std::string_view bytes, Element element) {
    return element == Element::String ? std::string(bytes)
                                      : concat(Message(bytes).bytes(kWrapped).size(), " bytes");
}

Json list_of(const Message& owner, int field, Element element) {
    if (element == Element::Float)
        return reals_in<float>(owner.bytes(field));
    if (element == Element::Double)
        return reals_in<double>(owner.bytes(field));
    Json values = Json::array();
    if (element < Element::Float) {
        for (const int64_t value : owner.integers(field))
            values.push_back(integer_of(value, element));
    } else {
        for (const auto bytes : owner.all(field))
            values.push_back(text_of(bytes, element));
    }
    return values;
}

Json single_of(const Message& owner, int field, Element element) {
    if (element < Element::Float)
        return integer_of(owner.integer(field), element);
    return element < Element::String ? list_of(owner, field, element)[0]
                                     : text_of(owner.bytes(field), element);
}

/// An ordered object searches all its keys for each new one, so they are gathered in a map.
using Members = std::map<std::string, Json>;

Json object_of(const Members& members) {
    Json object = Json::object();
    for (const auto& [key, value] : members)
        object.get_ref<Json::object_t&>().emplace_back(key, value);
    return object;
}

Json map_of(const Message& map, int field) {
    Members members;
    for (const auto bytes : map.all(kWrapped)) {
        const Message entry(bytes);
        members[std::string(entry.bytes(kKey))] =
            field < kFirstMapOfLists
                ? single_of(entry, kValue, kMapElements[field - kFirstMap])
                : list_of(entry.child(kValue), kWrapped, kMapElements[field - kFirstMapOfLists]);
    }
    return object_of(members);
}

/// Null if the attribute is absent.
Json value_of(const Message& attribute) {
    for (int field = kBool; field <= kLastField; ++field) {
        if (!attribute.has(field))
            continue;
        if (field < kFirstList)
            return single_of(attribute, field, Element(field - kBool));
        if (field < kFirstMap)
            return list_of(attribute.child(field), kWrapped, Element(field - kFirstList));
        return map_of(attribute.child(field), field);
    }
    return nullptr;
}

/// Like xdputil, it leaves out the weights and the quantiser's notes.
Json attributes_of(const Message& owner, int field) {
    Members members;
    for (const auto bytes : owner.all(field)) {
        const Message entry(bytes);
        const std::string key(entry.bytes(kKey));
        if (key != "data" && !starts_with(key, "quant_"))
            members[key] = value_of(entry.child(kValue));
    }
    return object_of(members);
}

void add_tensor(Json& json, const Op& op) {
    json["op_name"] = op.name;
    json["tensor_name"] = op.tensor_name();
    json["shape"] = op.tensor.integers(kShape);
    json["data_type"] = op.element_type();
}

Json tensors_json(const std::vector<const Op*>& ops) {
    Json tensors = Json::array();
    for (const Op* op : ops)
        tensors.push_back({{"index", tensors.size()},
                           {"name", op->tensor_name()},
                           {"shape", op->tensor.integers(kShape)},
                           {"fixpos", value_of(op->tensor_attribute("fix_point"))}});
    return tensors;
}

/// The registers that hold the tensors of `ops`. One that crosses the subgraph's border lies where
/// its upload puts it, or its download finds it.
std::set<std::string> registers_of(const std::vector<const Op*>& ops, const Subgraph& subgraph) {
    std::set<std::string> names;
    for (const Op* op : ops) {
        const bool is_inside = op->subgraph == &subgraph;
        const auto holders = !is_inside               ? op->users
                             : op->type == "download" ? op->inputs
                                                      : std::vector{op};
        for (const Op* holder : holders) {
            const Message id = holder->tensor_attribute("reg_id");
            if (holder->subgraph == &subgraph && id.has(kInt32))
                names.insert(concat("REG_", id.integer(kInt32)));
        }
    }
    return names;
}

Json registers_json(const Subgraph& subgraph) {
    Members registers;
    const auto fill = [&](const char* attribute, const char* column) {
        const Json values = value_of(subgraph.attribute(attribute));
        for (const auto& entry : values.items()) {
            Json& row = registers[entry.key()];
            if (row.is_null())
                row = {{"name", entry.key()}, {"context type", nullptr}, {"size", nullptr}};
            if (column)
                row[column] = entry.value();
        }
    };
    fill("reg_id_to_parameter_value", nullptr);
    fill("reg_id_to_context_type", "context type");
    fill("reg_id_to_context_type_v2", "context type");
    fill("reg_id_to_size", "size");

    const auto inputs = registers_of(subgraph.inputs(), subgraph);
    const auto outputs = registers_of(subgraph.outputs(), subgraph);
    Json rows = Json::array();
    for (auto& [name, row] : registers) {
        const bool is_input = inputs.count(name) > 0;
        const bool is_output = outputs.count(name) > 0;
        if (row["context type"] == "INTERFACE" && (is_input || is_output))
            row["context type"] =
                concat("DATA_LOCAL", !is_output ? "_INPUT" : "", !is_input ? "_OUTPUT" : "");
        rows.push_back(row);
    }
    return rows;
}

} // namespace

Json subgraphs_json(const Graph& graph) {
    Json list = Json::array();
    for (const Subgraph* part : graph.subgraphs()) {
        Json json = {{"index", list.size()}, {"name", part->name}, {"device", part->device}};
        if (part->device == "DPU") {
            json["fingerprint"] =
                concat("0x", std::hex, part->attribute("dpu_fingerprint").integer(kUInt64));
            json["DPU Arch"] = part->attribute("dpu_name").bytes(kString);
            json["workload"] = value_of(part->attribute("workload"));
            json["input_tensor"] = tensors_json(part->inputs());
            json["output_tensor"] = tensors_json(part->outputs());
            json["reg info"] = registers_json(*part);
            if (const Message code = part->attribute("mc_code"); code.has(kBytes))
                json["instruction reg"] = code.child(kBytes).bytes(kWrapped).size();
        }
        list.push_back(std::move(json));
    }
    return list;
}

Json op_json(const Op& op) {
    Json inputs = Json::array();
    for (const Op* input : op.inputs) {
        inputs.push_back({{"index", inputs.size()}});
        add_tensor(inputs.back(), *input);
    }
    Json output;
    add_tensor(output, op);
    output["attrs"] = attributes_of(op.tensor, kTensorAttributes);
    return {{"name", op.name},
            {"type", op.type},
            {"attrs", attributes_of(op.fields, kOpAttributes)},
            {"inputs", inputs},
            {"outputs", output}};
}

Json ops_json(const Graph& graph) {
    Json ops = Json::array();
    for (const Op* op : graph.sorted_ops())
        ops.push_back(op_json(*op));
    return ops;
}

} // namespace npu::cli
