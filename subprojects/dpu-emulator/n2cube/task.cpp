#include "task.h"

namespace dpu_emulator {

namespace {

/// "layer0-conv(fix)" in a graph is the node layer0_conv.
std::string node_of(const xir::Op& layer) {
    std::string name = layer.get_name().substr(0, layer.get_name().find('('));
    const auto is_separator = [](char letter) { return letter == '-' || letter == '/'; };
    std::replace_if(name.begin(), name.end(), is_separator, '_');
    return name;
}

std::vector<const xir::Op*> readers_of(const xir::Op& input) {
    const auto readers = input.get_fanout_ops();
    return readers.at(0)->get_type() == "upload" ? readers[0]->get_fanout_ops() : readers;
}

const xir::Op* writer_of(const xir::Op& output) {
    return output.get_type() == "download" ? output.get_input_op("input") : &output;
}

Task::Tensor* find(std::vector<Task::Tensor>& tensors, const std::string& node, int index) {
    for (Task::Tensor& tensor : tensors) {
        if (std::count(tensor.nodes.begin(), tensor.nodes.end(), node) > 0 && index-- == 0)
            return &tensor;
    }
    return nullptr;
}

} // namespace

int nodes_containing(const xir::Subgraph& part, const std::string& text) {
    std::set<std::string> nodes;
    for (const xir::Op* op : part.get_ops()) {
        if (node_of(*op).find(text) != std::string::npos)
            nodes.insert(node_of(*op));
    }
    return nodes.size();
}

Task::Task(const xir::Subgraph& part) : network_(part) {
    for (const xir::Tensor* tensor : network_.inputs())
        inputs_.push_back(tensor_for(*tensor, readers_of(*tensor->get_producer())));
    for (const xir::Tensor* tensor : network_.outputs())
        outputs_.push_back(tensor_for(*tensor, {writer_of(*tensor->get_producer())}));
}

Task::Tensor Task::tensor_for(const xir::Tensor& tensor,
                              const std::vector<const xir::Op*>& layers) {
    std::vector<std::string> nodes(layers.size());
    std::transform(layers.begin(), layers.end(), nodes.begin(),
                   [](const xir::Op* layer) { return node_of(*layer); });
    Map& map = network_.map_of(&tensor);
    // The compiler widens the pixels of a tensor that is also a part of a concatenation.
    const int stride =
        tensor.has_attr("pixel_stride") ? tensor.get_attr<int>("pixel_stride") : map.channels;
    return {nodes, &map, stride, CachedMemory(map.data.size() / map.channels * stride)};
}

Task::Tensor* Task::input(const std::string& node, int index) {
    return find(inputs_, node, index);
}

Task::Tensor* Task::output(const std::string& node, int index) {
    return find(outputs_, node, index);
}

bool Task::run() {
    for (Tensor& input : inputs_)
        input.memory.flush(0, input.memory.size());
    if (!run_on_core(kAnyCore, [this] { compute(); }))
        return false;
    for (Tensor& output : outputs_)
        output.memory.invalidate(0, output.memory.size());
    return true;
}

void Task::compute() {
    for (Tensor& input : inputs_) {
        std::copy_n(input.memory.device(), input.map->data.size(), input.map->data.begin());
        input.memory.spoil();
    }
    network_.run();
    for (Tensor& output : outputs_) {
        const Map& map = *output.map;
        output.memory.spoil();
        for (size_t pixel = 0; pixel < map.data.size() / map.channels; ++pixel)
            std::copy_n(&map.data[pixel * map.channels], map.channels,
                        output.memory.device() + pixel * output.pixel_stride);
    }
}

} // namespace dpu_emulator
