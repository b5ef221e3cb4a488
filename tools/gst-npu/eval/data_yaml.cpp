#include "eval/data_yaml.h"

#include <filesystem>

#include "base/file.h"
#include "base/text.h"
#include "eval/dataset.h"
#include "formats/yaml_values.h"
#include "model/labels.h"
#include "npu/error.h"

namespace npu::cli {

namespace {

namespace fs = std::filesystem;

std::vector<std::string> paths_under(const yaml::Document& document, std::string_view key) {
    std::vector<std::string> paths;
    if (const yaml::Entry* entry = document.find(key); entry && entry->items) {
        for (const ListItem& item : *entry->items)
            paths.push_back(with_slashes(item.value));
    }
    return paths;
}

/// `root` is often a folder of the machine that trained, or relative to a setting of Ultralytics.
/// Roboflow begins `part` with a "../" that leads nowhere.
std::string locate(const std::string& part, const fs::path& root, const std::string& file) {
    const fs::path home = folder_of(file);
    const std::string inside = part.substr(starts_with(part, "../") ? 3 : 0);
    for (const fs::path& place :
         {home / root / part, home / root / inside, root / part, home / part, home / inside}) {
        if (file_exists(place))
            return place.lexically_normal();
    }
    throw Error(Error::Kind::NotFound, "\"val\" in ", file, " stands for ",
                (home / root / part).lexically_normal().string(),
                ", which does not exist. Correct \"path\" or \"val\" there.");
}

} // namespace

DataYaml DataYaml::read(const std::string& path) {
    const yaml::Document document(read_text_file(path, "data set"), path);
    const auto root = paths_under(document, "path");
    DataYaml data;
    for (const std::string& part : paths_under(document, "val"))
        data.val.push_back(locate(part, root.empty() ? "" : root[0], path));
    if (data.val.empty())
        throw Error(Error::Kind::Settings, path, " names no pictures. Add a line such as ",
                    "\"val: images/val\".");
    if (document.find("names"))
        data.names = read_labels(path).names;
    return data;
}

} // namespace npu::cli
