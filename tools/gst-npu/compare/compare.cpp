// gst-npu compare finds where a converted model departs from its original.

#include <algorithm>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/model_options.h"
#include "cli/output_files.h"
#include "cli/progress.h"
#include "compare/html_report.h"
#include "compare/side.h"
#include "decoders/common/shared_keys.h"

namespace npu::cli {

namespace {

Json json_of(const Layer& layer, const Similarity::Spread& spread) {
    return {{"name", layer.name},
            {"shape", or_null(layer.shape)},
            {"type", layer.type},
            {"mean", json_number(spread.mean)},
            {"deviation", json_number(spread.deviation)}};
}

Json json_of(const JudgedLayer& layer) {
    const Similarity& similarity = layer.similarity;
    return {{"a", json_of(layer.a, similarity.of_a())},
            {"b", json_of(layer.b, similarity.of_b())},
            {"matched_by", layer.matched_by},
            {"reordered", layer.is_reordered},
            {"cosine", json_number(similarity.cosine())},
            {"least_cosine", json_number(layer.least_cosine)},
            {"max_error", json_number(similarity.max_error())},
            {"relative_distance", json_number(similarity.relative_distance())},
            {"gain", json_number(similarity.gain())},
            {"not_finite", similarity.not_finite()},
            {"verdict", name_of(layer.verdict)}};
}

void print_as_json(const Findings& findings) {
    const JudgedLayer* first = findings.in_order ? findings.first_drop() : nullptr;
    Json json = {{"version", 1},
                 {"a", findings.a},
                 {"b", findings.b},
                 {"runs", findings.runs},
                 {"threshold", json_number(findings.threshold)},
                 {"passed", findings.passed()},
                 {"first_loss", first ? Json(first->a.name) : Json()},
                 {"tensors", Json::array()},
                 {"only_in_a", findings.only_in_a},
                 {"only_in_b", findings.only_in_b}};
    for (const JudgedLayer& layer : findings.layers)
        json["tensors"].push_back(json_of(layer));
    if (const auto& results = findings.results; results && results->classified > 0)
        json["top_class"] = {{"pictures", results->classified}, {"same", results->same_class}};
    else if (results)
        json["objects"] = {{"a", results->in_a},
                           {"b", results->in_b},
                           {"both", results->shared},
                           {"mean_iou", json_number(results->mean_iou())},
                           {"max_score_difference", json_number(results->largest_score_gap)}};
    print_json(json);
}

void print_as_table(const Findings& findings) {
    const auto both = [](double a, double b) { return brief(a) + "/" + brief(b); };
    Table table(
        {"A", "B", ">Cosine", ">Max error", ">Distance", ">Mean A/B", ">Deviation A/B", ""});
    for (const JudgedLayer& layer : findings.layers) {
        const Similarity& similarity = layer.similarity;
        const std::string notes =
            concat(layer.verdict == Verdict::Good ? "" : name_of(layer.verdict), ",",
                   layer.hidden_fault(), ",", layer.is_reordered ? "reordered" : "");
        table.add(layer.a.name, layer.b.name == layer.a.name ? "=" : layer.b.name,
                  fixed(similarity.cosine(), 5), brief(similarity.max_error()),
                  fixed(similarity.relative_distance(), 3),
                  both(similarity.of_a().mean, similarity.of_b().mean),
                  both(similarity.of_a().deviation, similarity.of_b().deviation),
                  join(words(notes, ","), ", "));
    }
    table.print();
    print_raw("\n");
    for (const std::string& line : findings.conclusions())
        print_line(line);
}

void drop_inputs(Layers& layers) {
    const auto is_input = [](const Layer& layer) { return layer.role == TensorRole::Input; };
    layers.erase(std::remove_if(layers.begin(), layers.end(), is_input), layers.end());
}

class Compare : public Command {
public:
    void declare(Options& options) override {
        options.number("threshold", "The least cosine similarity", 0, 1, threshold_);
        options.flag("outputs-only", "Leave out inner layers, which is faster",
                     settings_.outputs_only);
        options.integer("frames", "Stop after this many frames", 1, G_MAXINT, most_frames_);
        options.text("graph", "FILE", "The NNIE mapper's .dot file, or the .onnx", graph_path_);
        options.text("html", "FILE", "Write a report with charts and pictures", html_path_);
        options.flag("force", kForceHelp, force_);
        options.json(json_);
        declare_options(options, object_options(), settings_.decoding);
        declare_model_options(options, settings_.model);
        options.text("backend-b", "NAME", "Another backend for B than for A", backend_b_);
        declare_pixel_options(options, settings_.pixels);
    }

    Exit run(const Operands& operands) override {
        reserve_stdout();
        findings_ = {operands[0], operands[1], threshold_};
        const int models = (Side::kind_of(findings_.a) == Side::Kind::Model) +
                           (Side::kind_of(findings_.b) == Side::Kind::Model);
        PictureReader reader({operands.begin() + 2, operands.end()});
        if (models > 0 && reader.files().empty())
            throw UsageError("A model needs an INPUT to run on.");
        if (models < 2 && reader.files().size() > 1)
            throw UsageError("A dump is of one picture, so give only that one as INPUT.");
        if (!html_path_.empty())
            check_report(reader.files());
        const LayerGraph graph = read_graph();
        open_sides(graph);

        LayerComparison comparison(!a_->in_order());
        if (reader.files().empty())
            compare_on(nullptr, comparison);
        const size_t most_runs = models < 2 ? 1 : most_frames_ > 0 ? most_frames_ : SIZE_MAX;
        for (ProgressBar progress("Comparing"); findings_.runs < most_runs;) {
            const auto frame = reader.next();
            if (!frame)
                break;
            compare_on(&*frame, comparison);
            progress.reach(reader.progress());
        }
        judge(findings_.layers, graph, threshold_);

        if (json_)
            print_as_json(findings_);
        else
            print_as_table(findings_);
        if (!html_path_.empty())
            save_file(html_path_, report_.render(findings_));
        return findings_.passed() ? Exit::Success : Exit::CheckFailed;
    }

private:
    void check_report(const std::vector<std::string>& pictures) const {
        OutputGuard guard(force_);
        guard.protect(pictures);
        guard.protect({graph_path_, settings_.model.labels});
        for (const std::string& side : {findings_.a, findings_.b}) {
            guard.protect_model(side);
            guard.protect({graph_file_of(side)});
        }
        guard.check(html_path_);
    }

    LayerGraph read_graph() const {
        for (const std::string& path :
             {graph_path_, graph_file_of(findings_.a), graph_file_of(findings_.b)}) {
            if (!path.empty())
                return read_layer_graph(path);
        }
        return {};
    }

    void open_sides(const LayerGraph& graph) {
        Side::Settings for_b = settings_;
        if (!backend_b_.empty())
            for_b.model.backend = backend_b_;
        a_ = Side::open(findings_.a, settings_, graph);
        b_ = Side::open(findings_.b, for_b, graph);
        findings_.in_order = a_->in_order() || b_->in_order();
    }

    void compare_on(const Frame* frame, LayerComparison& comparison) {
        Side::Run a = a_->run(frame);
        Side::Run b = b_->run(frame);
        if (a_->takes_raw_pixels() != b_->takes_raw_pixels()) {
            drop_inputs(a.layers);
            drop_inputs(b.layers);
        }
        comparison.add(a.layers, b.layers, findings_);
        if (!a.results || !b.results)
            return;
        if (a.results->segmentations.empty()) {
            Agreement sum = findings_.results.value_or(Agreement());
            sum += Agreement::between(*a.results, *b.results);
            findings_.results = sum;
        }
        if (frame && !html_path_.empty())
            report_.offer(*frame, *a.results, *b.results);
    }

    float threshold_ = 0.99F;
    int most_frames_ = 0;
    std::string graph_path_;
    std::string html_path_;
    std::string backend_b_;
    bool force_ = false;
    bool json_ = false;
    Side::Settings settings_;

    std::unique_ptr<Side> a_;
    std::unique_ptr<Side> b_;
    Findings findings_;
    HtmlReport report_;
};

const Listed<Compare> kListed({"compare", "A B [INPUT...]",
                               "Find the layer where a model loses accuracy", R"(
A is the reference. Each of A and B is a model, a folder from gst-npu dump, a
folder of NNIE's .hex or Caffe's .float dumps, or one .hex, .float or .npy file.
Models run on the INPUT pictures, videos and folders.

Tensors are matched across names, NCHW and NHWC, and quantisation. One that is
below the threshold is a "dip" if the layers after it are unharmed, and else a
"drop". The exit status is 1 after a drop, or if fewer than half of the decoded
objects agree.

Examples:
  gst-npu compare float.onnx int8.cvimodel photos/ --html report.html
  gst-npu compare pc-dump/ board-dump/
  gst-npu compare caffe-dump/ mapper_quant/ --graph cnn_net_tree.dot
)"});

} // namespace

} // namespace npu::cli
