#include "compare/matching.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "compare/similarity.h"

namespace npu::cli {

namespace {

constexpr size_t kProbeSize = 2048;
/// A prime above any tensor's size, so that a probe's steps visit no element twice.
constexpr uint64_t kProbeStep = 2654435761;

/// Correlations at which two layers are taken to be related, and to be the same.
constexpr double kRelated = 0.8;
constexpr double kSame = 0.98;

/// Enough of a layer to recognise it, so that trying every pair reads no tensor again.
struct Probe {
    /// The layer as it is, or with its first axis last, or its last axis first.
    struct View {
        size_t rows;
        Dims sizes; ///< Without the axes of size 1.
        Values samples{};
    };

    explicit Probe(const Layer& layer) : name(plain_name(layer.name)), role(layer.role) {
        const Values values = layer.load();
        count = values.size();
        Dims sizes = layer.shape;
        sizes.erase(std::remove(sizes.begin(), sizes.end(), 1), sizes.end());
        views.push_back({1, sizes});
        if (sizes.size() > 1 && count > 0) {
            views.push_back({static_cast<size_t>(sizes.front()), sizes});
            Dims& first_last = views.back().sizes;
            std::rotate(first_last.begin(), first_last.begin() + 1, first_last.end());
            views.push_back({static_cast<size_t>(count / sizes.back()), sizes});
            Dims& last_first = views.back().sizes;
            std::rotate(last_first.begin(), last_first.end() - 1, last_first.end());
        }
        for (View& view : views) {
            for (uint64_t sample = 0; sample < std::min(count, kProbeSize); ++sample) {
                const size_t at = sample * kProbeStep % count;
                view.samples.push_back(
                    values[at % view.rows * (count / view.rows) + at / view.rows]);
            }
        }
    }

    std::string name;
    TensorRole role;
    size_t count = 0;
    std::vector<View> views;
};

struct Candidate {
    Match match;
    double likeness = -2;
    bool same_shape = false; ///< Or one of the shapes is unknown.
};

/// Finds the order of elements in which two layers of one size agree best.
Candidate align(const Probe& a, const Probe& b) {
    Candidate best;
    const auto consider = [&](const Probe::View& in_a, const Probe::View& in_b) {
        const bool fits = in_a.sizes == in_b.sizes || in_a.sizes.empty() || in_b.sizes.empty();
        // A flattened layer may be in either order, too.
        const bool is_flat = in_a.sizes.size() == 1 || in_b.sizes.size() == 1;
        if (!fits && !is_flat && in_a.rows * in_b.rows > 1)
            return;
        Similarity similarity;
        similarity.add(in_a.samples, in_b.samples);
        // Other shapes are the same tensor only if its values say so.
        const double likeness = similarity.correlation();
        if (likeness > best.likeness || (fits && !best.same_shape && best.likeness < kRelated))
            best = {{0, 0, in_a.rows, in_b.rows}, likeness, fits};
    };
    for (const Probe::View& view : b.views)
        consider(a.views[0], view);
    for (size_t view = 1; b.views.size() == 1 && view < a.views.size(); ++view)
        consider(a.views[view], b.views[0]);
    return best;
}

/// TPU-MLIR appends the operator's type to each name.
bool are_namesakes(const std::string& a, const std::string& b) {
    const auto extends = [](const std::string& longer, const std::string& name) {
        return longer.rfind('_') == name.size() && starts_with(longer, name);
    };
    return a == b || extends(a, b) || extends(b, a);
}

class Matcher {
public:
    Matcher(const Layers& a, const Layers& b)
        : a_(a.begin(), a.end()), b_(b.begin(), b.end()), a_taken_(a.size()), best_of_b_(b.size()) {
        for (size_t in_a = 0; in_a < a_.size(); ++in_a) {
            for (size_t in_b = 0; in_b < b_.size(); ++in_b) {
                if (a_[in_a].count != b_[in_b].count)
                    continue;
                Candidate candidate = align(a_[in_a], b_[in_b]);
                candidate.match.a = in_a;
                candidate.match.b = in_b;
                best_of_b_[in_b] = std::max(best_of_b_[in_b], candidate.likeness);
                candidates_.push_back(candidate);
            }
        }
        std::stable_sort(candidates_.begin(), candidates_.end(),
                         [](const auto& x, const auto& y) { return x.likeness > y.likeness; });
    }

    std::vector<Match> run() {
        // A compiler that fuses layers may give the result the name of the first.
        const auto is_misnamed = [&](const Candidate& c) {
            return c.likeness < kSame && best_of_b_[c.match.b] >= kSame;
        };
        // A spare copy of a matched layer must not go to one that merely resembles it.
        const auto has_better = [&](const Candidate& c) {
            const double best = best_of_b_[c.match.b];
            return best >= kRelated && 1 - c.likeness > 2 * (1 - best) + 1e-3;
        };
        const auto a_of = [&](const Candidate& c) -> const Probe& { return a_[c.match.a]; };
        const auto b_of = [&](const Candidate& c) -> const Probe& { return b_[c.match.b]; };
        const auto are_ends = [&](const Candidate& c) {
            return a_of(c).role == b_of(c).role && a_of(c).role != TensorRole::Layer;
        };
        const auto same_name = [&](const Candidate& c) { return a_of(c).name == b_of(c).name; };

        take("name", [&](auto& c) { return are_ends(c) && same_name(c) && !is_misnamed(c); });
        take("name", [&](auto& c) {
            return are_ends(c) && are_namesakes(a_of(c).name, b_of(c).name) && !is_misnamed(c);
        });
        take("values", [&](auto& c) { return are_ends(c) && c.likeness >= kRelated; });
        take("name", [&](auto& c) { return same_name(c) && !is_misnamed(c); });
        take("name", [&](auto& c) {
            return c.same_shape && are_namesakes(a_of(c).name, b_of(c).name) && !has_better(c);
        });
        take("values", [&](auto& c) { return c.likeness >= kRelated && !has_better(c); });
        take("name", same_name);
        take("place", [&](auto& c) { return c.same_shape && are_ends(c); });
        take("place", [&](auto& c) {
            return c.same_shape && a_of(c).role == b_of(c).role && !has_better(c) &&
                   keeps_order(c.match);
        });

        std::vector<Match> matches;
        matches.reserve(by_b_.size());
        for (const auto& entry : by_b_)
            matches.push_back(entry.second);
        std::sort(matches.begin(), matches.end(),
                  [](const Match& x, const Match& y) { return x.a < y.a; });
        return matches;
    }

private:
    /// Takes the free pairs that a rule accepts, the most alike first.
    void take(const char* by, const std::function<bool(const Candidate&)>& accepts) {
        for (const Candidate& candidate : candidates_) {
            Match match = candidate.match;
            if (a_taken_[match.a] || by_b_.count(match.b) || !accepts(candidate))
                continue;
            match.by = by;
            a_taken_[match.a] = true;
            by_b_[match.b] = match;
        }
    }

    /// Whether it lies between its matched neighbours on both sides.
    bool keeps_order(const Match& match) const {
        const auto after = by_b_.upper_bound(match.b);
        return (after == by_b_.end() || match.a < after->second.a) &&
               (after == by_b_.begin() || std::prev(after)->second.a < match.a);
    }

    std::vector<Probe> a_;
    std::vector<Probe> b_;
    std::vector<bool> a_taken_;
    std::vector<double> best_of_b_;
    std::vector<Candidate> candidates_;
    std::map<size_t, Match> by_b_;
};

} // namespace

std::vector<Match> match_layers(const Layers& a, const Layers& b) {
    return Matcher(a, b).run();
}

} // namespace npu::cli
