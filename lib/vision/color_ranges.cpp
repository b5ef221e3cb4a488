#include "vision/color_ranges.h"

#include <algorithm>

#include <glib.h>

#include "base/parse.h"

namespace npu {

namespace {

/// No pixel has it, but most recipes end a range with it.
constexpr int kMaxHue = 180;

template <typename... Parts>
Error bad_range(std::string_view entry, const Parts&... problem) {
    return Error(Error::Kind::Settings, "ranges has \"", entry, "\", which ", problem...,
                 ". Write NAME:H,S,V-H,S,V with semicolons between ranges, such as ",
                 "blue:110,150,20-130,255,255.");
}

ColorRanges::Range parse_bounds(std::string_view entry, std::string_view bounds, int class_id) {
    auto numbers = words(bounds, ",:- \t()[]");
    numbers.erase(std::remove(numbers.begin(), numbers.end(), "to"), numbers.end());
    if (numbers.size() != 6)
        throw bad_range(entry, "does not have six numbers");
    const auto is_between_the_ends = [&](size_t at) {
        return &bounds[at] > numbers[2].data() && &bounds[at] < numbers[3].data();
    };
    if (const size_t dash = bounds.find('-');
        dash != bounds.npos && (dash != bounds.rfind('-') || !is_between_the_ends(dash)))
        throw bad_range(entry,
                        "has a negative number, or a dash that is not between the two ends; ",
                        "a hue from 170 to 10 goes through red");

    ColorRanges::Range range{class_id, {}, {}};
    constexpr const char* kNames[] = {"hue", "saturation", "value"};
    for (int index = 0; index < 3; ++index) {
        const std::string origin = concat("A ", kNames[index], " of \"", entry, "\" in ranges");
        const int most = index == 0 ? kMaxHue : 255;
        range.low[index] = parse_int(numbers[index], 0, most, origin);
        range.high[index] = parse_int(numbers[index + 3], 0, most, origin);
        if (index > 0 && range.low[index] > range.high[index])
            throw bad_range(entry, "ends below its start in ", kNames[index]);
    }
    return range;
}

} // namespace

ColorRanges ColorRanges::parse(std::string_view text) {
    const auto entries = words(text, ";\r\n");
    if (entries.empty())
        throw bad_range(text, "holds no range");
    if (entries.size() > kMaxRanges)
        throw Error(Error::Kind::Settings, "ranges has ", entries.size(), " ranges. Give at most ",
                    kMaxRanges, ".");

    ColorRanges parsed;
    for (const std::string_view entry : entries) {
        if (entry.find_first_of("0123456789") == entry.npos)
            throw bad_range(entry, "has no numbers");
        const size_t colon = entry.find_first_of(":=");
        const std::string_view name = unquote(trim(entry.substr(0, colon)));
        if (colon == entry.npos || name.empty() || name.find(',') != name.npos)
            throw bad_range(entry, "has no name");
        if (!g_utf8_validate(name.data(), name.size(), nullptr))
            throw bad_range(entry, "is not UTF-8");

        auto& labels = parsed.labels;
        const auto is_it = [&](const std::string& label) { return same_name(label, name); };
        const size_t id = std::find_if(labels.begin() + 1, labels.end(), is_it) - labels.begin();
        if (id == labels.size())
            labels.emplace_back(name);

        Range range = parse_bounds(entry, entry.substr(colon + 1), id);
        if (range.low[0] > range.high[0]) {
            parsed.ranges.emplace_back(range).high[0] = kMaxHue;
            range.low[0] = 0;
        }
        parsed.ranges.push_back(range);
    }
    return parsed;
}

} // namespace npu
