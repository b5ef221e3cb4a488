#pragma once

#include "base/parse.h"
#include "npu/results.h"

namespace npu {

/// The keys that hold a zone's points.
inline constexpr Choice<Zone::Kind> kZoneShapes[] = {
    {"area", Zone::Kind::Area}, {"line", Zone::Kind::Line}, {"ignore", Zone::Kind::Ignored}};

/// One section of a zones file.
struct ZoneRule {
    /// The point of a box that is in a zone, or not.
    enum class Anchor { Bottom, Center };

    Zone zone;
    Anchor anchor = Anchor::Bottom;
    std::vector<std::string> classes{};                ///< Labels or numbers; empty for all.
    std::chrono::milliseconds min_stay{};              ///< A shorter visit does not count.
    std::optional<std::chrono::milliseconds> loiter{}; ///< A stay this long is reported.
};

/// docs/tracking.md describes the format.
struct ZoneFile {
    static constexpr size_t kMaxPoints = 256;

    static ZoneFile read(const std::string& path);
    static ZoneFile from_text(const std::string& text, const std::string& path);

    std::string path;
    std::optional<Size> size; ///< Of the picture that the points are on, if not of the frames.
    std::vector<ZoneRule> rules;
};

} // namespace npu
