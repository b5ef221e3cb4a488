#include "compare/verdict.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "npu/concat.h"

namespace npu::cli {

namespace {

/// The nearest wrong fix point is a factor of 2, and rounding changes a norm by a few percent.
constexpr double kLargestGain = 1.4;
/// Logits of -11 ± 1 keep a cosine of 0.99 even when they are shuffled.
constexpr double kLeastCorrelation = 0.7;
/// Below this share of its mean, int8 cannot keep a tensor's deviation.
constexpr double kFlat = 0.02;
/// Below this the cosine says it all.
constexpr double kSimilar = 0.9;
/// One is too few, because it may be a sibling branch.
constexpr size_t kFollowersWithoutGraph = 2;

using Links = std::vector<std::vector<size_t>>;

/// For each layer, the nearest compared layers that its values reach.
Links followers_of(const std::vector<JudgedLayer>& layers, const LayerGraph& graph) {
    std::vector<std::optional<size_t>> places;
    std::map<size_t, size_t> layer_at;
    for (const JudgedLayer& layer : layers) {
        const auto place = graph.find(layer.a.name);
        places.push_back(place ? place : graph.find(layer.b.name));
        if (places.back())
            layer_at.emplace(*places.back(), places.size() - 1);
    }

    Links followers(layers.size());
    for (size_t index = 0; index < layers.size(); ++index) {
        if (!places[index]) {
            const size_t end = std::min(layers.size(), index + 1 + kFollowersWithoutGraph);
            for (size_t next = index + 1; next < end; ++next)
                followers[index].push_back(next);
            continue;
        }
        std::vector<bool> seen(graph.nodes.size());
        for (std::vector<size_t> open = graph.nodes[*places[index]].users; !open.empty();) {
            const size_t place = open.back();
            open.pop_back();
            if (seen[place])
                continue;
            seen[place] = true;
            const auto& users = graph.nodes[place].users;
            if (const auto found = layer_at.find(place); found != layer_at.end())
                followers[index].push_back(found->second);
            else
                open.insert(open.end(), users.begin(), users.end());
        }
    }
    return followers;
}

} // namespace

std::string JudgedLayer::hidden_fault() const {
    if (similarity.not_finite() > 0)
        return concat(similarity.not_finite(), " values not finite");
    if (similarity.cosine() < kSimilar)
        return "";
    const double gain = similarity.gain();
    if (gain > kLargestGain || gain < 1 / kLargestGain)
        return concat("scaled by ", std::setprecision(3), gain);
    const Similarity::Spread spread = similarity.of_a();
    if (similarity.correlation() < kLeastCorrelation &&
        spread.deviation > kFlat * std::abs(spread.mean))
        return concat("correlation ", std::setprecision(2), similarity.correlation());
    return "";
}

void judge(std::vector<JudgedLayer>& layers, const LayerGraph& graph, double threshold) {
    const auto loss = [&](size_t index) {
        return layers[index].hidden_fault().empty() ? 1 - layers[index].similarity.cosine() : 2;
    };
    const Links followers = followers_of(layers, graph);
    const double allowed = 1 - threshold;

    double loss_before = 0;
    for (size_t index = 0; index < layers.size(); ++index) {
        JudgedLayer& layer = layers[index];
        if (loss(index) <= allowed) {
            loss_before = loss(index);
            continue;
        }
        // Where a network already hovers at the threshold, coming back to that is a recovery.
        const double recovered = std::max(allowed, std::min(2 * loss_before, loss(index) / 10));
        const auto& next = followers[index];
        const bool is_isolated =
            layer.a.role != TensorRole::Output && !next.empty() &&
            std::all_of(next.begin(), next.end(), [&](size_t n) { return loss(n) <= recovered; });
        layer.verdict = is_isolated ? Verdict::Dip : Verdict::Drop;
    }
}

const char* name_of(Verdict verdict) {
    return verdict == Verdict::Good ? "good" : verdict == Verdict::Dip ? "dip" : "drop";
}

} // namespace npu::cli
