#pragma once

#include <functional>
#include <map>

#include "formats/protobuf.h"
#include "npu/tensor.h"

// The operators and subgraphs of an .xmodel, read without XIR. All of it borrows the file's bytes.

namespace npu::xmodel {

// Field numbers of XIR's schema, version 2.
enum OpField { kOpName = 1, kOpType = 2, kOpAttributes = 3, kArguments = 4, kResult = 5 };
enum TensorField { kTensorName = 1, kShape = 2, kType = 5, kBits = 6, kTensorAttributes = 10 };
enum SubgraphField { kSubgraphName = 1, kMembers = 3, kSubgraphAttributes = 5, kChildren = 10 };
enum EntryField { kKey = 1, kValue = 2 };
enum ValueField { kBool = 4, kInt32 = 5, kUInt64 = 8, kString = 11, kBytes = 12 };

/// An attribute's value, or an empty message if it is absent.
protobuf::Message attribute(const protobuf::Message& owner, int field, std::string_view key);

struct Subgraph;

struct Op {
    explicit Op(std::string_view bytes);

    bool is_constant() const { return type == "const" || type == "const-fix"; }
    std::string_view device() const;
    std::string_view tensor_name() const { return tensor.bytes(kTensorName); }
    protobuf::Message tensor_attribute(std::string_view key) const;
    /// As XIR names it, such as "xint8".
    std::string element_type() const;
    /// Throws if gst-npu does not read its type.
    TensorInfo result() const;

    protobuf::Message fields;
    protobuf::Message tensor;
    std::string_view name;
    std::string_view type;
    const Subgraph* subgraph = nullptr;
    std::vector<const Op*> inputs; ///< The data first, then the weights and the bias.
    std::vector<const Op*> users;
};

/// A part that the compiler gave to one device.
struct Subgraph {
    explicit Subgraph(std::string_view bytes);

    protobuf::Message attribute(std::string_view key) const;
    /// The operators whose tensors enter it, and leave it, by the tensors' names.
    std::vector<const Op*> inputs() const;
    std::vector<const Op*> outputs() const;
    bool has_machine_code() const;

    protobuf::Message fields;
    std::string_view name;
    std::string_view device;
    std::vector<const Op*> ops; ///< Each after its inputs.
};

class Graph {
public:
    explicit Graph(std::string_view bytes);
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;

    /// In the file's order.
    const std::vector<Op>& ops() const { return ops_; }
    /// Each after its inputs.
    const std::vector<const Op*>& sorted_ops() const { return sorted_ops_; }
    /// Those that have a device, numbered as XIR and xdputil number them. None before compiling.
    const std::vector<const Subgraph*>& subgraphs() const { return sorted_subgraphs_; }

private:
    Op& named(std::string_view name);
    void connect(Op& op);
    void place(const Subgraph& subgraph);
    void sort_ops();
    void sort_subgraphs();

    std::vector<Op> ops_;
    std::vector<Subgraph> subgraphs_;
    std::map<std::string_view, size_t> index_;
    std::vector<const Op*> sorted_ops_;
    std::vector<const Subgraph*> sorted_subgraphs_;
};

/// Reads the file and calls `use`. Damage that either meets becomes an Error.
void with_graph(const std::string& path, const std::function<void(const Graph&)>& use);

/// One batch item of a tensor. `type` is an xir::DataType::Type, in a file and in memory alike.
TensorInfo item_of(std::string name, int type, int bits, Dims shape, int fix_point);

} // namespace npu::xmodel
