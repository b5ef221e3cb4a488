#pragma once

#include "cli/json.h"
#include "model/description.h"

// A description's settings as inspect shows and writes them.

namespace npu::cli {

/// The key under which the labels are shown. Its text is empty.
inline constexpr char kNames[] = "names";

/// How a picture becomes the input.
std::vector<Setting> input_settings(const Description& model);
/// How the outputs are decoded.
std::vector<Setting> output_settings(const Description& model);

inline bool is_assumed(Source source) {
    return source <= Source::Open;
}
inline bool is_given(Source source) {
    return source == Source::SideFile || source == Source::User;
}

/// "given", "read" or "assumed".
const char* kind_of(Source source);
/// In words, such as "the shapes".
const char* origin_of(const Setting& setting);

/// Numbers as numbers, and the names as a list.
Json value_json(const Setting& setting, const Description& model);

/// With as many digits as a float can be relied on for.
std::string decimal(float number);

} // namespace npu::cli
