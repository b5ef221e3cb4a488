#include "inspect/inspection.h"

#include <algorithm>
#include <set>
#include <utility>

#include "backends/onnx/onnx_file.h"
#include "backends/vart/xmodel.h"
#include "base/file.h"
#include "base/text.h"
#include "infer/trial_run.h"
#include "model/introspection.h"

namespace npu::cli {

namespace {

/// Reads a format whose backend is built only where its runtime is.
class BuiltInReader : public Backend {
public:
    using Read = Signature (*)(const std::string& path);

    explicit BuiltInReader(Read read) : read_(read) {}

    Signature describe(const ModelFile& file) const override { return read_(file.path); }

    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions& options) const override {
        return choose_backend(file.path, "").backend->load(file, options);
    }

private:
    Read read_;
};

Signature describe_xmodel(const std::string& path) {
    xmodel::Contents contents = xmodel::read(path);
    auto& warnings = contents.signature.warnings;
    if (!contents.beyond_the_dpu.empty())
        warnings.push_back(concat("The model ", contents.beyond_the_dpu, ", so it is refused ",
                                  "without GraphRunner, of the Vitis AI Library. Install that, or ",
                                  "cut the model so that all of it runs on the DPU."));
    if (!contents.has_machine_code)
        warnings.emplace_back("The model holds no machine code, so only an emulator can run it. "
                              "Compile it with vai_c_xir for a board.");
    return contents.signature;
}

ChosenBackend choose_any_reader(const std::string& path, const std::string& name) {
    static const BuiltInReader xmodel_reader(describe_xmodel);
    static const BuiltInReader onnx_reader(onnx::describe);
    if (name.empty() && extension_of(path) == ".xmodel")
        return {"vart", &xmodel_reader, ""};
    if (name.empty() && extension_of(path) == ".onnx")
        return {"onnxruntime", &onnx_reader, ""};
    return choose_reader(path, name);
}

bool are_settled(const std::vector<TensorInfo>& outputs) {
    const auto is_open = [](const TensorInfo& output) {
        return output.shape.empty() || output.is_dynamic();
    };
    return !outputs.empty() && std::none_of(outputs.begin(), outputs.end(), is_open);
}

TensorInfo reshaped(const TensorInfo& tensor, const Dims& shape) {
    return shape == tensor.shape
               ? tensor
               : TensorInfo::dense(tensor.name, tensor.type, shape, tensor.quantization);
}

/// As the file declares them, for one picture.
Signature declared_tensors(const ModelPlan& plan) {
    Signature signature = plan.described;
    // A list of objects also begins with an open size, which is no batch unless the input has one.
    const bool has_open_batch = signature.input.shape[0] == kDynamic;
    for (TensorInfo& output : signature.outputs) {
        Dims shape = output.shape;
        if (!shape.empty() &&
            (shape[0] == signature.batch || (shape[0] == kDynamic && has_open_batch)))
            shape[0] = 1;
        output = reshaped(output, shape);
    }
    signature.input = reshaped(signature.input, plan.options.input_shape);
    return signature;
}

/// Only formats for the CPU leave outputs open, so this needs no accelerator either.
std::vector<TensorInfo> computed_outputs(const ModelPlan& plan) {
    const auto* backend = introspection_of(*plan.chosen.backend);
    auto outputs =
        backend ? backend->infer_outputs(plan.file, plan.options) : std::vector<TensorInfo>();
    return are_settled(outputs) ? outputs : plan.load()->signature().outputs;
}

std::multiset<int64_t> sizes_of(const std::vector<TensorInfo>& tensors) {
    std::multiset<int64_t> sizes;
    for (const TensorInfo& tensor : tensors)
        sizes.insert(tensor.element_count());
    return sizes;
}

bool is_list(const TensorInfo& tensor) {
    return tensor.shape.size() <= 2;
}

/// Only a model for the CPU is run, so that no accelerator is needed or disturbed.
Trial trial_for(const ModelPlan& plan) {
    const std::string& backend = plan.chosen.name;
    if (backend != "onnxruntime" && backend != "opencv" && backend != "replay")
        return {};
    const auto run = [&plan, trial = std::optional<TrialRun>()](const Description& model) mutable {
        try {
            auto tensors = trial.emplace(plan.make_pool(plan.load()))(model);
            const auto is_as_declared = [](const TensorView& tensor, const TensorInfo& declared) {
                return tensor.info->name == declared.name &&
                       (tensor.info->shape == declared.shape ||
                        (is_list(*tensor.info) && is_list(declared)));
            };
            const auto& declared = model.signature.outputs;
            if (!std::equal(tensors.begin(), tensors.end(), declared.begin(), declared.end(),
                            is_as_declared))
                tensors.clear();
            return tensors;
        } catch (const Error&) {
            return std::vector<TensorView>();
        }
    };
    return {run, true};
}

/// Those that describe the layers after the heads, which a conversion may cut off.
void forget_decoding(Settings& settings) {
    for (const char* key : {"scores", "coordinates", "columns", "score-outputs"})
        settings.erase(key);
    if (settings.text(kFamily.name) == "yolox-decoded")
        settings.set(kFamily.name, "yolox", Source::Original);
    if (settings.text(kFamily.name) == "darknet")
        settings.erase(kFamily.name);
}

/// What stays true of a model when it is converted, and perhaps cut at its heads.
Statements heritage_of(const Inspection& original, const Signature& converted) {
    if (original.failure)
        throw Error(*original.failure);
    Statements heritage;
    heritage.labels = original.plan.stated().labels;
    if (heritage.labels)
        heritage.labels->source = Source::Original;

    Settings& settings = heritage.settings;
    const Settings& own = original.description->settings;
    for (const auto& [key, text, source] : own.all()) {
        // The original's outputs often settle these two where the converted ones do not.
        const bool is_of_the_network = key == kFamily.name || key == "class-count";
        if (source >= (is_of_the_network ? Source::Shapes : Source::Original) &&
            source != Source::CompiledIn)
            settings.set(key, text, Source::Original);
    }
    settings.erase(kInputSize.name);
    settings.erase(kLayout.name);
    if (sizes_of(original.signature.outputs) != sizes_of(converted.outputs))
        forget_decoding(settings);

    // Converters add to a name, as in "scores8_Conv_f32".
    for (const TensorInfo& earlier : original.signature.outputs) {
        const std::string& name = earlier.name;
        const Setting* role = own.find(role_key(name));
        for (const TensorInfo& output : converted.outputs) {
            if (role && starts_with(output.name, name) &&
                !g_ascii_isalnum(output.name[name.size()]))
                settings.set(role_key(output.name), role->text, Source::Original);
        }
    }
    return heritage;
}

} // namespace

Inspection inspect(const StageSettings& settings, const PixelHints& pixels,
                   const std::string& original) {
    Inspection found;
    found.plan = plan_model(settings, choose_any_reader);
    found.plan.in_settings.settings.overlay(pixels.as_settings(Source::User));
    found.signature = declared_tensors(found.plan);
    try {
        if (!are_settled(found.signature.outputs))
            found.signature.outputs = computed_outputs(found.plan);
        if (!original.empty()) {
            StageSettings its_settings;
            its_settings.model = original;
            found.plan.in_original = heritage_of(inspect(its_settings), found.signature);
        }
        found.description = found.plan.describe(found.signature, trial_for(found.plan));
    } catch (const Error& error) {
        found.failure = error;
    }
    return found;
}

} // namespace npu::cli
