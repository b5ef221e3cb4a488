#include "infer/stage.h"

#include <algorithm>

#include "base/file.h"
#include "base/log.h"
#include "decoders/common/shared_keys.h"
#include "infer/model_plan.h"
#include "infer/trial_run.h"
#include "model/catalogue.h"
#include "model/input_format.h"
#include "model/labels.h"
#include "model/metadata.h"
#include "model/model_file.h"
#include "model/modelinfo.h"
#include "model/tensor_limit.h"
#include "model/vendor_files.h"

namespace npu {

namespace {

/// Beside those that run: one being filled, one being decoded, and the reserve.
constexpr int kExtraRequests = 3;

Statements stated_by_user(const StageSettings& settings) {
    Statements stated;
    Keys keys = description_keys();
    add_keys(keys, keys_of(all_decoders()));
    stated.settings = checked(keys, settings.typed);
    if (!settings.labels.empty())
        stated.labels = read_labels(settings.labels);
    return stated;
}

/// What a .modelinfo's own section may say.
Keys header_keys() {
    Keys keys = keys_of(all_decoders());
    add_keys(keys, {kAlign, kContext, kScoreThreshold, kIouThreshold});
    return keys;
}

void read_vendors_word(ModelPlan& plan, const std::string& given, const Keys& keys) {
    const std::string& path = plan.file.path;
    plan.vendor_files = find_vendor_files(given, path);
    try {
        plan.in_vendor_files = read_vendor_files(plan.vendor_files, path, plan.described, keys);
    } catch (const Error& error) {
        if (plan.side_file.empty())
            throw;
        plan.in_vendor_files.warnings.push_back(
            concat(error.what(), " Until then, only ", plan.side_file, " counts."));
    }
    // The reCamera's own list for its classifier has three names too many.
    auto& listed = plan.in_vendor_files.labels;
    if (const auto& known = plan.in_catalogue.labels;
        listed && known && listed->names.size() > known->names.size() + 1) {
        plan.in_vendor_files.warnings.push_back(concat(
            listed->origin, " has ", listed->names.size(), " names, but this stock model has ",
            known->names.size(), " classes. Its own names are used."));
        listed.reset();
    }
}

/// A vendor's file that does not fit is named, and gives way to a .modelinfo.
Description describe_with_vendors_files(ModelPlan plan, const Signature& signature,
                                        const Trial& trial) {
    try {
        return describe_model(plan.file.path, signature, plan.stated(), trial);
    } catch (const Error& error) {
        if (plan.in_vendor_files.settings.all().empty() && !plan.in_vendor_files.labels)
            throw;
        const std::string text = concat(error.what(), " Its vendor's description is in ",
                                        join(plan.vendor_files, " and "), ".");
        if (plan.side_file.empty())
            throw Error(error.kind(), text);
        plan.in_vendor_files = {{}, {}, {concat(text, " Only ", plan.side_file, " counts.")}, {}};
        return describe_model(plan.file.path, signature, plan.stated(), trial);
    }
}

/// The input is what it is, whatever was stated.
void record_input(const ModelPlan& plan, Description& model) {
    Settings& settings = model.settings;
    const std::string size = concat(model.input.size);
    if (picture_size_in(plan.described.input.shape, model.input.layout)) {
        const Setting* given = settings.find(kInputSize.name);
        if (given && given->source >= Source::SideFile && given->text != size)
            model.warnings.push_back(concat("The input of ", model.path, " is fixed at ", size,
                                            ", so the stated size of ", given->text,
                                            " is ignored."));
        settings.erase(kInputSize.name);
        settings.set(kInputSize.name, size, Source::Shapes);
    }
    settings.set(kInputSize.name, size, Source::Usual);

    if (model.signature.layout)
        settings.erase(kLayout.name);
    settings.set(kLayout.name, name_in(kInputLayouts, model.input.layout),
                 model.signature.layout ? Source::Model : Source::Shapes);
}

} // namespace

const Keys& description_keys() {
    static const Keys all = [] {
        Keys keys = keys_of(built_in_decoders());
        add_keys(keys, {kInputSize, kLayout, kAlign, kContext});
        return keys;
    }();
    return all;
}

ModelPlan plan_model(const StageSettings& settings, BackendChooser choose) {
    const std::string path = find_model_file(settings.model);
    ModelPlan plan;
    plan.chosen = choose(path, settings.backend);
    const ModelInfo sidecar(path);
    plan.file = {path, sidecar.program(), sidecar.node_names()};
    plan.side_file = sidecar.path();
    Keys keys = header_keys();
    add_keys(keys, pixel_keys());
    plan.in_catalogue = look_up(path, keys);
    plan.described = plan.chosen.backend->describe(plan.file);

    read_vendors_word(plan, settings.model, keys);
    plan.in_side_file = sidecar.statements(plan.described, header_keys());
    if (const std::string shared = without_extension(path) + ".modelinfo";
        plan.side_file != shared && file_exists(shared))
        plan.in_side_file.warnings.push_back(
            concat(shared, " is ignored, because ", plan.side_file, " exists."));
    plan.in_settings = stated_by_user(settings);
    plan.in_model = stated_in_model(plan.described);
    plan.options = {choose_input_shape(plan.described.input, plan.stated().settings),
                    settings.threads, settings.requests, settings.requests + kExtraRequests};
    check_tensor_sizes(path, plan.described, plan.options.input_shape);
    return plan;
}

Statements ModelPlan::stated() const {
    Statements all = in_original;
    for (const Statements* stronger :
         {&in_model, &in_catalogue, &in_vendor_files, &in_side_file, &in_settings})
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

std::shared_ptr<RequestPool> ModelPlan::make_pool(std::unique_ptr<Model> model) const {
    return std::make_shared<RequestPool>(std::move(model), options.requests, options.capacity);
}

Description ModelPlan::describe(const Signature& signature, const Trial& trial) const {
    Description model = describe_with_vendors_files(*this, signature, trial);
    if (!chosen.passed_over.empty())
        model.warnings.push_back(
            concat("Using the ", chosen.name, " backend. ", chosen.passed_over));
    record_input(*this, model);
    return model;
}

std::shared_ptr<const Stage> ModelPlan::make_stage(std::unique_ptr<Model> model) const {
    const Signature signature = model->signature();
    const std::string runtime = model->runtime();
    const auto pool = make_pool(std::move(model));
    auto description = std::make_shared<Description>(describe(signature, {TrialRun(pool)}));
    const auto& outputs = signature.outputs;
    if (!description->finds_objects() &&
        std::any_of(outputs.begin(), outputs.end(), std::mem_fn(&TensorInfo::is_vector)))
        description->fingerprint = fingerprint_of(file.path);
    NPU_LOG(Info, file.path, " runs on ", runtime, " with ", options.requests,
            " requests. Its decoder is ",
            description->decoder.factory ? description->decoder.factory->name : "unknown", ".");
    return std::make_shared<Stage>(Stage{std::move(description), pool, options.requests, runtime});
}

std::shared_ptr<const Stage> open_stage(const StageSettings& settings) {
    const ModelPlan plan = plan_model(settings);
    return plan.make_stage(plan.load());
}

} // namespace npu
