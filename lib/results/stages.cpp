#include "results/stages.h"

#include <algorithm>
#include <utility>

#include "base/parse.h"

namespace npu {

namespace {

bool may_find(const StageReport& stage, const std::string& name) {
    const auto& labels = stage.object_labels;
    // A classifier's objects are its rectangles, which have any names.
    if (!labels)
        return !stage.refines;
    const size_t number = to_int(name).value_or(-1);
    return labels->empty() || (number < labels->size() && !(*labels)[number].empty()) ||
           std::any_of(labels->begin(), labels->end(),
                       [&](const std::string& label) { return same_name(label, name); });
}

} // namespace

void sign(Results& found, const std::string& stage) {
    const auto sign_each = [&](auto& items) {
        for (auto& item : items)
            item.stage = stage;
    };
    sign_each(found.objects);
    sign_each(found.classes);
    sign_each(found.embeddings);
    sign_each(found.segmentations);
    sign_each(found.attributes);
    for (Object& object : found.objects)
        sign_each(object.attributes);
}

void name_apart(Results& found, const std::vector<StageReport>& earlier) {
    if (found.stages.empty())
        return;
    std::string& name = found.stages[0].name;
    const std::string given = name;
    const auto has_the_name = [&](const StageReport& stage) { return stage.name == name; };
    for (int number = 2; std::any_of(earlier.begin(), earlier.end(), has_the_name); ++number)
        name = concat(given, '-', number);
    if (name != given)
        sign(found, name);
}

bool has_model_run(const Results& results) {
    return results.stages.empty() ||
           std::any_of(results.stages.begin(), results.stages.end(), [](const StageReport& stage) {
               return stage.inferred && !stage.rested && !stage.refines;
           });
}

void expect_classes(const std::vector<std::string>& classes, const std::vector<StageReport>& stages,
                    std::string_view origin) {
    for (const std::string& name : classes) {
        const auto finds_it = [&](const StageReport& stage) { return may_find(stage, name); };
        if (!stages.empty() && std::none_of(stages.begin(), stages.end(), finds_it))
            throw Error(
                Error::Kind::Settings, origin, " has \"", name,
                "\", which no model before this element gives. Give its labels or class ",
                "numbers between commas, and do not leave them out of its decoder's classes.");
    }
}

void ClassWatch::add(const std::vector<std::string>& classes, const std::string& origin) {
    for (const std::string& name : classes)
        wanted_.push_back({name, origin});
}

std::vector<std::string> ClassWatch::notice(const std::vector<StageReport>& stages) {
    const auto is_known = [](const StageReport& stage, const auto& labels) {
        return stage.object_labels == labels;
    };
    if (stages.empty() ||
        std::equal(stages.begin(), stages.end(), labels_.begin(), labels_.end(), is_known))
        return {};
    labels_.clear();
    for (const StageReport& stage : stages)
        labels_.push_back(stage.object_labels);

    std::vector<std::string> warnings;
    for (Wanted& wanted : wanted_) {
        const bool is_found = std::any_of(stages.begin(), stages.end(), [&](const auto& stage) {
            return (watched_ == Stages::All || !stage.refines) && may_find(stage, wanted.name);
        });
        if (std::exchange(wanted.is_found, is_found) && !is_found)
            warnings.push_back(concat(wanted.origin, " has \"", wanted.name,
                                      "\", which no model before this element gives any more. ",
                                      "Check the model's labels, and its decoder's classes."));
    }
    return warnings;
}

} // namespace npu
