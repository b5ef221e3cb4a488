#pragma once

#include "npu/results.h"

namespace npu {

/// Which events npuclips saves. A camera's alarms have no zone or class, and pass those tests.
class EventChoice {
public:
    /// Each is a list between commas. No zones or no classes mean all.
    EventChoice(const std::string& types, const std::string& zones, const std::string& classes);

    /// Throws if one of the classes is none that the stages find.
    void expect_classes_in(const std::vector<StageReport>& stages) const;
    std::vector<std::string> zones_missing_from(const std::vector<Zone>& zones) const;
    bool wants(const Event& event) const;

private:
    std::vector<Event::Kind> kinds_;
    std::vector<std::string> zones_;
    std::vector<std::string> classes_;
};

} // namespace npu
