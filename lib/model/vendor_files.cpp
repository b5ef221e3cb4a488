#include "model/vendor_files.h"

#include <algorithm>
#include <functional>

#include "base/file.h"
#include "formats/json_values.h"

namespace npu {

namespace {

/// A .mud's name often differs from its model's. Among several that name the model, one of its
/// own name wins.
std::vector<std::string> find_mud(const std::string& model) {
    const std::string folder = folder_of(model);
    std::vector<std::string> found;
    for (const std::string& name : list_folder(folder)) {
        if (extension_of(name) != ".mud")
            continue;
        const std::string mud = concat(folder, '/', name);
        const bool is_namesake = stem_of(mud) == stem_of(model);
        try {
            if (stem_of(model_in_mud(mud)) != stem_of(model))
                continue;
        } catch (const Error&) {
            if (!is_namesake)
                continue;
        }
        if (is_namesake)
            return {mud};
        found.push_back(mud);
    }
    std::sort(found.begin(), found.end());
    return found;
}

} // namespace

void VendorStatements::state(const char* key, std::string_view text, std::string_view origin) {
    const auto declared = std::find_if(keys_.begin(), keys_.end(),
                                       [&](const Key& one) { return same_name(one.name, key); });
    if (declared == keys_.end())
        throw Error(Error::Kind::Settings, origin, " is not a setting.");
    if (!text.empty())
        all.settings.set(declared->name, checked(*declared, text, origin), source_);
}

void VendorStatements::name(Labels labels) {
    labels.source = source_;
    all.labels = std::move(labels);
}

void read_vvas_labels(const std::string& path, const std::string& model, VendorStatements& stated) {
    std::map<std::string, ListItem> entries;
    std::string owner;
    for (const auto& [place, text] : json::read_values(path)) {
        const auto steps = split(place, "/");
        if (steps.size() == 2 && same_name(steps[1], "model-name"))
            owner = text;
        if (steps.size() != 4 || !same_name(steps[1], "labels"))
            continue;
        if (same_name(steps[3], "label"))
            entries[std::string(steps[2])].key = text;
        else if (same_name(steps[3], "name"))
            entries[std::string(steps[2])].value = text;
    }
    if (!owner.empty() && !same_name(owner, stem_of(model))) {
        stated.all.warnings.push_back(concat(path, " is ignored, because it is for ", owner,
                                             ". Correct its model-name if it is for ", model, "."));
        return;
    }
    std::vector<ListItem> items;
    items.reserve(entries.size());
    for (auto& entry : entries)
        items.push_back(std::move(entry.second));
    if (!items.empty())
        stated.name({names_by_number(std::move(items), path), path});
}

void read_seeed_json(const std::string& path, VendorStatements& stated) {
    std::vector<json::Value> values;
    try {
        values = json::read_values(path);
    } catch (const Error& error) {
        // With so common a name, it may be anyone's file.
        stated.all.warnings.emplace_back(error.what());
    }
    Labels labels{{}, path};
    for (const auto& [place, text] : values) {
        if (const auto steps = split(place, "/");
            steps.size() == 3 && same_name(steps[1], "classes"))
            labels.names.emplace_back(trim(text));
    }
    if (!labels.names.empty())
        stated.name(std::move(labels));
}

std::vector<std::string> find_vendor_files(const std::string& given, const std::string& model) {
    if (extension_of(given) == ".mud")
        return {given};
    const std::string format = extension_of(model);
    std::vector<std::string> files;
    if (format == ".xmodel" || format == ".elf")
        files = {without_extension(model) + ".prototxt", folder_of(model) + "/label.json"};
    if (format == ".cvimodel") {
        files = find_mud(model);
        files.insert(files.begin(), without_extension(model) + ".json");
    }
    files.erase(std::remove_if(files.begin(), files.end(), std::not_fn(file_exists)), files.end());
    return files;
}

Statements read_vendor_files(const std::vector<std::string>& files, const std::string& path,
                             const Signature& model, const Keys& keys) {
    VendorStatements stated(keys, Source::VendorFile);
    const auto is_mud = [](const std::string& file) { return extension_of(file) == ".mud"; };
    const bool has_rivals = std::count_if(files.begin(), files.end(), is_mud) > 1;
    for (const std::string& file : files) {
        const std::string format = extension_of(file);
        if (format == ".prototxt")
            read_vitis_prototxt(file, model, stated);
        else if (is_mud(file) && has_rivals)
            stated.all.warnings.push_back(concat(file, " is ignored, because another .mud names ",
                                                 path, " too. Give the right .mud as the model."));
        else if (is_mud(file))
            read_mud(file, stated);
        else if (extension_of(path) == ".cvimodel")
            read_seeed_json(file, stated);
        else
            read_vvas_labels(file, path, stated);
    }
    return std::move(stated.all);
}

} // namespace npu
