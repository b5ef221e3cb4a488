#include "diagnose/trials.h"

#include <algorithm>
#include <cmath>

#include "cli/progress.h"
#include "infer/runner.h"
#include "media/picture_reader.h"

namespace npu::cli {

namespace {

/// By how much of the best merit the right settings can trail on one picture, by chance.
constexpr double kChance = 0.4;
/// One steady object with a score of about 0.35.
constexpr double kLeastMerit = 0.1;

class Bench {
public:
    Bench(std::shared_ptr<RequestPool> pool, std::vector<Reading> readings, float score_threshold)
        : readings_(std::move(readings)), score_threshold_(score_threshold),
          runner_(std::make_shared<Stage>(Stage{readings_[0].model, std::move(pool), 1, ""})) {}

    /// Adds a trial for each input and reading.
    void run(const char* title, const std::vector<PixelSettings>& inputs,
             const std::vector<std::string>& pictures, std::vector<Attempt>& trials) {
        const size_t first = trials.size();
        for (const PixelSettings& pixels : inputs) {
            for (const Reading& reading : readings_)
                trials.push_back({reading, pixels});
        }

        ProgressBar progress(title, inputs.size() * pictures.size());
        for (const std::string& path : pictures) {
            const Frame frame = read_picture(path);
            Picture closer = frame.picture();
            closer.visible = closer_view(frame.image.size);
            auto trial = trials.begin() + first;
            for (const PixelSettings& pixels : inputs) {
                const auto in_whole = look(frame.picture(), pixels);
                const auto in_closer = look(closer, pixels);
                for (size_t index = 0; index < readings_.size(); ++index, ++trial)
                    trial->evidence.add(in_whole[index], in_closer[index], closer.visible);
                progress.advance();
            }
        }
    }

private:
    /// One run serves every reading.
    std::vector<Sighting> look(const Picture& picture, const PixelSettings& pixels) {
        const Outputs outputs = runner_.infer(picture, as_overrides(pixels));
        std::vector<Sighting> sightings;
        sightings.reserve(readings_.size());
        for (const Reading& reading : readings_)
            sightings.emplace_back(reading.model, outputs, score_threshold_);
        return sightings;
    }

    std::vector<Reading> readings_;
    float score_threshold_;
    Runner runner_;
};

/// Chance decides among the contenders, so their order is that of plausibility instead.
void rank(std::vector<Attempt>& trials, size_t pictures) {
    const auto worth = [](const Evidence& evidence) {
        return std::tuple(evidence.merit, evidence.problem.empty(), evidence.best_score);
    };
    std::stable_sort(trials.begin(), trials.end(), [&](const Attempt& a, const Attempt& b) {
        return worth(a.evidence) > worth(b.evidence);
    });

    const double least = trials[0].evidence.merit * (1 - kChance / std::sqrt(pictures));
    for (Attempt& trial : trials)
        trial.is_contender = trial.evidence.merit >= std::max(least, kLeastMerit);

    // Readings of one run share its luck, so among them the best is the right one.
    const auto oddness = [best = trials[0].reading.model](const Attempt& trial) {
        const Values unusual =
            values_unlike(values_of(trial.pixels), values_of(trial.reading.defaults));
        return std::tuple(trial.reading.model != best, !trial.is_present, unusual.size());
    };
    const auto rest =
        std::partition_point(trials.begin(), trials.end(), std::mem_fn(&Attempt::is_contender));
    std::stable_sort(trials.begin(), rest,
                     [&](const Attempt& a, const Attempt& b) { return oddness(a) < oddness(b); });
}

} // namespace

Values Attempt::values() const {
    Values values = values_of(*reading.model);
    const Values of_pixels = values_of(pixels);
    values.insert(values.end(), of_pixels.begin(), of_pixels.end());
    return values;
}

const Attempt* Diagnosis::present() const {
    const auto found = std::find_if(trials.begin(), trials.end(),
                                    [](const Attempt& trial) { return trial.is_present; });
    return found == trials.end() ? nullptr : &*found;
}

Diagnosis try_suspects(const ModelPlan& plan, const std::vector<std::string>& pictures,
                       float score_threshold) {
    auto model = plan.load();
    const Signature signature = model->signature();
    const auto pool = plan.make_pool(std::move(model));
    const Readings readings = readings_of(plan, signature, pool);
    Bench bench(pool, readings.all, score_threshold);
    const Reading& first = readings.all[0];

    Diagnosis diagnosis{{}, readings.why_no_present, pictures.size()};
    auto& trials = diagnosis.trials;
    bench.run("Trying colours and scales", value_suspects(first.model->pixels, first), pictures,
              trials);
    try {
        first.model->pixels_with({});
    } catch (const Error& error) {
        if (trials.empty())
            throw;
        diagnosis.why_no_present = error.what();
    }
    trials.at(0).is_present = diagnosis.why_no_present.empty();
    rank(trials, pictures.size());
    bench.run("Trying ways to resize", resize_suspects(trials[0].pixels, first), pictures, trials);
    rank(trials, pictures.size());
    return diagnosis;
}

} // namespace npu::cli
