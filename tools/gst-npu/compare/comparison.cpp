#include "compare/comparison.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <set>

#include "base/text.h"
#include "cli/output.h"

namespace npu::cli {

namespace {

constexpr size_t kChartSamples = 400;
constexpr double kLeastAgreement = 0.5;

std::vector<std::pair<float, float>> samples_of(const Values& a, const Values& b) {
    // The golden ratio spreads them over all channels and places, whatever the shape.
    constexpr double kStep = 0.6180339887498949;
    std::vector<std::pair<float, float>> samples;
    for (size_t sample = 0; sample < std::min(a.size(), kChartSamples); ++sample) {
        const size_t at =
            a.size() <= kChartSamples ? sample : std::fmod(sample * kStep, 1) * a.size();
        if (std::isfinite(a[at] + b[at]))
            samples.emplace_back(a[at], b[at]);
    }
    return samples;
}

std::vector<std::string> names_left(const Layers& layers, const std::vector<Match>& matches,
                                    size_t Match::*side) {
    std::set<size_t> matched;
    for (const Match& match : matches)
        matched.insert(match.*side);
    std::vector<std::string> names;
    for (size_t index = 0; index < layers.size(); ++index) {
        if (!matched.count(index))
            names.push_back(layers[index].name);
    }
    return names;
}

Layer without_values(Layer layer) {
    layer.load = nullptr;
    return layer;
}

/// Equal inputs say nothing about two models.
bool reaches_past_inputs(const std::vector<JudgedLayer>& layers) {
    return std::any_of(layers.begin(), layers.end(),
                       [](const JudgedLayer& layer) { return layer.a.role != TensorRole::Input; });
}

std::string about_layers(const Findings& findings) {
    const auto& layers = findings.layers;
    const auto count = [&](auto&& test) {
        return std::count_if(layers.begin(), layers.end(), test);
    };
    const JudgedLayer* first = findings.first_drop();
    if (layers.empty())
        return "No tensor of A has a counterpart in B.";
    if (!first && !reaches_past_inputs(layers))
        return "No tensor of A but the input has a counterpart in B.";
    if (!first)
        return concat("No accuracy is lost: ",
                      count([](auto& layer) { return layer.verdict == Verdict::Good; }), " of ",
                      layers.size(), " tensors reach a cosine of ", findings.threshold, ".");

    const auto drops = count([](auto& layer) { return layer.verdict == Verdict::Drop; });
    if (!findings.in_order)
        return concat(drops, " of ", layers.size(), " tensors fall short. To learn which is the ",
                      "first, give the mapper's .dot file with --graph.");
    const std::string fault = first->hidden_fault();
    std::string text = concat("Accuracy is first lost at ", first->a.name, " (cosine ",
                              fixed(first->similarity.cosine(), 4), fault.empty() ? "" : ", ",
                              fault, "). ", drops, " of ", layers.size(), " tensors fall short.");
    if (first->a.role == TensorRole::Input)
        text +=
            " That is the input. Check that both had the same picture, color-order, mean, scale "
            "and resize.";
    else if (!findings.only_in_a.empty())
        text += " The loss may begin in an earlier one that has no counterpart.";
    const auto is_output = [](auto& layer) { return layer.a.role == TensorRole::Output; };
    if (count(is_output) > 0 &&
        count([&](auto& layer) { return is_output(layer) && layer.verdict != Verdict::Good; }) == 0)
        text += " The outputs still reach the threshold.";
    return text;
}

} // namespace

std::string brief(double value) {
    return concat(std::setprecision(3), value);
}

const JudgedLayer* Findings::first_drop() const {
    const auto found = std::find_if(layers.begin(), layers.end(), [](const JudgedLayer& layer) {
        return layer.verdict == Verdict::Drop;
    });
    return found == layers.end() ? nullptr : &*found;
}

bool Findings::passed() const {
    const bool has_results = results && results->in_a + results->in_b + results->classified > 0;
    return (reaches_past_inputs(layers) || has_results) && !first_drop() &&
           (!results || results->share() >= kLeastAgreement);
}

std::vector<std::string> Findings::conclusions() const {
    std::vector<std::string> lines{about_layers(*this)};
    std::vector<std::string> dips;
    for (const JudgedLayer& layer : layers) {
        if (layer.verdict == Verdict::Dip)
            dips.push_back(layer.a.name);
    }
    if (!dips.empty())
        lines.push_back(
            concat("Isolated dips, which the next layers do not share: ", join(dips, ", "), "."));
    if (!only_in_a.empty() || !only_in_b.empty())
        lines.push_back(concat("Tensors without a counterpart: ", only_in_a.size(), " in A, ",
                               only_in_b.size(), " in B."));
    if (results && results->classified > 0) {
        lines.push_back(concat("The top class is the same on ", results->same_class, " of ",
                               results->classified, " pictures."));
    } else if (results) {
        lines.push_back(concat("Objects: ", results->in_a, " in A, ", results->in_b, " in B, ",
                               results->shared, " in both."));
        if (results->shared > 0)
            lines.back() +=
                concat(" Their mean IoU is ", fixed(results->mean_iou(), 3),
                       ", and scores differ by up to ", fixed(results->largest_score_gap, 3), ".");
    }
    if (results && results->share() < kLeastAgreement && !first_drop())
        lines.emplace_back("Fewer than half of the results agree. Check that both have the same "
                           "description, with gst-npu inspect.");
    return lines;
}

void LayerComparison::start(const Layers& a, const Layers& b, Findings& findings) {
    matches_ = match_layers(a, b);
    if (order_of_b_)
        std::sort(matches_.begin(), matches_.end(),
                  [](const Match& x, const Match& y) { return x.b < y.b; });
    for (const Match& match : matches_)
        findings.layers.push_back({without_values(a[match.a]), without_values(b[match.b]), match.by,
                                   match.is_reordered()});
    findings.only_in_a = names_left(a, matches_, &Match::a);
    findings.only_in_b = names_left(b, matches_, &Match::b);
}

void LayerComparison::add(const Layers& a, const Layers& b, Findings& findings) {
    if (findings.runs++ == 0)
        start(a, b, findings);
    for (size_t index = 0; index < matches_.size(); ++index) {
        const Match& match = matches_[index];
        JudgedLayer& layer = findings.layers[index];
        // A list of objects has another length on each picture.
        const auto is_unchanged = [](const Layers& now, size_t at, const Layer& first) {
            return at < now.size() && now[at].name == first.name && now[at].shape == first.shape;
        };
        if (!is_unchanged(a, match.a, layer.a) || !is_unchanged(b, match.b, layer.b))
            continue;
        const Values in_a = transposed(a[match.a].load(), match.a_rows);
        const Values in_b = transposed(b[match.b].load(), match.b_rows);
        if (in_a.size() != in_b.size())
            continue;

        Similarity on_this_run;
        on_this_run.add(in_a, in_b);
        layer.similarity += on_this_run;
        if (findings.runs == 1 || on_this_run.cosine() < layer.least_cosine) {
            layer.least_cosine = on_this_run.cosine();
            layer.samples = samples_of(in_a, in_b);
        }
    }
}

} // namespace npu::cli
