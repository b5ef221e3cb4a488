#include "appliance/serve/zone_edit.h"

#include <algorithm>
#include <set>
#include <utility>

#include <glib.h>

#include "formats/key_file.h"

namespace npu::appliance {

namespace {

constexpr size_t kMaxNameBytes = 200;

void check_name(const std::string& name) {
    const bool is_plain =
        std::none_of(name.begin(), name.end(), [](char letter) { return g_ascii_iscntrl(letter); });
    if (name.empty() || name.size() > kMaxNameBytes || !is_plain || trim(name) != name ||
        same_name(name, "npuzones"))
        throw Error(Error::Kind::Settings, "A zone cannot be named \"", name.substr(0, 80),
                    "\". Give one line of up to ", kMaxNameBytes,
                    " bytes, with no space at its ends, other than npuzones.");
}

void check_unit(const Zone& zone, Size size) {
    const auto is_fraction = [](const Point& point) { return point.x <= 1 && point.y <= 1; };
    if (size.width > 1 && zone.points.size() > 1 &&
        std::all_of(zone.points.begin(), zone.points.end(), is_fraction))
        throw Error(Error::Kind::Settings, "The points of \"", zone.name,
                    "\" are all within one pixel. Give them on a picture of ", size, ".");
}

std::string points_line(const Zone& zone) {
    std::vector<std::string> points;
    points.reserve(zone.points.size());
    for (const Point& point : zone.points)
        points.push_back(concat(point.x, ',', point.y));
    return concat(name_in(kZoneShapes, zone.kind), " = ", join(points, "; "), '\n');
}

/// Each with its line end, so that an empty one is gone.
std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
        lines.push_back(line + '\n');
    return lines;
}

void change(std::vector<std::string>& lines, const KeySection& section, const Zone& before,
            const Zone& after) {
    if (after.name != before.name)
        lines[section.line()] = concat('[', after.name, "]\n");
    if (points_line(after) == points_line(before))
        return;
    std::string points = points_line(after);
    for (const auto& [key, line] : section.key_lines()) {
        if (same_name(key, name_in(kZoneShapes, before.kind)))
            lines[line] = std::exchange(points, "");
    }
}

void remove(std::vector<std::string>& lines, const KeySection& section) {
    size_t last = section.line();
    lines[last].clear();
    for (const auto& [key, line] : section.key_lines())
        lines[last = line].clear();
    if (last + 1 < lines.size() && trim(lines[last + 1]).empty())
        lines[last + 1].clear();
}

} // namespace

std::string with_zones(const std::string& text, const ZoneFile& file,
                       const std::vector<DrawnZone>& zones, Size size) {
    std::vector<std::string> lines = lines_of(text);
    std::set<const DrawnZone*> placed;
    // Without it, the zones would move with the camera's size, and a file with none is a mistake.
    std::string size_line = file.size ? "" : concat("size = ", size, '\n');
    if (!file.rules.empty() && !zones.empty())
        size_line.clear();

    auto rule = file.rules.begin();
    for (const KeySection& section : KeySection::read_text(text, file.path, {"zones file"})) {
        if (same_name(section.name(), "npuzones")) {
            lines[section.line()] += std::exchange(size_line, "");
            continue;
        }
        const Zone& before = (rule++)->zone;
        const auto after = std::find_if(zones.begin(), zones.end(), [&](const DrawnZone& drawn) {
            return drawn.earlier_name == before.name && drawn.zone.kind == before.kind;
        });
        if (after == zones.end()) {
            remove(lines, section);
            continue;
        }
        placed.insert(&*after);
        change(lines, section, before, after->zone);
    }

    std::string changed = join(lines, "");
    const auto append = [&](const std::string& name, const std::string& line) {
        const bool has_gap = changed.empty() || g_str_has_suffix(changed.c_str(), "\n\n");
        changed += concat(has_gap ? "" : "\n", '[', name, "]\n", line);
    };
    if (!size_line.empty())
        append("npuzones", size_line);
    std::set<std::string> names;
    for (const DrawnZone& drawn : zones) {
        if (placed.count(&drawn) == 0 || drawn.zone.name != drawn.earlier_name)
            check_name(drawn.zone.name);
        if (!names.insert(drawn.zone.name).second)
            throw Error(Error::Kind::Settings, "Two zones are named \"", drawn.zone.name,
                        "\". Rename one.");
        if (placed.count(&drawn) == 0) {
            check_unit(drawn.zone, size);
            append(drawn.zone.name, points_line(drawn.zone));
        }
    }
    return changed;
}

} // namespace npu::appliance
