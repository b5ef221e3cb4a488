#include "appliance/watch/home_assistant.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "appliance/common/log.h"
#include "appliance/storage/stored_forms.h"
#include "base/file.h"
#include "base/side_encoder.h"

namespace npu::appliance {

namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kPicturePeriod{1};
constexpr std::chrono::minutes kPauseAfterFailure{10};

bool have_same_counts(const std::vector<Zone>& a, const std::vector<Zone>& b) {
    const auto counts = [](const Zone& zone) {
        return std::tie(zone.name, zone.kind, zone.inside, zone.in, zone.out);
    };
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [&](const Zone& x, const Zone& y) { return counts(x) == counts(y); });
}

bool is_whole_jpeg(std::string_view bytes) {
    return bytes.rfind("\xFF\xD9") != bytes.npos;
}

} // namespace

HomeAssistant::HomeAssistant(std::string path, std::string log_prefix)
    : path_(std::move(path)), log_prefix_(std::move(log_prefix)) {
    if (StateFile::exists(path_))
        topics_ = topics_from(file_.emplace(path_).take_earlier_text());
}

void HomeAssistant::adopt(const Setup& setup, std::shared_ptr<MqttPublisher> broker) {
    broker_ = std::move(broker);
    clip_folders_ = setup.clip_folders;
    told_zones_.reset();
    discovery_.reset();
    // The last one may show what the new setup hides.
    needs_first_picture_ = true;
    if (broker_ && !setup.discovery_prefix.empty())
        discovery_ =
            Discovery{setup.discovery_prefix, setup.first_broker()->topic, setup.config.name};
    else if (broker_)
        announce({});
}

void HomeAssistant::announce(const Retained& messages) {
    std::set<std::string> topics;
    if (discovery_)
        topics.insert(discovery_->snapshot_topic());
    for (const auto& [topic, payload] : messages) {
        topics.insert(topic);
        broker_->retain(topic, payload);
    }
    if (topics == topics_)
        return;
    for (const std::string& topic : std::exchange(topics_, topics)) {
        if (topics.count(topic) == 0)
            broker_->retain(topic, "");
    }
    if (!file_)
        file_.emplace(path_);
    file_->write(to_text(topics_));
}

/// Empty if there is no new one yet.
std::string HomeAssistant::take_snapshot(const Observer& observer) {
    const Observer::Sighting sighting = observer.last_sighting();
    std::string picture;
    // Until the model has answered, a pipeline that pixelates hides the whole picture.
    if (observer.view().facts().state != "flowing")
        return "";
    if (needs_first_picture_ || (clip_folders_.empty() && sighting.id != pictured_.id)) {
        if (const auto shot = observer.view().live().latest())
            picture = gst::SideEncoder(gst::SideEncoder::Kind::Preview)
                          .picture_of(shot->frame.get(), shot->caps.get());
    } else if (sighting.snapshot != pictured_.snapshot) {
        for (const std::string& folder : clip_folders_) {
            if (const std::string path = concat(folder, '/', sighting.snapshot); file_exists(path))
                picture = MappedFile(path, "snapshot").bytes();
        }
    }
    if (!is_whole_jpeg(picture))
        return "";
    if (!std::exchange(needs_first_picture_, false))
        pictured_ = sighting;
    return picture;
}

void HomeAssistant::look_after(const Observer& observer) {
    if (!discovery_)
        return;
    if (auto zones = observer.view().counted_zones();
        !told_zones_ || !have_same_counts(zones, *told_zones_)) {
        announce(discovery_->messages_for(zones));
        told_zones_ = std::move(zones);
    }
    if (Clock::now() < next_picture_)
        return;
    try {
        if (std::string picture = take_snapshot(observer); !picture.empty()) {
            broker_->retain(discovery_->snapshot_topic(), std::move(picture));
            next_picture_ = Clock::now() + kPicturePeriod;
        }
    } catch (const Error& error) {
        log(Priority::Warning,
            concat(log_prefix_, "Home Assistant gets no snapshot. ", error.what()));
        next_picture_ = Clock::now() + kPauseAfterFailure;
    }
}

} // namespace npu::appliance
