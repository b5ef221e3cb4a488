#include "model/labels.h"

#include <algorithm>
#include <iterator>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/yaml_values.h"

namespace npu {

namespace {

constexpr size_t kMaxNameBytes = 4096;
constexpr char kAsciiSpaces[] = " \t\n\f\r";

std::string excerpt(const std::string& name) {
    constexpr long kLetters = 30;
    const bool is_long = g_utf8_validate(name.c_str(), name.size(), nullptr) &&
                         g_utf8_strlen(name.c_str(), -1) > kLetters;
    return is_long
               ? concat('"', GlibString(g_utf8_substring(name.c_str(), 0, kLetters)).get(), "...\"")
               : concat('"', name, '"');
}

void check_lengths(const std::vector<std::string>& names, const std::string& origin) {
    for (const std::string& name : names) {
        if (name.size() > kMaxNameBytes)
            throw Error(Error::Kind::Settings, origin, " has a name of more than ", kMaxNameBytes,
                        " bytes, ", excerpt(name), ". Give one short name for each class.");
    }
}

Labels checked(Labels labels) {
    if (labels.names.empty())
        throw Error(Error::Kind::Settings, labels.origin,
                    " is empty. Give one name for each class.");
    check_lengths(labels.names, labels.origin);
    return labels;
}

/// A list or dictionary as Python or JSON prints it. Numbers may run from 1, as on lines.
std::optional<std::vector<std::string>> names_in_brackets(std::string_view text,
                                                          const std::string& origin) {
    text = trim(text);
    const bool has_bracket = starts_with(text, "[") || starts_with(text, "{");
    // Without one of these it is a name such as [unknown].
    const bool is_list = has_bracket && text.find_first_of(",\"'") != text.npos;
    auto items = is_list ? items_in_brackets(text) : std::nullopt;
    if (!items)
        return std::nullopt;
    const bool has_zero = std::any_of(items->begin(), items->end(), [](const ListItem& item) {
        return (to_int(item.key) ? item.key : item.value) == "0";
    });
    return names_by_number(std::move(*items), origin, has_zero ? 0 : 1);
}

/// Spreadsheets, and lines copied from a program, end each name but perhaps the last with one.
std::vector<std::string_view> without_separators(const std::vector<std::string_view>& lines) {
    const auto has_one = [](std::string_view line) {
        return line.back() == ',' || line.back() == ';';
    };
    if (lines.size() < 2 || !std::all_of(lines.begin(), lines.end() - 1, has_one) ||
        lines[0].size() == 1)
        return lines;
    std::vector<std::string_view> names;
    for (const auto line : lines) {
        if (const auto name = trim(line.substr(0, line.find_last_not_of(",;") + 1)); !name.empty())
            names.push_back(name);
    }
    return names;
}

/// Turns "0 person", "1: bicycle" into the names, if every line is numbered so from 0 or 1.
std::vector<std::string_view> without_indexes(const std::vector<std::string_view>& lines) {
    std::vector<std::string_view> names;
    int first = 0;
    for (const auto line : lines) {
        const size_t digits = line.find_first_not_of("0123456789");
        const size_t name = line.find_first_not_of(" \t:,;.=)-", digits);
        const auto index = to_int(line.substr(0, digits));
        if (!index || name == line.npos || name == digits)
            return lines;
        if (names.empty())
            first = *index;
        if (first > 1 || *index != first + static_cast<int>(names.size()))
            return lines;
        names.push_back(line.substr(name));
    }
    return names;
}

std::vector<std::string> unquoted(const std::vector<std::string_view>& names) {
    std::vector<std::string> result;
    result.reserve(names.size());
    for (const auto name : names) {
        // The outer marks of "a" or "b" are no pair.
        const auto inner = unquote(name);
        const bool has_two = inner.size() + 2 == name.size() &&
                             inner.find(std::string{name[0], ' '}) != inner.npos &&
                             inner.find(std::string{' ', name[0]}) != inner.npos;
        result.emplace_back(has_two ? name : inner);
    }
    return result;
}

std::vector<std::string> names_in_row(const std::string& row, const std::string& origin) {
    auto names = unquoted(words(row, row.find_first_of(";\t") == row.npos ? "," : ";\t"));
    // A piece that still has its mark was cut at a comma of the name.
    const auto is_quoted = [](const std::string& text) { return text.find_first_of("\"'") == 0; };
    if (is_quoted(row) && std::any_of(names.begin(), names.end(), is_quoted))
        return names_in_brackets("[" + row + "]", origin).value_or(names);
    return names;
}

/// One that is only an invisible character, such as a no-break space, may be a class's name.
std::vector<std::string_view> filled(const std::vector<std::string_view>& entries) {
    std::vector<std::string_view> result;
    for (const auto entry : entries) {
        const size_t start = entry.find_first_not_of(kAsciiSpaces);
        if (start == entry.npos)
            continue;
        const auto name = entry.substr(start, entry.find_last_not_of(kAsciiSpaces) + 1 - start);
        result.push_back(trim(name).empty() ? name : trim(name));
    }
    return result;
}

/// Unlike split(), it trims nothing.
std::vector<std::string_view> lines_in(std::string_view text) {
    std::vector<std::string_view> lines;
    for (size_t at = 0; at < text.size(); at += lines.back().size() + 1)
        lines.push_back(text.substr(at, text.find('\n', at) - at));
    return lines;
}

/// Outside a .yaml file, "names:" may be a class.
bool has_yaml_names(const std::string& path, const std::string& text) {
    const char* pattern = yaml::has_extension(path) ? "^names *:" : R"(^names *: \[)";
    const auto flags = static_cast<GRegexCompileFlags>(G_REGEX_MULTILINE | G_REGEX_CASELESS);
    return g_regex_match_simple(pattern, text.c_str(), flags, {});
}

Labels labels_in_yaml(const std::string& text, const std::string& origin) {
    const yaml::Document document(text, origin);
    const yaml::Entry* names = document.find("names");
    if (!names || !names->items)
        throw Error(Error::Kind::Settings, origin, " has \"names\" that are no plain list. Write ",
                    "them as [cat, dog], or one a line as \"0: cat\" or \"- cat\".");
    return checked({names_by_number(*names->items, origin), origin});
}

} // namespace

std::vector<std::string> names_by_number(std::vector<ListItem> items, const std::string& origin,
                                         int first) {
    std::vector<std::string> names(items.size());
    std::vector<bool> is_named(items.size());
    for (size_t place = 0; place < items.size(); ++place) {
        auto& [key, name] = items[place];
        if (!key.empty() && !to_int(key))
            std::swap(key, name);
        const uint64_t id = key.empty() ? place : uint64_t(to_int(key).value_or(-1)) - first;
        if (id >= names.size() || is_named[id])
            throw Error(Error::Kind::Settings, origin, " pairs ", excerpt(name), " with ",
                        excerpt(key), ". Number the ", names.size(),
                        " names from 0, each number once.");
        is_named[id] = true;
        names[id] = std::move(name);
    }
    return names;
}

Labels make_labels(const std::vector<std::string_view>& entries, std::string origin) {
    const auto lines = filled(entries);
    if (auto names = lines.size() == 1 ? names_in_brackets(lines[0], origin) : std::nullopt) {
        const std::string_view unsplit = names->size() > 1 ? lines[0] : "";
        return checked({std::move(*names), origin, std::string(unsplit)});
    }

    Labels labels{unquoted(without_indexes(lines)), std::move(origin)};
    if (labels.names.size() == 1) {
        labels.unsplit = labels.names[0];
        labels.names = names_in_row(labels.unsplit, labels.origin);
        if (labels.names.empty())
            labels.names = {labels.unsplit};
    }
    return checked(std::move(labels));
}

Labels read_labels(const std::string& path) {
    const std::string text = read_text_file(path, "label file");
    const std::string origin = "The label file " + path;
    if (has_yaml_names(path, text))
        return labels_in_yaml(text, origin);

    const auto lines = filled(lines_in(text));
    if (auto names = lines.size() > 1 ? names_in_brackets(text, origin) : std::nullopt)
        return checked({std::move(*names), origin});
    return make_labels(without_separators(lines), origin);
}

bool may_be_no_name(std::string_view name) {
    return starts_with(name, "# ") || (!name.empty() && trim(name).empty());
}

std::vector<std::string> fit_labels(const Labels& labels, int class_count) {
    const auto names_for_count = [&](const Labels& some) {
        return class_count == 1 && !some.unsplit.empty() ? std::vector{some.unsplit} : some.names;
    };
    auto names = names_for_count(labels);
    std::vector<std::string_view> others;
    std::remove_copy_if(names.begin(), names.end(), std::back_inserter(others), may_be_no_name);
    if (static_cast<int>(names.size()) != class_count && others.size() < names.size())
        names = names_for_count(make_labels(without_separators(filled(others)), labels.origin));
    check_lengths(names, labels.origin);
    if (static_cast<int>(names.size()) == class_count)
        return names;
    // A heading, a background class or another format shows at the ends.
    const std::string ends = names.size() < 2 ? ""
                                              : concat(" They run from ", excerpt(names.front()),
                                                       " to ", excerpt(names.back()), ".");
    throw Error(Error::Kind::Settings, labels.origin, " has ", names.size(),
                " names, but the model has ", class_count, " classes.", ends,
                " Give one name for each class, in the model's order.");
}

std::vector<std::string> coco_labels() {
    // The categories of the COCO data set (COCO Consortium, CC BY 4.0).
    return unquoted(split(
        "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,"
        "stop sign,parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,"
        "backpack,umbrella,handbag,tie,suitcase,frisbee,skis,snowboard,sports ball,kite,"
        "baseball bat,baseball glove,skateboard,surfboard,tennis racket,bottle,wine glass,cup,fork,"
        "knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,hot dog,pizza,donut,cake,"
        "chair,couch,potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,keyboard,"
        "cell phone,microwave,oven,toaster,sink,refrigerator,book,clock,vase,scissors,teddy bear,"
        "hair drier,toothbrush",
        ","));
}

} // namespace npu
