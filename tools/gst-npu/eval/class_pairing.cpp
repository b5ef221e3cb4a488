#include "eval/class_pairing.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/name_key.h"

namespace npu::cli {

namespace {

constexpr size_t kNamesQuoted = 5;

using Categories = std::vector<std::optional<int>>;

Categories in_order(size_t count) {
    Categories categories;
    for (size_t index = 0; index < count; ++index)
        categories.emplace_back(index);
    return categories;
}

std::set<int> categories_in_use(const Dataset& dataset) {
    std::set<int> used;
    for (const Dataset::Sample& sample : dataset.samples) {
        for (const Truth& truth : sample.truths)
            used.insert(truth.category);
    }
    return used;
}

Categories by_name(const Description& model, const Dataset& dataset, const std::set<int>& used) {
    // Roboflow adds an unused parent category, which may have the name of a real one.
    std::map<std::string, int> named;
    for (size_t index = 0; index < dataset.categories.size(); ++index) {
        const auto [entry, is_new] = named.emplace(name_key(dataset.categories[index].name), index);
        if (!is_new && !used.count(entry->second))
            entry->second = index;
    }
    Categories categories;
    for (size_t id = 0; model.labels && id < model.labels->names.size(); ++id) {
        const auto found = named.find(name_key(model.labels->names[id]));
        categories.push_back(found == named.end() ? std::nullopt : std::optional(found->second));
    }
    return categories;
}

ClassPairing pair_all(const Description& model, const Dataset& dataset, const std::set<int>& used) {
    const size_t wanted = dataset.categories.size();
    size_t count = model.labels ? model.labels->names.size() : model.fit.class_count;
    if (count == 0)
        count = wanted;
    if (dataset.numbers_only) {
        if (wanted > count)
            throw Error(Error::Kind::Settings, "The labels have class ", wanted - 1, ", but ",
                        model.path, " has only ", count, ", counted from 0. Name the labels' ",
                        "classes in a classes.txt beside them.");
        return {in_order(wanted), "number"};
    }

    const Categories named = by_name(model, dataset, used);
    size_t found = 0;
    size_t in_place = 0;
    for (size_t id = 0; id < named.size(); ++id) {
        found += named[id].has_value();
        in_place += named[id] == static_cast<int>(id);
    }
    if (count == wanted && found < count && found == in_place) {
        ClassPairing pairing{in_order(count), "order"};
        if (found == 0)
            pairing.warnings.emplace_back("No class of the model has the name of a category, so "
                                          "they are paired in the order of their ids.");
        return pairing;
    }
    if (found == 0)
        throw Error(Error::Kind::Settings, "None of the ", count, " classes of ", model.path,
                    ", such as \"", model.label_of(0), "\", is named as one of the ", wanted,
                    " categories, such as \"", dataset.categories.back().name,
                    "\". Give the classes the data set's names with --labels.");

    ClassPairing pairing{named, "name"};
    const std::set<std::optional<int>> known(named.begin(), named.end());
    std::vector<std::string> lacking;
    for (const int category : used) {
        if (!known.count(category))
            lacking.push_back(dataset.categories[category].name);
    }
    if (const size_t total = lacking.size(); total > 0) {
        lacking.resize(std::min(total, kNamesQuoted));
        pairing.warnings.push_back(
            concat("The model has no class for ", total, " of the categories, which are left out: ",
                   join(lacking, ", "), total > kNamesQuoted ? ", ..." : "."));
    }
    return pairing;
}

} // namespace

std::optional<int> ClassPairing::category_of(int class_id) const {
    return class_id < static_cast<int>(categories.size()) ? categories[class_id] : std::nullopt;
}

ClassPairing pair_classes(const Description& model, const Dataset& dataset,
                          const std::string& only) {
    ClassPairing pairing = pair_all(model, dataset, categories_in_use(dataset));
    const auto chosen = words(only, ",;");
    for (int id = 0; !chosen.empty() && id < static_cast<int>(pairing.categories.size()); ++id) {
        if (std::none_of(chosen.begin(), chosen.end(), [&](std::string_view word) {
                return to_int(word) == id || same_name(unquote(word), model.label_of(id));
            }))
            pairing.categories[id].reset();
    }
    return pairing;
}

} // namespace npu::cli
