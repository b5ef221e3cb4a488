#include "core/network.h"

namespace dpu_emulator {

namespace {

using Registers = std::map<std::string, std::vector<char>>;

/// The constants of a part. Only this family stores them in plain order.
Registers registers_of(const xir::Subgraph& part) {
    const auto target = part.get_attr<std::string>("dpu_name");
    if (target.rfind("DPUCZDX8G", 0) != 0 && target != "EMULATOR_ONLY")
        throw Refusal("the DPU emulator runs models for the DPUCZDX8G, not for " + target);
    return part.get_attr<Registers>("reg_id_to_parameter_value");
}

void load_constant(const xir::Op& op, const Registers& registers, Map& map) {
    const xir::Tensor& tensor = *op.get_output_tensor();
    const auto& bytes = registers.at("REG_" + std::to_string(tensor.get_attr<int>("reg_id")));
    const size_t offset = tensor.get_attr<int>("ddr_addr");
    if (offset > bytes.size() || map.data.size() > bytes.size() - offset)
        throw Refusal(op, "constants outside their register");
    std::copy_n(&bytes[offset], map.data.size(), map.data.begin());
}

std::string device_of(const xir::Subgraph& part) {
    return part.get_attr<std::string>("device");
}

} // namespace

Network::Network(const xir::Subgraph& subgraph)
    : inputs_(subgraph.get_sorted_input_tensors()), outputs_(subgraph.get_sorted_output_tensors()) {
    for (const xir::Subgraph* part :
         subgraph.is_root() ? subgraph.children_topological_sort() : std::vector{&subgraph}) {
        const Registers registers = device_of(*part) == "DPU" ? registers_of(*part) : Registers();
        for (const xir::Op* op : part->topological_sort()) {
            Map& result = map_of(op->get_output_tensor());
            if (device_of(*part) == "USER")
                inputs_.push_back(op->get_output_tensor());
            else if (op->get_type() == "const-fix")
                load_constant(*op, registers, result);
            else if (op->get_type() != "const")
                add(*op, *part);
        }
    }
}

Map& Network::map_of(const xir::Tensor* tensor) {
    return maps_.try_emplace(tensor, *tensor).first->second;
}

void Network::add(const xir::Op& op, const xir::Subgraph& part) {
    std::map<std::string, std::vector<Map*>> arguments;
    for (const auto& [name, producers] : op.get_input_ops()) {
        for (const xir::Op* producer : producers)
            arguments[name].push_back(&map_of(producer->get_output_tensor()));
    }
    const auto only = [&](const char* name) {
        return arguments[name].empty() ? nullptr : arguments[name][0];
    };
    const Site site{op, arguments["input"], only("weights"), only("bias"),
                    map_of(op.get_output_tensor())};
    layers_.push_back(device_of(part) == "DPU" ? dpu_layer(site) : cpu_layer(site));
}

void Network::run() {
    if (has_run_ && settings().replay)
        return;
    for (const Layer& layer : layers_)
        layer();
    has_run_ = true;
}

} // namespace dpu_emulator
