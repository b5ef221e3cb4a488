#include "inspect/inspection.h"

#include <algorithm>
#include <set>
#include <utility>

#include "backends/onnx/onnx_file.h"
#include "backends/vart/xmodel.h"
#include "base/file.h"
#include "decoders/any_decoder.h"
#include "decoders/common/pixel_map.h"
#include "inspect/settings.h"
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

/// What stays true of a model when it is converted, and perhaps cut at its heads.
Hints heritage_of(const Inspection& original, const Signature& converted) {
    if (original.failure)
        throw Error(*original.failure);
    Hints hints = original.plan.hints();
    hints.warnings.clear();
    hints.input_size.reset();
    hints.layout.reset();
    if (original.signature.takes_raw_pixels)
        hints.pixels = {{}, {}, {}, hints.pixels.resize, hints.pixels.pad_value};

    // The original's shapes often settle these two where the converted ones do not.
    for (const Setting& setting : output_settings(original.plan, *original.description)) {
        if (setting.key == "family" && setting.source != Source::Assumed)
            hints.family = parse_family(setting.text(), setting.key);
        if (setting.key == "class-count" && setting.source != Source::Assumed)
            hints.class_count = std::get<int>(setting.value);
    }
    if (sizes_of(original.signature.outputs) != sizes_of(converted.outputs)) {
        hints.scores.reset();
        hints.normalized_boxes.reset();
        // These two families name what the layers after the heads give.
        if (hints.family == Family::YoloxDecoded)
            hints.family = Family::Yolox;
        if (hints.family == Family::Darknet)
            hints.family.reset();
    }

    // Converters add to a name, as in "scores8_Conv_f32".
    const auto roles = std::exchange(hints.roles, {});
    for (const auto& [name, role] : roles) {
        for (const TensorInfo& output : converted.outputs) {
            if (output.name.rfind(name, 0) == 0 && !g_ascii_isalnum(output.name[name.size()]))
                hints.roles[output.name] = role;
        }
    }
    return hints;
}

} // namespace

Inspection inspect(const StageSettings& settings, const PixelHints& pixels,
                   const std::string& original) {
    Inspection found;
    found.plan = plan_model(settings, choose_any_reader);
    found.plan.in_settings.pixels = pixels;
    found.signature = declared_tensors(found.plan);
    try {
        if (!are_settled(found.signature.outputs))
            found.signature.outputs = computed_outputs(found.plan);
        if (!original.empty()) {
            StageSettings its_settings;
            its_settings.model = original;
            found.plan.in_original = heritage_of(inspect(its_settings), found.signature);
        }
        found.description = found.plan.describe(found.signature);
    } catch (const Error& error) {
        found.failure = error;
    }
    return found;
}

const char* decoder_for(const Description& model) {
    switch (task_of(model)) {
    case Task::Classification:
        return "npuclassdecode";
    case Task::Embedding:
        return "npuembeddecode";
    case Task::Segmentation:
        return "npusegdecode";
    case Task::Detection:
        break;
    }
    if (model.head)
        return "npuyolodecode";
    // The coarser grids of detectors would pass for maps too.
    const auto is_fine_map = [&](const TensorInfo& output) {
        const auto map = PixelMap::of({&output, nullptr}, model.input);
        return map && 8 * map->size.width >= model.input.size.width;
    };
    const auto& outputs = model.signature.outputs;
    return std::all_of(outputs.begin(), outputs.end(), is_fine_map) ? "npusegdecode" : nullptr;
}

} // namespace npu::cli
