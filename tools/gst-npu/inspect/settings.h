#pragma once

#include <variant>

#include "infer/model_plan.h"

namespace npu::cli {

enum class Source { Given, Read, Assumed };

inline constexpr Choice<Source> kSources[] = {
    {"given", Source::Given}, {"read", Source::Read}, {"assumed", Source::Assumed}};

/// One value of a resolved description.
struct Setting {
    using Value = std::variant<std::string, int, std::vector<float>, std::vector<std::string>>;

    std::string key; ///< As in a .modelinfo.
    Value value;
    Source source = Source::Assumed;
    std::string origin; ///< In words, such as "the shapes".

    /// As it is typed. Names stand between commas, and are not escaped.
    std::string text() const;
};

/// How the outputs are decoded.
std::vector<Setting> output_settings(const ModelPlan& plan, const Description& model);
/// How a picture becomes the input.
std::vector<Setting> input_settings(const ModelPlan& plan, const Description& model);

/// The value of the key scores.
const char* name_of(ScoreKind kind);
/// The value of the key coordinates, or null unless the model decodes its boxes itself.
const char* coordinates_of(const Head& head);

/// With as many digits as a float can be relied on for.
std::string decimal(float number);

} // namespace npu::cli
