#include "clips/event_choice.h"

#include <algorithm>

#include "base/parse.h"
#include "publish/json_line.h"
#include "results/stages.h"

namespace npu {

namespace {

std::vector<std::string> names_in(const std::string& list) {
    std::vector<std::string> names;
    for (const std::string_view name : words(list, ",;"))
        names.emplace_back(unquote(name));
    return names;
}

template <typename Test>
bool is_empty_or_has(const std::vector<std::string>& names, Test test) {
    return names.empty() || std::any_of(names.begin(), names.end(), test);
}

} // namespace

EventChoice::EventChoice(const std::string& types, const std::string& zones,
                         const std::string& classes)
    : zones_(names_in(zones)), classes_(names_in(classes)) {
    for (const std::string& type : names_in(types))
        kinds_.push_back(parse_event_type(type, "events has a type that"));
    if (kinds_.empty())
        throw Error(Error::Kind::Settings, "events is empty, so nothing would be saved. Give ",
                    "types between commas, such as enter,cross.");
}

void EventChoice::expect_classes_in(const std::vector<StageReport>& stages) const {
    expect_classes(classes_, stages, "classes");
}

std::vector<std::string> EventChoice::zones_missing_from(const std::vector<Zone>& zones) const {
    std::vector<std::string> missing;
    for (const std::string& name : zones_) {
        if (std::none_of(zones.begin(), zones.end(),
                         [&](const Zone& zone) { return same_name(name, zone.name); }))
            missing.push_back(name);
    }
    return missing;
}

bool EventChoice::wants(const Event& event) const {
    const auto is_zone = [&](const std::string& name) { return same_name(name, event.zone); };
    const auto is_class = [&](const std::string& name) {
        return same_name(name, event.label) || to_int(name) == event.class_id;
    };
    return std::count(kinds_.begin(), kinds_.end(), event.kind) > 0 &&
           (event.kind >= Event::Kind::Covered ||
            (is_empty_or_has(zones_, is_zone) && is_empty_or_has(classes_, is_class)));
}

} // namespace npu
