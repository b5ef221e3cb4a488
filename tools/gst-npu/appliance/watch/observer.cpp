#include "appliance/watch/observer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "appliance/common/viewpoint.h"
#include "appliance/storage/stored_forms.h"
#include "base/frame_tap.h"
#include "base/loan.h"
#include "meta/meta.h"

namespace npu::appliance {

namespace {

using Clock = std::chrono::steady_clock;
using Facts = CameraView::Facts;

/// What a kill may cost the chart, against the wear of a memory card.
constexpr std::chrono::minutes kStorePeriod{1};
constexpr size_t kMaxArrivals = 256;
/// A longer gap is a jump of the camera's clock.
constexpr GstClockTime kLongestGap = 60 * GST_SECOND;

template <typename See>
void on_frames(GstPad* pad, See see) {
    gst_pad_add_probe(
        pad, GST_PAD_PROBE_TYPE_BUFFER,
        [](GstPad* probed, GstPadProbeInfo* info, gpointer data) {
            (*static_cast<See*>(data))(GST_PAD_PROBE_INFO_BUFFER(info), probed);
            return GST_PAD_PROBE_OK;
        },
        new See(std::move(see)), [](gpointer owned) { delete static_cast<See*>(owned); });
}

app::Ref<GstPad> output_of(const Station& station) {
    return app::Ref<GstPad>(gst_element_get_static_pad(station.element.get(), "src"));
}

const Results* results_on(GstBuffer* frame) {
    const auto* attachment = gst::Attachment<Results>::find(frame);
    return attachment ? attachment->payload.get() : nullptr;
}

/// By the stated frame rate. None where there is no such rate.
uint64_t frames_missing(GstClockTime before, GstClockTime after, GstPad* pad) {
    const app::MiniRef<GstCaps> caps(gst_pad_get_current_caps(pad));
    int frames = 0;
    int seconds = 1;
    if (!caps || !GST_CLOCK_TIME_IS_VALID(after) || after <= before || after - before > kLongestGap)
        return 0;
    gst_structure_get_fraction(gst_caps_get_structure(caps.get(), 0), "framerate", &frames,
                               &seconds);
    return std::max(0L, std::lround(1.0 * (after - before) * frames / seconds / GST_SECOND) - 1);
}

} // namespace

Observer::Observer(std::shared_ptr<CameraView> view, std::string history_path)
    : view_(std::move(view)), history_path_(std::move(history_path)) {}

void Observer::adopt(const Setup& setup, const std::vector<std::shared_ptr<Tally>>& tallies) {
    is_active_ = setup.config.is_watched;
    std::optional<History> earlier;
    if (is_active_ && !file_)
        earlier = history_from(file_.emplace(history_path_).take_earlier_text());
    view_->change([&](Facts& facts, History& history) {
        if (earlier)
            history = std::move(*earlier);
        facts.clip_folders = setup.clip_folders;
        facts.clip_zones = setup.clip_zones;
        facts.counters.clear();
        for (size_t index = 0; index < tallies.size(); ++index) {
            facts.counters.push_back({setup.zone_files[index], tallies[index]});
            if (std::count(followed_.begin(), followed_.end(), tallies[index]) == 0)
                feed_.follow(tallies[index]->log(), tallies[index]->log()->end());
        }
        followed_ = is_active_ ? tallies : decltype(followed_)();
    });
}

void Observer::attach_to(const std::vector<Station>& stations) {
    const auto viewpoint = is_active_ ? choose_viewpoint(stations) : std::nullopt;
    if (!viewpoint)
        return;
    const Station& shown = stations[viewpoint->station];
    const auto show = [this, is_drawn_on = viewpoint->is_drawn_on](GstBuffer* frame, GstPad* pad) {
        view_->live().offer(frame, pad, is_drawn_on);
    };
    if (app::factory_of(shown.element.get()) == "npuoverlay")
        gst::lend(shown.element.get(),
                  std::make_shared<gst::FrameTap>(gst::FrameTap{
                      [show, pad = shown.input.get()](GstBuffer* frame) { show(frame, pad); }}));
    else
        on_frames(output_of(shown).get(), show);
    on_frames(output_of(shown).get(), [this](GstBuffer* frame, GstPad* pad) { count(frame, pad); });

    const Station* first = &shown;
    while (!first->feeders.empty())
        first = &stations[first->feeders[0]];
    on_frames(first->input.get(), [this](GstBuffer* frame, GstPad*) { note_arrival(frame); });

    for (size_t index = 0; index < stations.size(); ++index) {
        if (std::none_of(stations.begin(), stations.end(), [&](const Station& later) {
                return std::count(later.feeders.begin(), later.feeders.end(), index) > 0;
            }))
            on_frames(output_of(stations[index]).get(),
                      [this](GstBuffer* frame, GstPad*) { take_events(frame); });
    }
}

void Observer::note_arrival(GstBuffer* frame) {
    view_->change([&](Facts&, History&) {
        if (arrivals_.size() == kMaxArrivals)
            arrivals_.pop_front();
        arrivals_.push_back({frame->pts, Clock::now()});
    });
}

void Observer::count(GstBuffer* frame, GstPad* pad) {
    const Results* results = results_on(frame);
    view_->change([&](Facts& facts, History&) {
        static const std::vector<StageReport> none;
        Figures& figures = facts.figures;
        figures.count(results ? results->stages : none);
        figures.dropped_frames +=
            frames_missing(std::exchange(last_pts_, frame->pts), frame->pts, pad);
        const auto arrival = std::find_if(arrivals_.begin(), arrivals_.end(),
                                          [&](const Arrival& of) { return of.pts == frame->pts; });
        if (arrival == arrivals_.end())
            return;
        figures.count_latency(Clock::now() - arrival->time);
        arrivals_.erase(arrivals_.begin(), arrival + 1);
    });
}

void Observer::take_events(GstBuffer* frame) {
    const Results* results = results_on(frame);
    if (!results || results->event_marks.empty())
        return;
    view_->change([&](Facts&, History& history) {
        // A branch without npuclips may have brought them first.
        for (const Event& event : results->events) {
            if (!event.snapshot.empty())
                history.amend(event, view_->name());
        }
        for (const Event& event : feed_.take_up_to(*results))
            record(event, history);
    });
}

void Observer::record(const Event& event, History& history) {
    history.add(event, view_->name());
    has_news_ = true;
    if (!event.snapshot.empty() || event.kind != Event::Kind::Leave)
        sighting_ = {event.id, event.snapshot.empty() ? sighting_.snapshot : event.snapshot};
}

Observer::Sighting Observer::last_sighting() const {
    return view_->change([&](Facts&, History&) { return sighting_; });
}

void Observer::catch_up() {
    view_->live().clear();
    view_->change([&](Facts&, History& history) {
        arrivals_.clear();
        last_pts_ = GST_CLOCK_TIME_NONE;
        for (const auto& [size, rest] : feed_.take_rest()) {
            for (const Event& event : is_active_ ? rest.events : std::vector<Event>())
                record(event, history);
        }
    });
}

void Observer::look_after(uint64_t dropped_messages) {
    view_->change(
        [&](Facts& facts, History&) { facts.figures.dropped_messages = dropped_messages; });
    if (Clock::now() >= next_store_)
        store();
}

void Observer::store() {
    if (!file_ || !view_->change([&](Facts&, History&) { return std::exchange(has_news_, false); }))
        return;
    file_->write(to_text(view_->history()));
    next_store_ = Clock::now() + kStorePeriod;
}

} // namespace npu::appliance
