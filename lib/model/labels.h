#pragma once

#include "formats/bracket_list.h"
#include "npu/settings.h"

namespace npu {

inline constexpr int kMaxClasses = 100'000;

struct Labels {
    std::vector<std::string> names;
    std::string origin;    ///< For errors.
    std::string unsplit{}; ///< A lone entry, which may instead be one name with commas.
    Source source = Source::User;
};

/// The names of a list, or of a mapping by its numbers from `first`. A mapping may be in any order,
/// and either way round.
std::vector<std::string> names_by_number(std::vector<ListItem> items, const std::string& origin,
                                         int first = 0);

/// Drops empty entries, quotation marks, and a running index before each name.
Labels make_labels(const std::vector<std::string_view>& entries, std::string origin);

/// One name a line, a list of JSON or Python, or the `names` of a YAML file.
Labels read_labels(const std::string& path);

/// A comment or an invisible character. Only the model's class count tells it from a name.
bool may_be_no_name(std::string_view name);

/// The names for a model of `class_count` classes. Throws if there are more or fewer.
std::vector<std::string> fit_labels(const Labels& labels, int class_count);

std::vector<std::string> coco_labels();

} // namespace npu
