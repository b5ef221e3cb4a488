// Sipeed's description of a model, as MaixCAM has it.

#include "base/file.h"
#include "base/text.h"
#include "formats/key_file.h"
#include "model/vendor_files.h"

namespace npu {

namespace {

constexpr KeyFileRules kRules{"side file", "", true, 16, 64};

/// By `model_type`. For any other, the model's shapes decide.
constexpr Choice<const char*> kFamilies[] = {
    {"yolov5", "yolov5"},          {"yolov8", "yolov8"},         {"yolo11", "yolo11"},
    {"yolo26", "yolo26"},          {"classifier", "classifier"}, {"classifier_no_top", "embedding"},
    {"face_feature", "embedding"}, {"retinaface", "retinaface"}};
constexpr Choice<const char*> kTasks[] = {
    {"detector", "detect"}, {"pose", "pose"}, {"seg", "segment"}, {"obb", "obb"}};

KeySection::Value take(std::vector<KeySection>& sections, const char* section, const char* key) {
    for (KeySection& one : sections) {
        if (auto value = same_name(one.name(), section) ? one.take(key) : std::nullopt)
            return *value;
    }
    return {};
}

std::string beside(const std::string& mud, const std::string& name) {
    return g_path_is_absolute(name.c_str()) ? name : concat(folder_of(mud), '/', name);
}

} // namespace

std::string model_in_mud(const std::string& path) {
    auto sections = KeySection::read_all(path, kRules);
    if (const auto type = take(sections, "basic", "type");
        !type.text.empty() && !same_name(type.text, "cvimodel"))
        throw Error(Error::Kind::Model, type.origin, " is \"", type.text,
                    "\", which is for another chip. Use the model for a MaixCAM, a cvimodel.");
    const std::string name = take(sections, "basic", "model").text;
    if (name.empty())
        throw Error(Error::Kind::Settings, path, " names no model. Set model in its [basic].");
    if (extension_of(name) == ".mud")
        throw Error(Error::Kind::Settings, path, " names another .mud. Set model to the cvimodel.");
    return beside(path, name);
}

void read_mud(const std::string& path, VendorStatements& stated) {
    auto sections = KeySection::read_all(path, kRules);
    const auto type = take(sections, "extra", "model_type");
    for (const auto& [name, family] : kFamilies) {
        if (same_name(type.text, name))
            stated.state("family", family, type.origin);
    }
    if (same_name(type.text, "face_feature"))
        stated.state("align", "face", type.origin);
    if (const auto task = take(sections, "extra", "type");
        !task.text.empty() && starts_with(lower_case(type.text), "yolo"))
        stated.state("task", parse_choice(task.text, kTasks, task.origin), task.origin);

    if (const auto order = take(sections, "extra", "input_type"); !same_name(order.text, "gray"))
        stated.state("color-order", order.text, order.origin);
    for (const char* key : {"mean", "scale", "anchors"}) {
        const auto value = take(sections, "extra", key);
        stated.state(key, value.text, value.origin);
    }

    const auto labels = take(sections, "extra", "labels");
    if (labels.text.empty())
        return;
    const std::string file = beside(path, labels.text);
    if (file_exists(file) || extension_of(labels.text) == ".txt")
        stated.name(read_labels(file));
    else
        stated.name(make_labels(split(labels.text, ","), labels.origin));
}

} // namespace npu
