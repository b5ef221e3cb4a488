#include "compare/text_dumps.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/parse.h"
#include "base/text.h"
#include "cli/folders.h"
#include "cli/output.h"

namespace npu::cli {

namespace {

namespace fs = std::filesystem;

constexpr float kFixedPointUnit = 4096;
constexpr size_t kHexDigits = 8;
constexpr size_t kLongestLine = 256;
constexpr size_t kLongestQuote = 32;

/// What "conv1_output0_64_319_319_quant.linear.hex" or "seg0_layer3_output0_inst.linear.hex" says.
struct FileName {
    std::string layer;
    bool is_input = false;
    int index = 0;
    Dims shape;
    std::optional<int> id;

    explicit FileName(const std::string& path) {
        const std::string name = fs::path(path).filename();
        const std::string stem = name.substr(0, lower_case(name).rfind(".linear."));
        const auto parts = split(stem, "_");
        const auto number_after = [](std::string_view prefix, std::string_view part) {
            return starts_with(part, prefix) ? to_int(part.substr(prefix.size())) : std::nullopt;
        };

        layer = stem == name ? without_extension(name) : stem;
        for (size_t at = parts.size(); at-- > 1;) {
            const auto output = number_after("output", parts[at]);
            if (!output && !number_after("input", parts[at]))
                continue;
            layer = join(std::vector(parts.begin(), parts.begin() + at), "_");
            is_input = !output;
            index = output.value_or(0);
            // The mapper puts the shape of a layer's output in the name of its input, too.
            for (size_t next = at + 1; output && next < parts.size() && to_int(parts[next]); ++next)
                shape.push_back(*to_int(parts[next]));
            if (at == 2 && number_after("seg", parts[0]))
                id = number_after("layer", parts[1]);
            break;
        }
    }
};

std::optional<float> hex_value(std::string_view text) {
    if (lower_case(text.substr(0, 2)) == "0x")
        text.remove_prefix(2);
    uint32_t bits = 0;
    const char* end = text.data() + text.size();
    if (text.size() != kHexDigits || std::from_chars(text.data(), end, bits, 16).ptr != end)
        return std::nullopt;
    return static_cast<int32_t>(bits) / kFixedPointUnit;
}

std::optional<float> decimal_value(std::string_view text) {
    const std::string terminated(text);
    char* end = nullptr;
    const double value = g_ascii_strtod(terminated.c_str(), &end);
    return end == terminated.c_str() + text.size() ? std::optional<float>(value) : std::nullopt;
}

Values read_values(const std::string& path, const Dims& shape) {
    const bool is_hex = extension_of(path) == ".hex";
    const MappedFile file(path, "dump");
    std::string_view rest = file.bytes();
    if (starts_with(rest, "\xEF\xBB\xBF"))
        rest.remove_prefix(3);

    Values values;
    for (size_t number = 1; !rest.empty(); ++number) {
        const std::string_view next = rest.substr(0, kLongestLine + 1);
        const size_t end = std::min(next.find_first_of("\r\n"), next.size());
        const std::string_view line = trim(rest.substr(0, end));
        rest.remove_prefix(std::min(rest.size(), end + (rest.substr(end, 2) == "\r\n" ? 2 : 1)));
        if (line.empty() && end <= kLongestLine)
            continue;
        const auto value = end > kLongestLine ? std::nullopt
                           : is_hex           ? hex_value(line)
                                              : decimal_value(line);
        if (!value)
            throw Error(Error::Kind::Settings, "Line ", number, " of ", path, " is \"",
                        printable(line.substr(0, kLongestQuote)), "\", not one number ",
                        is_hex ? "of 8 hex digits, as in a .linear.hex dump."
                               : "with a point for decimals.");
        values.push_back(*value);
    }

    double wanted = 1;
    for (const int64_t size : shape)
        wanted *= std::max<int64_t>(size, 0);
    if (values.empty() || (!shape.empty() && wanted != values.size()))
        throw Error(Error::Kind::Settings, path, " has ", values.size(), " values",
                    shape.empty() ? "" : ", which is not the shape " + to_string(shape),
                    ". Dump or copy it again.");
    return values;
}

std::optional<size_t> place_of(const FileName& name, const LayerGraph& graph) {
    for (size_t place = 0; name.id && place < graph.nodes.size(); ++place) {
        if (graph.nodes[place].id == name.id)
            return place;
    }
    return graph.find(name.layer);
}

} // namespace

bool is_text_dump(const std::string& path) {
    return extension_of(path) == ".hex" || extension_of(path) == ".float";
}

Layer read_text_dump(const std::string& path, const LayerGraph& graph) {
    const FileName name(path);
    Layer layer{name.layer, TensorRole::Layer, name.shape,
                extension_of(path) == ".hex" ? "20.12" : "float32", nullptr};
    if (const auto place = place_of(name, graph)) {
        layer.name = graph.nodes[*place].name;
        // The graph has the shape of a layer's first output only.
        if (layer.shape.empty() && name.index == 0 && !name.is_input)
            layer.shape = graph.nodes[*place].shape;
    }
    if (name.is_input)
        layer.name += " (input)";
    if (name.index > 0)
        layer.name += concat(":", name.index);
    layer.load = [path, shape = layer.shape] { return read_values(path, shape); };
    return layer;
}

TextDumps read_text_dumps(const std::string& folder, const LayerGraph& graph) {
    constexpr size_t kUnplaced = SIZE_MAX;
    std::multimap<size_t, Layer> by_place;
    for (const std::string& path : files_in(folder)) {
        const FileName name(path);
        // The mapper also dumps each layer's input, and its codes before they are decoded.
        if (!is_text_dump(path) || name.is_input ||
            extension_of(without_extension(path)) == ".nonlinear")
            continue;
        const size_t by_id = name.id ? *name.id : kUnplaced;
        const auto place = place_of(name, graph);
        by_place.emplace(place ? graph.nodes[*place].rank : by_id, read_text_dump(path, graph));
    }

    TextDumps dumps{{}, by_place.count(kUnplaced) * 2 < by_place.size()};
    for (auto& entry : by_place)
        dumps.layers.push_back(std::move(entry.second));
    return dumps;
}

} // namespace npu::cli
