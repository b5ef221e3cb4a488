#include "compare/layer_graph.h"

#include <algorithm>

#include "base/parse.h"
#include "base/text.h"
#include "compare/layer.h"
#include "formats/protobuf.h"

namespace npu::cli {

namespace {

// Field numbers in onnx.proto.
constexpr int kGraph = 7;
constexpr int kNode = 1;
constexpr int kNodeInput = 1;
constexpr int kNodeOutput = 2;

/// Adds nodes as they are first named.
class Builder {
public:
    /// Layers are defined in the order in which they run.
    LayerGraph::Node& define(std::string_view key) {
        LayerGraph::Node& node = graph_.nodes[place(key)];
        node.rank = ++defined_;
        return node;
    }

    void link(std::string_view from, std::string_view to) {
        const size_t source = place(from);
        const size_t user = place(to);
        graph_.nodes[source].users.push_back(user);
    }

    LayerGraph finish(const std::string& path) {
        if (defined_ == 0)
            throw Error(Error::Kind::Settings, path, " names no layers. Give the cnn_net_tree.dot ",
                        "that NNIE's mapper writes, or an .onnx file.");
        for (size_t index = 0; index < graph_.nodes.size(); ++index) {
            graph_.places[graph_.nodes[index].name] = index;
            graph_.places.emplace(plain_name(graph_.nodes[index].name), index);
        }
        return std::move(graph_);
    }

private:
    size_t place(std::string_view key) {
        const auto [entry, is_new] = places_.emplace(key, places_.size());
        if (is_new)
            graph_.nodes.push_back({std::string(key)});
        return entry->second;
    }

    LayerGraph graph_;
    std::map<std::string, size_t> places_;
    size_t defined_ = 0;
};

LayerGraph read_onnx(const std::string& path) {
    const MappedFile file(path, "model");
    Builder builder;
    try {
        for (const auto bytes : protobuf::Message(file.bytes()).child(kGraph).all(kNode)) {
            const protobuf::Message node(bytes);
            for (const auto output : node.all(kNodeOutput)) {
                builder.define(output);
                for (const auto input : node.all(kNodeInput)) {
                    if (!input.empty())
                        builder.link(input, output);
                }
            }
        }
    } catch (const protobuf::WireError& error) {
        throw Error(Error::Kind::Model, path, " is not an ONNX model: ", error.what(), ".");
    }
    return builder.finish(path);
}

/// The text after `key` in a label such as "conv1\n id: 1  type: 0\n output size: 64*319*319".
std::string_view field_of(std::string_view label, std::string_view key) {
    for (const auto line : split(label, "\\")) {
        const auto text = trim(line.substr(std::min<size_t>(line.size(), 1)));
        if (starts_with(text, key))
            return split(trim(text.substr(key.size())), " ")[0];
    }
    return {};
}

LayerGraph read_dot(const std::string& path) {
    constexpr std::string_view kLabel = "label=\"";
    const std::string text = read_text_file(path, "layer graph");
    Builder builder;
    int number = 0;
    for (const std::string_view line : split(text, "\n")) {
        const std::string origin = concat(" in line ", ++number, " of ", path);
        const auto subject = trim(line.substr(0, line.find_first_of("[;")));
        if (const size_t arrow = subject.find("->"); arrow != subject.npos) {
            builder.link(unquote(trim(subject.substr(0, arrow))),
                         unquote(trim(subject.substr(arrow + 2))));
            continue;
        }
        if (line.find(kLabel) == line.npos)
            continue;
        std::string_view label = line.substr(line.find(kLabel) + kLabel.size());
        if (label.find('"') == label.npos)
            throw Error(Error::Kind::Settings, "The label", origin, " is cut off. Copy it again.");
        label = label.substr(0, label.find('"'));

        LayerGraph::Node& node = builder.define(unquote(subject));
        node.name = split(label, "\\")[0];
        node.id = parse_int(field_of(label, "id:"), 0, G_MAXINT, "The layer's id" + origin);
        for (const auto size : words(field_of(label, "output size:"), "*"))
            node.shape.push_back(parse_int(size, 1, G_MAXINT, "An output size" + origin));
    }
    return builder.finish(path);
}

} // namespace

std::optional<size_t> LayerGraph::find(std::string_view name) const {
    auto found = places.find(std::string(name));
    if (found == places.end())
        found = places.find(plain_name(name));
    return found == places.end() ? std::nullopt : std::optional(found->second);
}

LayerGraph read_layer_graph(const std::string& path) {
    return extension_of(path) == ".onnx" ? read_onnx(path) : read_dot(path);
}

} // namespace npu::cli
