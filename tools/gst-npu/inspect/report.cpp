#include "inspect/report.h"

#include "decoders/any_decoder.h"
#include "inspect/mistakes.h"
#include "inspect/settings.h"
#include "inspect/tensor_json.h"
#include "inspect/xmodel_json.h"

namespace npu::cli {

namespace {

constexpr size_t kNamesShown = 3;

struct Report {
    explicit Report(const Inspection& inspection) : found(inspection) {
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

    const Inspection& found;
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

} // namespace

Json report_json(const Inspection& found) {
    const Report report(found);
    const auto& [plan, signature, description, failure] = found;
    Json json = {{"model", plan.file.path},
                 {"backend", plan.chosen.name},
                 {"target", report.metadata("target", "CPU")},
                 {"modelinfo", or_null(plan.side_file)},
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

} // namespace npu::cli
