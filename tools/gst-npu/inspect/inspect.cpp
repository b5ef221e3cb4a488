// gst-npu inspect tells what a model is and how it would be used, with no accelerator present.

#include <algorithm>

#include "cli/command.h"
#include "cli/model_options.h"
#include "cli/output_files.h"
#include "core/file.h"
#include "decode/any_decoder.h"
#include "inspect/inspection.h"
#include "inspect/mistakes.h"
#include "inspect/modelinfo_text.h"
#include "inspect/settings.h"
#include "inspect/tensor_json.h"
#include "inspect/xmodel_graph.h"
#include "inspect/xmodel_json.h"

namespace npu::cli {

namespace {

constexpr size_t kNamesShown = 3;

struct Report {
    explicit Report(Inspection inspection) : found(std::move(inspection)) {
        if (found.plan.chosen.name == "vart")
            xmodel::with_graph(found.plan.file.path, [&](const xmodel::Graph& graph) {
                subgraphs = subgraphs_json(graph);
            });
        if (!found.description) {
            warnings = found.plan.hints().warnings;
            return;
        }
        settings = input_settings(found.plan, *found.description);
        for (Setting& setting : output_settings(found.plan, *found.description))
            settings.push_back(std::move(setting));
        warnings = likely_mistakes(found.plan, *found.description);
        decoder = decoder_for(*found.description);
    }

    std::string metadata(const char* key, const char* otherwise) const {
        // The metadata of a model for the CPU is its author's, and may use any key.
        const std::string& backend = found.plan.chosen.name;
        const auto& all = found.signature.metadata;
        const bool is_ours = backend != "onnxruntime" && backend != "opencv";
        return is_ours && all.count(key) > 0 ? all.at(key) : otherwise;
    }

    Inspection found;
    std::vector<Setting> settings;
    std::vector<std::string> warnings;
    const char* decoder = nullptr;
    Json subgraphs;
};

Json json_of(const Setting::Value& value) {
    if (const auto* numbers = std::get_if<std::vector<float>>(&value)) {
        Json list = Json::array();
        for (const float number : *numbers)
            list.push_back(json_number(number));
        return list;
    }
    return std::visit([](const auto& held) { return Json(held); }, value);
}

Json strided_json(const TensorInfo& tensor) {
    Json json = tensor_json(tensor);
    json["strides"] = tensor.is_dynamic() ? Json() : Json(tensor.strides);
    return json;
}

Json json_of(const Report& report) {
    const auto& [plan, signature, description, failure] = report.found;
    Json json = {{"model", plan.file.path},
                 {"backend", plan.chosen.name},
                 {"target", report.metadata("target", "CPU")},
                 {"modelinfo", plan.side_file.empty() ? Json() : Json(plan.side_file)},
                 {"batch", signature.batch},
                 {"input", strided_json(signature.input)},
                 {"outputs", Json::array()},
                 {"metadata", signature.metadata},
                 {"decoder", report.decoder ? Json(report.decoder) : Json()},
                 {"description", Json::object()},
                 {"warnings", report.warnings}};
    for (const TensorInfo& output : signature.outputs)
        json["outputs"].push_back(strided_json(output));
    for (const Setting& setting : report.settings)
        json["description"][setting.key] = {{"value", json_of(setting.value)},
                                            {"source", name_in(kSources, setting.source)},
                                            {"origin", setting.origin}};
    if (description && !report.decoder)
        json["why_no_decoder"] = description->why_no_head;
    if (!report.subgraphs.is_null())
        json["subgraphs"] = report.subgraphs;
    if (failure)
        json["error"] = failure->what();
    return json;
}

void print_tensors(const Signature& signature) {
    Table table({"Tensor", "Type", "Shape", "Scale", ">Zero", "Name"});
    const auto add = [&](const char* role, const TensorInfo& tensor) {
        const bool is_padded = !tensor.is_dynamic() &&
                               tensor.byte_size() != static_cast<size_t>(tensor.element_count()) *
                                                         size_of(tensor.type);
        const bool is_scaled = is_integer(tensor.type);
        table.add(role, name_of(tensor.type),
                  to_string(tensor.shape) + (is_padded ? " padded" : ""),
                  is_scaled ? decimal(tensor.quantization.scale) : "",
                  is_scaled ? concat(tensor.quantization.zero_point) : "", tensor.name);
    };
    add("input", signature.input);
    for (const TensorInfo& output : signature.outputs)
        add("output", output);
    table.print();
}

void print_subgraphs(const Json& subgraphs) {
    const auto shapes_in = [](const Json& subgraph, const char* key) {
        std::vector<std::string> shapes;
        for (const Json& tensor : subgraph.value(key, Json::array()))
            shapes.push_back(tensor["shape"].dump());
        return join(shapes, " ");
    };
    Table table({">Subgraph", "Device", "Inputs", "Outputs", "Name"});
    for (const Json& subgraph : subgraphs)
        table.add(subgraph["index"].get<int>(), subgraph["device"].get<std::string>(),
                  shapes_in(subgraph, "input_tensor"), shapes_in(subgraph, "output_tensor"),
                  subgraph["name"].get<std::string>());
    table.print();
}

void print_settings(const std::vector<Setting>& settings) {
    Table table({"Setting", "Source", "Value"});
    for (Setting setting : settings) {
        auto* names = std::get_if<std::vector<std::string>>(&setting.value);
        if (names && names->size() > kNamesShown + 1) {
            (*names)[kNamesShown] = concat("and ", names->size() - kNamesShown, " more");
            names->resize(kNamesShown + 1);
        }
        table.add(setting.key, concat(name_in(kSources, setting.source), ": ", setting.origin),
                  setting.text());
    }
    table.print();
}

std::string advice_on_decoding(const Description& model) {
    const char* decoder = decoder_for(model);
    if (!decoder)
        return "unknown. " + model.why_no_head;
    const bool is_open = !model.family && task_of(model) == Task::Embedding;
    return concat(decoder, is_open ? ", or npuclassdecode for a classifier" : "");
}

void print(const Report& report) {
    const auto& [plan, signature, description, failure] = report.found;
    Table facts({"", ""});
    const auto add_fact = [&](const char* name, const std::string& value) {
        if (!value.empty())
            facts.add(name, value);
    };
    add_fact("Model", plan.file.path);
    add_fact("Side file", plan.side_file);
    add_fact("Backend", plan.chosen.name);
    add_fact("Target", report.metadata("target", "CPU"));
    add_fact("Fingerprint", report.metadata("fingerprint", ""));
    add_fact("Kernel", report.metadata("kernel", ""));
    add_fact("Batch", signature.batch > 1 ? concat(signature.batch) : "");
    if (description)
        add_fact("Decoder", advice_on_decoding(*description));
    facts.print();

    print_raw("\n");
    print_tensors(signature);
    if (!report.subgraphs.is_null()) {
        print_raw("\n");
        print_subgraphs(report.subgraphs);
    }
    if (description) {
        print_raw("\n");
        print_settings(report.settings);
    }
    if (!report.warnings.empty())
        print_raw("\n");
    for (const std::string& warning : report.warnings)
        print_line("Warning: ", warning);
}

/// Copies a file to a name that is free.
void back_up(const std::string& path) {
    std::string copy = path + ".bak";
    for (int number = 2; file_exists(copy); ++number)
        copy = concat(path, ".bak", number);
    save_file(copy, MappedFile(path, "model description").bytes());
    note(concat("Kept the earlier file as ", copy, "."));
}

const xmodel::Op& find_op(const xmodel::Graph& graph, const std::string& name) {
    for (const bool by_tensor : {false, true}) {
        for (const xmodel::Op& op : graph.ops()) {
            if ((by_tensor ? op.tensor_name() : op.name) == name)
                return op;
        }
    }
    throw Error(Error::Kind::NotFound, "The model has no operator or tensor \"", name,
                "\". --graph lists the operators.");
}

class Inspect : public Command {
public:
    void declare(Options& options) override {
        options.json(json_);
        options.flag("write", "Save the description as MODEL.modelinfo", write_);
        options.flag("force", "Let --write replace a file, and keep that as .bak", force_);
        options.text("from", "MODEL", "Take labels and preprocessing from the original", original_);
        options.flag("list,l", "Only an xmodel's subgraphs", list_);
        options.text("op", "NAME", "Only one operator of an xmodel, in JSON", op_);
        options.flag("graph", "Only an xmodel's operators", graph_);
        options.flag("dot", "Only an xmodel's graph, for Graphviz", dot_);
        declare_model_options(options, settings_);
        declare_pixel_options(options, pixels_);
    }

    Exit run(const Operands& operands) override {
        reserve_stdout();
        settings_.model = operands[0];
        const bool choices[] = {list_, !op_.empty(), graph_, dot_, write_};
        const auto chosen = std::count(std::begin(choices), std::end(choices), true);
        if (chosen > 1)
            throw UsageError("Choose one of --write, --list, --op, --graph and --dot.");
        if (chosen == 1 && !write_)
            show_xmodel();
        else
            describe();
        return Exit::Success;
    }

private:
    void describe() const {
        const Report report(inspect(settings_, pixels_, original_));
        const Inspection& found = report.found;
        if (json_)
            print_json(json_of(report));
        else
            print(report);
        if (found.failure)
            throw Error(*found.failure);
        if (write_)
            write(found.plan, *found.description);
    }

    void write(const ModelPlan& plan, const Description& model) const {
        if (model.signature.takes_raw_pixels &&
            (pixels_.color_order || pixels_.mean || pixels_.scale))
            throw Error(Error::Kind::Settings, model.path,
                        " has its colour order and normalisation ",
                        "compiled in, so a .modelinfo cannot change them. Leave them unset.");
        const std::string path = plan.file.path + ".modelinfo";
        const std::string text = modelinfo_text(plan, model);
        if (file_exists(path) && !force_)
            throw Error(Error::Kind::Write, path, " exists. Add --force to replace it; its ",
                        "settings carry over, and a copy is kept.");
        if (file_exists(path))
            back_up(path);
        save_file(path, text);
        note(concat("Wrote ", path, "."));
    }

    void show_xmodel() const {
        if (extension_of(settings_.model) != ".xmodel")
            throw UsageError("--list, --op, --graph and --dot are for .xmodel files.");
        if (dot_ && json_)
            throw UsageError("Choose one of --dot and --json.");
        xmodel::with_graph(settings_.model, [&](const xmodel::Graph& graph) {
            if (graph.subgraphs().empty())
                note("The model is not compiled, so it has no subgraphs.");
            if (dot_)
                print_raw(graph_as_dot(graph));
            else if (!op_.empty())
                print_json(op_json(find_op(graph, op_)));
            else if (list_ && json_)
                print_json({{"subgraphs", subgraphs_json(graph)}});
            else if (list_)
                print_subgraphs(subgraphs_json(graph));
            else if (json_)
                print_json({{"ops", ops_json(graph)}});
            else
                print_graph(graph);
        });
    }

    static Json ops_json(const xmodel::Graph& graph) {
        Json ops = Json::array();
        for (const xmodel::Op* op : graph.sorted_ops())
            ops.push_back(op_json(*op));
        return ops;
    }

    bool json_ = false;
    bool write_ = false;
    bool force_ = false;
    bool list_ = false;
    bool graph_ = false;
    bool dot_ = false;
    std::string original_;
    std::string op_;
    StageSettings settings_;
    PixelHints pixels_;
};

const Listed<Inspect> kListed({"inspect", "MODEL", "Describe a model, with no accelerator", R"(
It shows the target, the tensors, each setting with its source, and likely
mistakes. A setting is given (by an option or the .modelinfo), read (from the
model, its shapes or its original) or assumed. For an xmodel, --list --json and
--op have the keys of xdputil xmodel -l and --op.

Examples:
  gst-npu inspect yolov8n.onnx
  gst-npu inspect yolov8n.xmodel --from yolov8n.onnx --write
  gst-npu inspect yolov8n.xmodel --dot | dot -Tsvg -o graph.svg
)"});

} // namespace

} // namespace npu::cli
