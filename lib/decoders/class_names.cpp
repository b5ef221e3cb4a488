#include "decoders/class_names.h"

#include <algorithm>

#include "decoders/common/shared_keys.h"

namespace npu {

namespace {

std::vector<int> classes_called(std::string_view word, const Key& key, const Description& model) {
    std::vector<int> ids;
    for (size_t id = 0; model.labels && id < model.labels->names.size(); ++id) {
        if (same_name(word, model.labels->names[id]))
            ids.push_back(id);
    }
    const int count = model.fit.class_count;
    if (const auto id = to_int(word); ids.empty() && id && *id >= 0 && (count == 0 || *id < count))
        ids.push_back(*id);
    if (ids.empty())
        throw Error(Error::Kind::Settings, key.name, " has \"", word,
                    "\", which is not a class of ", model.path, ". Give labels such as \"",
                    model.label_of(0), "\" or numbers from 0, between commas.");
    return ids;
}

} // namespace

std::vector<int> parse_classes(const std::string& text, const Description& model) {
    std::vector<int> ids;
    for (const auto word : words(text, ",;")) {
        const auto called = classes_called(unquote(word), kClasses, model);
        ids.insert(ids.end(), called.begin(), called.end());
    }
    std::sort(ids.begin(), ids.end());
    return ids;
}

ClassThresholds::ClassThresholds(const std::string& text, float usual, const Description& model)
    : usual_(usual) {
    for (const std::string_view entry : words(text, ",;")) {
        const size_t sign = entry.find_last_of("=:");
        const std::vector<float> score =
            sign == entry.npos ? std::vector<float>()
                               : parse_numbers(entry.substr(sign + 1), kClassThresholds.name);
        if (score.size() != 1 || score[0] < 0 || score[0] > 1)
            throw Error(Error::Kind::Settings, kClassThresholds.name, " has \"", entry,
                        "\". Give each class a score from 0 to 1, with a full stop for decimals, ",
                        "as in \"", model.label_of(0), "=0.5\".");
        const std::string_view name = unquote(trim(entry.substr(0, sign)));
        for (const int id : classes_called(name, kClassThresholds, model)) {
            if (!named_.emplace(id, score[0]).second)
                throw Error(Error::Kind::Settings, kClassThresholds.name, " names \"",
                            model.label_of(id), "\" twice. Remove one.");
        }
    }
}

float ClassThresholds::lowest() const {
    float lowest = usual_;
    for (const auto& [id, threshold] : named_)
        lowest = std::min(lowest, threshold);
    return lowest;
}

void ClassThresholds::apply(Results& results, size_t most) const {
    const auto is_weak = [&](const Object& object) {
        const auto own = named_.find(object.class_id);
        return object.score < (own == named_.end() ? usual_ : own->second);
    };
    std::vector<Object>& objects = results.objects;
    objects.erase(std::remove_if(objects.begin(), objects.end(), is_weak), objects.end());
    if (objects.size() <= most)
        return;
    if (results.stages.empty())
        results.stages.emplace_back();
    results.stages[0].dropped += objects.size() - most;
    objects.resize(most);
}

} // namespace npu
