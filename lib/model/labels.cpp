#include "model/labels.h"

#include <algorithm>

#include "core/file.h"

namespace npu {

namespace {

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
        // A row of quoted names is split later, and needs its marks until then.
        const auto inner = unquote(name);
        const bool single = inner.find(name.front()) == inner.npos;
        result.emplace_back(single ? inner : name);
    }
    return result;
}

} // namespace

Labels make_labels(const std::vector<std::string_view>& entries, std::string origin) {
    std::vector<std::string_view> lines;
    for (const auto entry : entries) {
        if (!trim(entry).empty())
            lines.push_back(trim(entry));
    }
    if (lines.empty())
        throw Error(Error::Kind::Settings, origin, " is empty. Give one name for each class.");
    Labels labels{unquoted(without_indexes(lines)), std::move(origin)};
    if (labels.names.size() == 1) {
        const std::string& row = labels.unsplit = labels.names[0];
        labels.names = unquoted(words(row, row.find_first_of(";\t") == row.npos ? "," : ";\t"));
    }
    return labels;
}

Labels read_labels(const std::string& path) {
    const std::string text = read_text_file(path, "label file");
    return make_labels(split(text, "\n"), "The label file " + path);
}

std::vector<std::string> fit_labels(const Labels& labels, int class_count) {
    if (class_count == 1 && !labels.unsplit.empty())
        return {labels.unsplit};
    const auto& names = labels.names;
    if (static_cast<int>(names.size()) != class_count)
        throw Error(Error::Kind::Settings, labels.origin, " has ", names.size(),
                    " names, but the model has ", class_count,
                    " classes. Give one name for each class, in the model's order.");
    return names;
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
