#include "track/zone_file.h"

#include <algorithm>
#include <cmath>

#include "base/file.h"
#include "base/parse.h"
#include "formats/key_file.h"

namespace npu {

namespace {

constexpr int kMaxCoordinate = 1 << 20;

constexpr Choice<ZoneRule::Anchor> kAnchors[] = {{"bottom", ZoneRule::Anchor::Bottom},
                                                 {"center", ZoneRule::Anchor::Center},
                                                 {"centre", ZoneRule::Anchor::Center}};

using std::chrono::milliseconds;

/// In milliseconds.
constexpr Choice<int> kTimeUnits[] = {{"ms", 1},           {"s", 1000},      {"sec", 1000},
                                      {"secs", 1000},      {"second", 1000}, {"seconds", 1000},
                                      {"min", 60'000},     {"mins", 60'000}, {"minute", 60'000},
                                      {"minutes", 60'000}, {"h", 3'600'000}, {"hour", 3'600'000},
                                      {"hours", 3'600'000}};
constexpr std::chrono::hours kLongestTime{24 * 365};

/// The unit is needed, for the properties count in milliseconds and people think in seconds.
milliseconds read_time(const KeySection::Value& value) {
    const std::string_view text = value.text;
    const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
    const std::string_view unit = trim(text.substr(number.size()));
    if (text == "0")
        return {};
    for (const auto& [name, length] : kTimeUnits) {
        if (number.empty() || !same_name(unit, name))
            continue;
        const double count = static_cast<double>(parse_numbers(number, value.origin)[0]) * length;
        if (count <= milliseconds(kLongestTime).count())
            return milliseconds(std::llround(count));
    }
    throw Error(Error::Kind::Settings, value.origin, " is \"", text.substr(0, 80),
                "\". Write a time of up to a year with its unit, such as 500ms, 1.5s, 2min or 1h.");
}

std::optional<Size> read_header(KeySection& header) {
    const auto version = header.take("version");
    if (version && to_int(version->text) != 1 && version->text != "1.0")
        throw Error(Error::Kind::Settings, version->origin, " is \"", version->text,
                    "\", and this gst-npu reads version 1. Update it, or correct the file.");
    const auto size = header.take("size");
    header.expect_no_more_keys();
    if (!size)
        return std::nullopt;
    const auto sides = words(size->text, "xX, ");
    if (sides.size() != 2)
        throw Error(Error::Kind::Settings, size->origin, " is \"", size->text,
                    "\". Write it as WIDTHxHEIGHT.");
    return Size{parse_int(sides[0], 1, kMaxCoordinate, "The width of " + size->origin),
                parse_int(sides[1], 1, kMaxCoordinate, "The height of " + size->origin)};
}

std::vector<Point> read_points(const KeySection::Value& value) {
    std::vector<Point> points;
    const auto pieces = words(value.text, ";");
    for (const std::string_view piece : pieces) {
        const auto numbers = parse_numbers(piece, value.origin);
        // More than two numbers between semicolons are most likely decimal commas.
        if (numbers.size() % 2 != 0 || (pieces.size() > 1 && numbers.size() != 2))
            throw Error(Error::Kind::Settings, value.origin, " has \"", piece.substr(0, 80),
                        "\". Write each point as x,y, with a full stop for decimals and a ",
                        "semicolon between points.");
        for (size_t index = 0; index < numbers.size(); index += 2)
            points.push_back({numbers[index], numbers[index + 1]});
    }
    const auto is_far = [](const Point& point) {
        return std::max(std::abs(point.x), std::abs(point.y)) > kMaxCoordinate;
    };
    if (points.size() > ZoneFile::kMaxPoints || std::any_of(points.begin(), points.end(), is_far))
        throw Error(Error::Kind::Settings, value.origin, " is too large. Give up to ",
                    ZoneFile::kMaxPoints, " points, with coordinates up to ", kMaxCoordinate, ".");
    return points;
}

bool encloses_something(const std::vector<Point>& points) {
    for (size_t index = 2; index < points.size(); ++index) {
        const Point& a = points[0];
        const Point& b = points[index - 1];
        const Point& c = points[index];
        if ((b.x - a.x) * (c.y - a.y) != (b.y - a.y) * (c.x - a.x))
            return true;
    }
    return false;
}

Zone read_shape(const std::string& name, Zone::Kind kind, const KeySection::Value& value) {
    const std::vector<Point> points = read_points(value);
    if (kind != Zone::Kind::Line && !encloses_something(points))
        throw Error(Error::Kind::Settings, value.origin,
                    " encloses nothing. Give three or more corners that are not in a row.");
    if (kind == Zone::Kind::Line &&
        (points.size() != 2 || (points[0].x == points[1].x && points[0].y == points[1].y)))
        throw Error(Error::Kind::Settings, value.origin, " needs just two different points.");
    return {name, kind, points};
}

void read_stays(const std::optional<KeySection::Value>& min_stay,
                const std::optional<KeySection::Value>& loiter, ZoneRule& rule) {
    if ((min_stay || loiter) && rule.zone.kind != Zone::Kind::Area)
        throw Error(Error::Kind::Settings, (min_stay ? min_stay : loiter)->origin,
                    " is only for an area. Remove it, or give the section area=x,y; x,y; x,y.");
    if (min_stay)
        rule.min_stay = read_time(*min_stay);
    if (const milliseconds time = loiter ? read_time(*loiter) : milliseconds(); time.count() > 0) {
        if (time < rule.min_stay)
            throw Error(Error::Kind::Settings, loiter->origin,
                        " is shorter than min-stay, before which nobody counts. Raise it.");
        rule.loiter = time;
    }
}

ZoneRule read_rule(KeySection& section) {
    const auto area = section.take("area");
    const auto line = section.take("line");
    const auto ignore = section.take("ignore");
    ZoneRule rule;
    if (const auto anchor = section.take("anchor"))
        rule.anchor = parse_choice(anchor->text, kAnchors, anchor->origin);
    if (const auto classes = section.take("classes")) {
        for (const std::string_view name : words(classes->text, ",;"))
            rule.classes.emplace_back(unquote(name));
    }
    const auto min_stay = section.take("min-stay");
    const auto loiter = section.take("loiter");
    section.expect_no_more_keys();
    if (area.has_value() + line.has_value() + ignore.has_value() != 1)
        throw Error(Error::Kind::Settings, section.origin(),
                    " needs either area or line or ignore, with its points, as in ",
                    "ignore=x,y; x,y; x,y.");

    rule.zone = area   ? read_shape(section.name(), Zone::Kind::Area, *area)
                : line ? read_shape(section.name(), Zone::Kind::Line, *line)
                       : read_shape(section.name(), Zone::Kind::Ignored, *ignore);
    read_stays(min_stay, loiter, rule);
    return rule;
}

bool looks_like_fractions(const ZoneRule& rule) {
    return std::all_of(rule.zone.points.begin(), rule.zone.points.end(),
                       [](const Point& point) { return point.x <= 1 && point.y <= 1; });
}

} // namespace

ZoneFile ZoneFile::read(const std::string& path) {
    return from_text(read_text_file(path, "zones file"), path);
}

ZoneFile ZoneFile::from_text(const std::string& text, const std::string& path) {
    ZoneFile file{path, {}, {}};
    for (KeySection& section : KeySection::read_text(text, path, {"zones file"})) {
        if (same_name(section.name(), "npuzones"))
            file.size = read_header(section);
        else
            file.rules.push_back(read_rule(section));
    }
    // The page leaves only the size when the last zone is deleted.
    if (file.rules.empty() && !file.size)
        throw Error(Error::Kind::Settings, path, " has no zones. Give each a [name], and under it ",
                    "area=x,y; x,y; x,y or line=x,y; x,y.");
    if (!file.size && std::all_of(file.rules.begin(), file.rules.end(), looks_like_fractions))
        throw Error(Error::Kind::Settings, "The points in ", path, " are all within one pixel. If ",
                    "they are fractions of the frame, add size=1x1 under [npuzones].");
    return file;
}

} // namespace npu
