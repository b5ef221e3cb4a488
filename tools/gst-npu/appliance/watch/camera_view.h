#pragma once

#include "appliance/storage/history.h"
#include "appliance/watch/figures.h"
#include "appliance/watch/live_view.h"
#include "track/tally.h"

namespace npu::appliance {

/// What the page, the metrics and Home Assistant know of one pipeline. The pipeline's threads write
/// it and the servers' read it, each for a moment, so that neither waits for the other.
class CameraView {
public:
    struct Counter {
        std::shared_ptr<const ZoneFile> file;
        std::shared_ptr<const Tally> tally;
    };

    struct Facts {
        std::string state = "starting";
        std::string status; ///< With no password in it.
        bool is_camera_online = false;
        Figures figures;
        std::vector<Counter> counters; ///< One for each npuzones.
        std::vector<std::string> clip_folders;
        std::vector<std::string> clip_zones;
        /// Saved from the page, and not yet taken by the pipeline.
        std::vector<std::shared_ptr<const ZoneFile>> saved_zones;
    };

    explicit CameraView(std::string name) : name_(std::move(name)) {}

    const std::string& name() const { return name_; }
    LiveView& live() { return live_; }

    Facts facts() const {
        const std::lock_guard lock(mutex_);
        return facts_;
    }

    History history() const {
        const std::lock_guard lock(mutex_);
        return history_;
    }

    /// Calls `apply` with the facts and the history.
    template <typename Change>
    auto change(Change apply) {
        const std::lock_guard lock(mutex_);
        return apply(facts_, history_);
    }

    /// The areas and lines with their counts, each name once.
    std::vector<Zone> counted_zones() const;

private:
    const std::string name_;
    LiveView live_;
    mutable std::mutex mutex_;
    Facts facts_;
    History history_;
};

using CameraViews = std::vector<std::shared_ptr<CameraView>>;

} // namespace npu::appliance
