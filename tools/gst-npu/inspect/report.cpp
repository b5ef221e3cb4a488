#include "inspect/report.h"

#include "inspect/settings.h"
#include "inspect/tensor_json.h"
#include "inspect/xmodel_json.h"
#include "model/notes.h"

namespace npu::cli {

namespace {

constexpr size_t kNamesShown = 3;

std::vector<std::string> likely_mistakes(const Description& model, const Settings& options) {
    std::vector<std::string> all = model.warnings;
    Notes notes(model, {});
    try {
        model.pixels_with(PixelHints::in(options));
    } catch (const Error& error) {
        all.emplace_back(error.what());
    }
    for (const auto* more : {&notes.remarks, &notes.warnings})
        all.insert(all.end(), more->begin(), more->end());
    return all;
}

struct Report {
    explicit Report(const Inspection& inspection) : found(inspection) {
        if (found.plan.chosen.name == "vart")
            xmodel::with_graph(found.plan.file.path, [&](const xmodel::Graph& graph) {
                subgraphs = subgraphs_json(graph);
            });
        if (!found.description) {
            warnings = found.plan.stated().warnings;
            return;
        }
        settings = input_settings(*found.description);
        for (Setting& setting : output_settings(*found.description))
            settings.push_back(std::move(setting));
        warnings = likely_mistakes(*found.description, found.plan.in_settings.settings);
        decoder = element_for(*found.description);
    }

    std::string metadata(const char* key, const char* otherwise) const {
        // The metadata of a model for the CPU is its author's, and may use any key.
        const std::string& backend = found.plan.chosen.name;
        const auto& all = found.signature.metadata;
        const bool is_ours = backend != "onnxruntime" && backend != "opencv";
        return is_ours && all.count(key) > 0 ? all.at(key) : otherwise;
    }

    const Inspection& found;
    std::vector<Setting> settings;
    std::vector<std::string> warnings;
    const char* decoder = nullptr;
    Json subgraphs;
};

Json strided_json(const TensorInfo& tensor) {
    Json json = tensor_json(tensor);
    json["strides"] = tensor.is_dynamic() ? Json() : Json(tensor.strides);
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

std::string text_of(const Setting& setting, const Description& model) {
    if (setting.key == kMean.name || setting.key == kScale.name)
        return channels_text(parse_channels(setting.text, setting.key));
    if (setting.key != kNames)
        return setting.text;
    std::vector<std::string> names = model.labels->names;
    if (names.size() > kNamesShown + 1) {
        names[kNamesShown] = concat("and ", names.size() - kNamesShown, " more");
        names.resize(kNamesShown + 1);
    }
    return join(names, ", ");
}

void print_settings(const std::vector<Setting>& settings, const Description& model) {
    Table table({"Setting", "Source", "Value"});
    for (const Setting& setting : settings)
        table.add(setting.key, concat(kind_of(setting.source), ": ", origin_of(setting)),
                  text_of(setting, model));
    table.print();
}

std::string advice_on_decoding(const Description& model) {
    const char* decoder = element_for(model);
    if (!decoder)
        return "unknown. " + model.why_no_decoder;
    const bool is_open =
        !model.settings.find(kFamily.name) && model.decoder.factory == &embedding_decoder();
    return concat(decoder, is_open ? ", or npuclassdecode for a classifier" : "");
}

} // namespace

Json report_json(const Inspection& found) {
    const Report report(found);
    const auto& [plan, signature, description, failure] = found;
    Json json = {{"model", plan.file.path},
                 {"backend", plan.chosen.name},
                 {"target", report.metadata("target", "CPU")},
                 {"modelinfo", or_null(plan.side_file)},
                 {"vendor_files", plan.vendor_files},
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
        json["description"][setting.key] = {{"value", value_json(setting, *description)},
                                            {"source", kind_of(setting.source)},
                                            {"origin", origin_of(setting)}};
    if (description && !report.decoder)
        json["why_no_decoder"] = description->why_no_decoder;
    if (!report.subgraphs.is_null())
        json["subgraphs"] = report.subgraphs;
    if (failure)
        json["error"] = failure->what();
    return json;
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

void print_report(const Inspection& found) {
    const Report report(found);
    const auto& [plan, signature, description, failure] = found;
    Table facts({"", ""});
    const auto add_fact = [&](const char* name, const std::string& value) {
        if (!value.empty())
            facts.add(name, value);
    };
    add_fact("Model", plan.file.path);
    add_fact("Side file", plan.side_file);
    add_fact("Vendor's files", join(plan.vendor_files, ", "));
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
        print_settings(report.settings, *description);
    }
    if (!report.warnings.empty())
        print_raw("\n");
    for (const std::string& warning : report.warnings)
        print_line("Warning: ", warning);
}

} // namespace npu::cli
