#include <algorithm>
#include <filesystem>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/folders.h"
#include "eval/coco_records.h"
#include "eval/dataset.h"

namespace npu::cli {

namespace {

namespace fs = std::filesystem;

/// An annotation, which may come before the picture and the category that it names.
struct Annotation {
    RecordId picture;
    RecordId category;
    Truth truth;
};

std::string picture_in(const Record& record) {
    if (record.has("file_name") || !record.has("coco_url"))
        return with_slashes(record.text("file_name"));
    // LVIS has only the address, which ends in COCO's folder and name.
    const fs::path address = record.text("coco_url");
    return address.parent_path().filename() / address.filename();
}

Dataset::Sample sample_in(const Record& record) {
    Dataset::Sample sample{record.id("id"), picture_in(record)};
    if (record.has("width") && record.has("height") && record.number("width") > 0)
        sample.size = {static_cast<int>(record.number("width")),
                       static_cast<int>(record.number("height"))};
    return sample;
}

Annotation annotation_in(const Record& record) {
    if (!record.has("bbox") || record.fields.at("bbox").size() != 4)
        record.refuse("needs a \"bbox\" of x, y, width and height.");
    Truth truth{0, record.number("bbox", 0), record.number("bbox", 1), record.number("bbox", 2),
                record.number("bbox", 3)};
    if (truth.width < 0 || truth.height < 0)
        record.refuse("has a \"bbox\" of negative size. It must be x, y, width and height.");
    truth.area = record.has("area") ? record.number("area") : truth.width * truth.height;
    truth.crowd = record.has("iscrowd") && record.number("iscrowd") != 0;
    return {record.id("image_id"), record.id("category_id"), truth};
}

template <typename Entry>
void sort_by_id(std::vector<Entry>& entries, const char* list, const std::string& path) {
    if (entries.empty())
        throw Error(Error::Kind::Settings, path, " has no \"", list,
                    "\". Name a file of COCO annotations.");
    std::sort(entries.begin(), entries.end(),
              [](const Entry& a, const Entry& b) { return a.id < b.id; });
    for (size_t index = 1; index < entries.size(); ++index) {
        if (entries[index].id.text == entries[index - 1].id.text)
            throw Error(Error::Kind::Settings, "Two of the \"", list, "\" in ", path,
                        " have the id ", entries[index].id.text, ".");
    }
}

template <typename Entry>
size_t index_of(const RecordId& id, const std::vector<Entry>& entries, const char* list,
                const Record& user) {
    const auto found =
        std::partition_point(entries.begin(), entries.end(), [&](auto& e) { return e.id < id; });
    if (found == entries.end() || found->id.text != id.text)
        user.refuse("refers to the id ", id.text, ", which is not among the \"", list, "\".");
    return found - entries.begin();
}

/// Data sets keep pictures beside the file, below it, or beside its folder.
std::optional<fs::path> folder_that_holds(const std::string& picture, const std::string& path) {
    fs::path home = folder_of(path);
    if (file_exists(home / picture))
        return home;

    std::vector<fs::path> found;
    const fs::path above = (home / "..").lexically_normal();
    for (const fs::path& parent : {home, home / "images", above, above / "images"}) {
        std::error_code error;
        for (fs::directory_iterator entry(parent, error), end; entry != end;
             entry.increment(error)) {
            if (file_exists(entry->path() / picture))
                found.push_back(entry->path());
        }
        if (found.size() == 1)
            return found[0];
        // instances_val2017.json goes with val2017.
        for (const fs::path& folder : found) {
            if (fs::path(path).stem().string().find(folder.filename()) != std::string::npos)
                return folder;
        }
        if (!found.empty())
            throw Error(Error::Kind::Settings, "Both ", found[0].string(), " and ",
                        found[1].string(), " hold ", picture, ". Choose with --images.");
    }
    return file_exists(above / picture) ? std::optional(above) : std::nullopt;
}

fs::path folder_near(const std::string& picture, const std::string& path) {
    for (const fs::path& name : {fs::path(picture), fs::path(picture).filename()}) {
        if (const auto folder = folder_that_holds(name, path))
            return *folder;
    }
    throw Error(Error::Kind::NotFound, "The picture ", picture, " is not near ", path,
                ". Name its folder with --images.");
}

void locate_pictures(Dataset& dataset, const std::string& path, const std::string& pictures) {
    const fs::path folder =
        pictures.empty() ? folder_near(dataset.samples[0].path, path) : fs::path(pictures);
    for (Dataset::Sample& sample : dataset.samples) {
        // Labelling tools record paths of the machine that they ran on.
        const fs::path listed = folder / sample.path;
        const fs::path bare = folder / listed.filename();
        if (!file_exists(listed) && !file_exists(bare))
            throw Error(Error::Kind::NotFound, path, " lists ", sample.path, ", which is not in ",
                        folder.string(), ". Add it, or name another folder with --images.");
        sample.path = file_exists(listed) ? listed : bare;
    }
}

} // namespace

std::optional<std::string> coco_file_in(const std::string& folder) {
    std::vector<std::string> found;
    for (const char* part : {"", "annotations", "valid"}) {
        const fs::path place = fs::path(folder) / part;
        if (!is_folder(place))
            continue;
        for (const std::string& path : files_in(place)) {
            // As COCO and CVAT name it, and as Roboflow does.
            const std::string name = fs::path(path).filename();
            if (name == "_annotations.coco.json" ||
                (starts_with(name, "instances") && extension_of(name) == ".json"))
                found.push_back(path);
        }
    }
    if (found.size() > 1)
        throw Error(Error::Kind::Settings, "Both ", found[0], " and ", found[1],
                    " hold labels. Name one of them.");
    return found.empty() ? std::nullopt : std::optional(found[0]);
}

Dataset read_coco_dataset(const std::string& path, const std::string& pictures) {
    Dataset dataset;
    dataset.files = {path};
    std::vector<Annotation> annotations;
    read_coco_records(path, [&](const Record& record) {
        if (record.list == "images")
            dataset.samples.push_back(sample_in(record));
        else if (record.list == "annotations")
            annotations.push_back(annotation_in(record));
        else
            dataset.categories.push_back(
                {record.id("id"),
                 record.has("name") ? std::string(trim(record.text("name"))) : ""});
    });
    sort_by_id(dataset.samples, "images", path);
    sort_by_id(dataset.categories, "categories", path);

    Record place{path, "annotations"};
    for (Annotation& annotation : annotations) {
        ++place.place;
        annotation.truth.category =
            index_of(annotation.category, dataset.categories, "categories", place);
        dataset.samples[index_of(annotation.picture, dataset.samples, "images", place)]
            .truths.push_back(annotation.truth);
    }
    locate_pictures(dataset, path, pictures);
    return dataset;
}

} // namespace npu::cli
