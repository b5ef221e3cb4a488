#include "infer/stage.h"

#include "base/file.h"
#include "dump/dump.h"
#include "infer/model_plan.h"
#include "model/input_format.h"
#include "model/labels.h"
#include "model/metadata.h"
#include "model/modelinfo.h"
#include "model/tensor_limit.h"

namespace npu {

namespace {

/// Beside those that run: one being filled, one being decoded, and the reserve.
constexpr int kExtraRequests = 3;

/// The faults that a failed download leaves, whatever the format.
void check_download(const std::string& path) {
    if (path.empty())
        throw Error(Error::Kind::Settings, "No model is set. Set model to a model file.");
    const MappedFile file(path, "model");
    const std::string start = lower_case(trim(file.bytes().substr(0, 64)));
    const auto begins = [&](std::string_view text) { return start.rfind(text, 0) == 0; };
    if (file.bytes().empty())
        throw Error(Error::Kind::Model, "The model ", path,
                    " is empty. Copy or download it again.");
    if (begins("version https://git-lfs"))
        throw Error(Error::Kind::Model, path,
                    " is a Git LFS pointer, not the model. Run git lfs pull.");
    if (begins("<!doctype html") || begins("<html"))
        throw Error(Error::Kind::Model, path,
                    " is a web page, not a model. Download the raw file.");
}

Hints hints_in(const StageSettings& settings) {
    Hints hints;
    if (!settings.family.empty())
        hints.family = parse_family(settings.family, "family");
    if (!settings.labels.empty())
        hints.labels = read_labels(settings.labels);
    if (!settings.anchors.empty())
        hints.anchors = parse_anchors(settings.anchors, "anchors");
    if (!settings.input_size.empty())
        hints.input_size = parse_size(settings.input_size, "input-size");
    return hints;
}

/// A dump's folder stands for its index.
std::string model_file_of(const std::string& path) {
    std::string index = path + "/" + kDumpIndex;
    return !path.empty() && file_exists(index) ? index : path;
}

} // namespace

ModelPlan plan_model(const StageSettings& settings, BackendChooser choose) {
    const std::string path = model_file_of(settings.model);
    check_download(path);
    ModelPlan plan;
    plan.chosen = choose(path, settings.backend);
    const ModelInfo sidecar(path);
    plan.file = {path, sidecar.program(), sidecar.node_names()};
    plan.side_file = sidecar.path();
    plan.described = plan.chosen.backend->describe(plan.file);

    plan.in_side_file = sidecar.hints(plan.described);
    plan.in_settings = hints_in(settings);
    plan.in_model = hints_in_model(plan.described);
    plan.options = {choose_input_shape(plan.described.input, plan.hints(), plan.assumptions),
                    settings.threads, settings.requests, settings.requests + kExtraRequests};
    check_tensor_sizes(path, plan.described, plan.options.input_shape);
    return plan;
}

Hints ModelPlan::hints() const {
    Hints all = in_original;
    for (const Hints* stronger : {&in_model, &in_side_file, &in_settings})
        all.overlay(*stronger);
    return all;
}

std::unique_ptr<Model> ModelPlan::load() const {
    try {
        return chosen.backend->load(file, options);
    } catch (const Error& error) {
        throw Error(error.kind(), error.what(), chosen.passed_over.empty() ? "" : " ",
                    chosen.passed_over);
    }
}

Description ModelPlan::describe(const Signature& signature) const {
    Description description = describe_model(file.path, signature, hints());
    description.assumptions.insert(description.assumptions.end(), assumptions.begin(),
                                   assumptions.end());
    if (!chosen.passed_over.empty())
        description.warnings.push_back("Using the " + chosen.name + " backend. " +
                                       chosen.passed_over);
    const auto size = in_settings.input_size ? in_settings.input_size : in_side_file.input_size;
    if (size && !(*size == description.input.size))
        description.warnings.push_back(concat("The input of ", file.path, " is fixed at ",
                                              description.input.size, ", so the stated size of ",
                                              *size, " is ignored."));
    return description;
}

std::shared_ptr<const Stage> ModelPlan::make_stage(std::unique_ptr<Model> model) const {
    auto description = std::make_shared<Description>(describe(model->signature()));
    const std::string runtime = model->runtime();
    return std::make_shared<Stage>(
        Stage{std::move(description),
              std::make_shared<RequestPool>(std::move(model), options.requests, options.capacity),
              options.requests, runtime});
}

std::shared_ptr<const Stage> open_stage(const StageSettings& settings) {
    const ModelPlan plan = plan_model(settings);
    return plan.make_stage(plan.load());
}

} // namespace npu
