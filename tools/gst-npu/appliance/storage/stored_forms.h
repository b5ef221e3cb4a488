#pragma once

#include <map>
#include <set>

#include "appliance/storage/history.h"
#include "publish/mqtt_publisher.h"
#include "track/tally.h"

// What the service stores, as one line of JSON each. A text that is empty gives an empty value.

namespace npu::appliance {

/// By MqttPublisher::Settings::destination().
using Backlogs = std::map<std::string, MqttPublisher::Backlog>;

std::string to_text(const Tally::Snapshot& counts);
std::string to_text(const Backlogs& backlogs);

Tally::Snapshot counts_from(const std::string& text);
Backlogs backlogs_from(const std::string& text);

std::string to_text(const History& history);
History history_from(const std::string& text);
std::string to_text(const std::set<std::string>& topics);
std::set<std::string> topics_from(const std::string& text);

} // namespace npu::appliance
