// gst-npu inspect tells what a model is and how it would be used, with no accelerator present.

#include <algorithm>

#include "base/file.h"
#include "cli/command.h"
#include "cli/json.h"
#include "cli/model_options.h"
#include "cli/output_files.h"
#include "inspect/modelinfo_text.h"
#include "inspect/report.h"
#include "inspect/xmodel_graph.h"
#include "inspect/xmodel_json.h"

namespace npu::cli {

namespace {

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
        const Inspection found = inspect(settings_, pixels_, original_);
        if (json_)
            print_json(report_json(found));
        else
            print_report(found);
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
