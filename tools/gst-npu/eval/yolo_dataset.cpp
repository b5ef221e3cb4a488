// Reads the text labels of Darknet and Ultralytics: a file for each picture, a row for each object.

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <functional>

#include "base/file.h"
#include "base/text.h"
#include "eval/data_yaml.h"
#include "eval/dataset.h"
#include "formats/yaml_values.h"
#include "media/picture_reader.h"
#include "model/labels.h"

namespace npu::cli {

namespace {

namespace fs = std::filesystem;

/// Labelling tools let a box overhang its picture a little.
constexpr float kLargestFraction = 1.5F;

/// That of COCO's 118,287 pictures for training is too long for the usual limit.
constexpr size_t kMaxListSize = 64 << 20;

/// On Windows and macOS these are one name.
std::array<std::string, 3> spellings_of(const std::string& name) {
    const std::string capitals = GlibString(g_ascii_strup(name.c_str(), -1)).get();
    return {name, capitals[0] + name.substr(1), capitals};
}

std::optional<fs::path> entry_in(const fs::path& folder, const std::string& name) {
    for (const std::string& spelt : spellings_of(name)) {
        if (file_exists(folder / spelt))
            return folder / spelt;
    }
    return std::nullopt;
}

std::vector<std::string> pictures_listed_in(const std::string& path) {
    std::vector<std::string> pictures;
    const std::string text = read_text_file(path, "list of pictures", kMaxListSize);
    int number = 0;
    for (const std::string_view line : split(text, "\n")) {
        ++number;
        if (line.empty() || line[0] == '#')
            continue;
        const std::string name = with_slashes(std::string(unquote(line)));
        // macOS leaves a hidden "._NAME" beside each file, and find lists it.
        if (starts_with(stem_of(name), "._"))
            continue;
        // Ultralytics starts from the list's folder, and Darknet from the current one.
        const fs::path beside = fs::path(folder_of(path)) / name;
        if (!is_picture_name(name) || (!file_exists(beside) && !file_exists(name)))
            throw Error(Error::Kind::NotFound, "Line ", number, " of ", path, " has \"", line,
                        "\", which is not the path of a picture.");
        pictures.push_back(file_exists(beside) ? beside.lexically_normal().string() : name);
    }
    return pictures;
}

std::vector<std::string> pictures_in(fs::path folder) {
    if (const auto images = entry_in(folder, "images"); images && is_folder(*images))
        folder = *images;
    for (const char* name : {"val", "valid", "val2017"}) {
        if (const auto part = entry_in(folder, name); part && is_folder(*part))
            return pictures_in(*part);
    }
    auto files = list_inputs({folder});
    files.erase(std::remove_if(files.begin(), files.end(), std::not_fn(is_picture_name)),
                files.end());
    return files;
}

/// Under `labels` in place of the last `images`, or else beside the picture.
std::optional<std::string> label_file_of(const std::string& picture) {
    std::vector<std::string> stems{without_extension(picture)};
    const std::string whole = fs::absolute(stems[0]).lexically_normal();
    for (const size_t at : {whole.rfind("/images/"), lower_case(whole).rfind("/images/")}) {
        if (at == whole.npos)
            continue;
        for (const std::string& labels : spellings_of("labels"))
            stems.push_back(std::string(whole).replace(at + 1, labels.size(), labels));
    }
    for (const char* extension : {".txt", ".TXT"}) {
        for (const std::string& stem : stems) {
            if (file_exists(stem + extension))
                return stem + extension;
        }
    }
    return std::nullopt;
}

std::vector<float> numbers_in(std::string row, const std::string& origin) {
    // Where something else parts the values, commas inside them are decimal.
    const auto values = words(row, " \t;");
    const auto has_inner_comma = [](std::string_view value) {
        return value.find(',') < value.size() - 1;
    };
    if (values.size() >= 5 && std::any_of(values.begin(), values.end(), has_inner_comma))
        std::replace(row.begin(), row.end(), ',', '.');
    return parse_numbers(row, origin);
}

/// Keypoints follow a box as x, y and a visibility of 0, 1 or 2. Without that they look like a
/// polygon, and only the model's `count` of them tells.
bool has_keypoints(const std::vector<float>& row, size_t count) {
    if (row.size() == 5 + 2 * count)
        return true;
    for (size_t index = 7; index < row.size(); index += 3) {
        if (row[index] != 0 && row[index] != 1 && row[index] != 2)
            return false;
    }
    return (row.size() - 5) % 3 == 0;
}

Truth truth_in(std::vector<float> row, size_t keypoints, const std::string& origin) {
    if (row.size() >= 5 && has_keypoints(row, keypoints))
        row.resize(5);
    if (row.size() < 5 || row.size() % 2 == 0)
        throw Error(Error::Kind::Settings, origin, " has ", row.size(), " values. Give a class ",
                    "and x, y, width and height, or a class and the points of a polygon.");
    if (row[0] < 0 || row[0] >= kMaxClasses || row[0] != std::floor(row[0]))
        throw Error(Error::Kind::Settings, origin, " starts with ", row[0],
                    ", which is not a class number.");
    for (size_t index = 1; index < row.size(); ++index) {
        const bool is_size = row.size() == 5 && index > 2;
        if (row[index] > kLargestFraction || row[index] < (is_size ? 0 : 1 - kLargestFraction))
            throw Error(Error::Kind::Settings, origin, " has ", row[index], ". Give coordinates ",
                        "as fractions of the picture, from 0 to 1.");
    }

    Box box{row[1] - row[3] / 2, row[2] - row[4] / 2, row[1] + row[3] / 2, row[2] + row[4] / 2};
    if (row.size() > 5) {
        box = {row[1], row[2], row[1], row[2]};
        for (size_t index = 3; index < row.size(); index += 2)
            box = {std::min(box.x1, row[index]), std::min(box.y1, row[index + 1]),
                   std::max(box.x2, row[index]), std::max(box.y2, row[index + 1])};
    }
    return {static_cast<int>(row[0]),  box.x1, box.y1, box.width(), box.height(),
            box.width() * box.height()};
}

/// Without names, any class will do.
std::vector<Truth> truths_in(const std::string& path, const Labels& classes, size_t keypoints) {
    const int class_count = classes.names.size();
    std::vector<Truth> truths;
    const std::string text = read_text_file(path, "label file");
    int number = 0;
    for (const std::string_view line : split(text, "\n")) {
        const std::string origin = concat("Line ", ++number, " of ", path);
        const std::string row(trim(line.substr(0, line.find('#'))));
        if (row.empty())
            continue;
        truths.push_back(truth_in(numbers_in(row, origin), keypoints, origin));
        if (class_count > 0 && truths.back().category >= class_count)
            throw Error(Error::Kind::Settings, origin, " has class ", truths.back().category,
                        ", but ", classes.origin, " names only ", class_count, ", counted from 0.");
    }
    return truths;
}

/// LabelImg leaves the names among the label files, and Label Studio beside `labels`.
std::optional<std::string> names_file_of(const std::string& label_file) {
    for (fs::path folder = fs::absolute(label_file).parent_path();; folder = folder.parent_path()) {
        if (const auto file = entry_in(folder, "classes.txt"))
            return *file;
        if (lower_case(folder.filename().string()) != "labels" &&
            lower_case(folder.parent_path().filename().string()) != "labels")
            return std::nullopt;
    }
}

std::vector<std::string> pictures_of(const std::vector<std::string>& folders_and_lists) {
    std::vector<std::string> pictures;
    for (const std::string& path : folders_and_lists) {
        const auto more = is_folder(path) ? pictures_in(path) : pictures_listed_in(path);
        pictures.insert(pictures.end(), more.begin(), more.end());
    }
    return pictures;
}

} // namespace

Dataset read_yolo_dataset(const std::string& path, size_t keypoints) {
    Dataset dataset;
    dataset.normalized = true;
    const bool is_yaml = !is_folder(path) && yaml::has_extension(path);
    const DataYaml data = is_yaml ? DataYaml::read(path) : DataYaml{{path}, {}};
    dataset.files = data.val;
    Labels classes{data.names, path};
    std::vector<std::string>& names = classes.names;
    size_t labelled = 0;
    int class_count = 0;
    for (const std::string& picture : pictures_of(data.val)) {
        Dataset::Sample sample{{fs::path(picture).stem()}, picture};
        if (const auto labels = label_file_of(picture)) {
            const bool seeks_names = labelled++ == 0 && names.empty();
            if (const auto file = seeks_names ? names_file_of(*labels) : std::nullopt)
                classes = {read_labels(dataset.files.emplace_back(*file)).names, *file};
            sample.truths = truths_in(dataset.files.emplace_back(*labels), classes, keypoints);
        }
        for (const Truth& truth : sample.truths)
            class_count = std::max(class_count, truth.category + 1);
        dataset.samples.push_back(std::move(sample));
    }
    if (labelled == 0)
        throw Error(Error::Kind::NotFound, "No picture of ", path, " has a label file. For ",
                    "images/NAME.jpg it is labels/NAME.txt, or NAME.txt beside the picture.");
    if (labelled < dataset.samples.size())
        dataset.warnings.push_back(concat(dataset.samples.size() - labelled, " of ",
                                          dataset.samples.size(), " pictures have no label file, ",
                                          "and count as holding no objects."));

    dataset.numbers_only = names.empty();
    if (const auto unread = dataset.numbers_only ? entry_in(path, "data.yaml") : std::nullopt)
        dataset.warnings.push_back("Classes are paired by number. To pair them by name, give " +
                                   unread->string() + " as the data set.");
    names.resize(std::max<size_t>(names.size(), class_count));
    for (size_t id = 0; id < names.size(); ++id)
        dataset.categories.push_back({{std::to_string(id), id}, names[id]});
    return dataset;
}

} // namespace npu::cli
