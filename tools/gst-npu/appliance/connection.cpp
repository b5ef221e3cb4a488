#include "appliance/connection.h"

#include <algorithm>
#include <utility>

#include "app/bus_error.h"
#include "appliance/common/log.h"
#include "base/text.h"

namespace npu::appliance {

namespace {

using Cause = Ending::Cause;

constexpr std::chrono::milliseconds kAtOnce{0};

Ending about(const SourceWatch& source, Cause cause, std::string_view how) {
    return {cause, concat(GST_OBJECT_NAME(source.element()), ": ", how)};
}

} // namespace

Connection::Connection(const PipelineConfig& config, Belongings& belongings)
    : source_timeout_(config.source_timeout), log_prefix_(config.log_prefix),
      pipeline_(config.make_pipeline()) {
    GstElement* pipeline = pipeline_.element();
    claim_.emplace(pipeline);
    const std::vector<Station> stations = stations_of(pipeline);
    belongings.lend_to(pipeline, stations);

    for (const auto& source : app::sources_of(pipeline))
        sources_.emplace_back(source.get());
    for (const Station& station : stations) {
        if (station.feeders.empty())
            videos_.emplace_back(station);
    }
    for (const auto& last : app::last_of_ours(pipeline)) {
        FlowMeter* meter = &meters_.emplace_back();
        pipeline_.on_frame([meter](const Frame& frame) { meter->count(frame.results()); },
                           GST_OBJECT_NAME(last.get()));
    }
    pipeline_.on_message([this](GstMessage* message) { handle(message); });
    recorders_ = make_recorders(pipeline, belongings.rings(), log_prefix_);
}

Connection::~Connection() {
    pipeline_.stop();
    for (const auto& recorder : recorders_)
        recorder->finish(has_frames());
}

std::optional<Ending> Connection::poll() {
    try {
        if (pipeline_.wait(kAtOnce)) {
            const SourceWatch* endless = endless_source();
            return endless ? about(*endless, Cause::SourceLost, "The stream has ended.") : Ending();
        }
    } catch (const Error& error) {
        return ending_for(error);
    }
    for (const auto& recorder : recorders_)
        recorder->look_after();
    return check_silence();
}

std::optional<Ending> Connection::check_silence() {
    bool is_held_back = false;
    for (SourceWatch& source : sources_) {
        if (source.reads_files())
            continue;
        if (source.silence() > source_timeout_)
            return about(source, Cause::SourceLost, "Nothing has arrived within source-timeout.");
        is_held_back |= source.is_held_back();
    }
    const SourceWatch* endless = endless_source();
    for (VideoWatch& video : videos_) {
        // A source that falls silent gets its own message, a moment later.
        if (video.silence(is_held_back || !endless || !endless->has_delivered()) >
            source_timeout_ + std::chrono::seconds(1))
            return about(*endless, Cause::BadStream,
                         "Data arrives, but no video has come of it within source-timeout. Check "
                         "what the camera sends against the launch line.");
    }
    return std::nullopt;
}

Ending Connection::stop() {
    pipeline_.stop();
    // Elements object to an empty stream, but nothing is lost with it.
    if (!has_frames())
        return {};
    try {
        pipeline_.wait();
        return {};
    } catch (const Error& error) {
        return ending_for(error);
    }
}

Ending Connection::ending_for(const Error& error) const {
    Ending ending{first_error_.value_or(Cause::Failure), error.what()};
    // rtspsrc does not say whom it could not reach.
    const SourceWatch* source = endless_source();
    if (ending.cause == Cause::SourceLost && source && sources_.size() == 1) {
        if (const auto address = app::string_property(source->element(), "location");
            !address.empty() && ending.message.find(address) == std::string::npos)
            ending.message += concat(" Check ", address, " and its network.");
    }
    // kmssink says only that a call or the negotiation failed.
    if (may_blame_display_)
        ending.message += " Another program may hold the display, or no plane takes this video. "
                          "\"gst-npu devices\" tells which, and prints a line that fits.";
    return ending;
}

bool Connection::has_frames() const {
    return std::any_of(videos_.begin(), videos_.end(), std::mem_fn(&VideoWatch::has_delivered));
}

const SourceWatch* Connection::endless_source() const {
    const auto found = std::find_if_not(sources_.begin(), sources_.end(),
                                        std::mem_fn(&SourceWatch::ends_by_design));
    return found == sources_.end() ? nullptr : &*found;
}

bool Connection::is_waiting() const {
    return !std::all_of(videos_.begin(), videos_.end(), std::mem_fn(&VideoWatch::has_delivered));
}

bool Connection::has_progressed() const {
    return std::all_of(meters_.begin(), meters_.end(), std::mem_fn(&FlowMeter::has_progressed));
}

void Connection::reset_progress() {
    for (FlowMeter& meter : meters_)
        meter.reset_progress();
}

std::string Connection::take_rates() {
    std::vector<std::string> rates;
    for (FlowMeter& meter : meters_)
        rates.push_back(meter.take_rates());
    return join(rates, "; ");
}

void Connection::handle(GstMessage* message) {
    if (message->type == GST_MESSAGE_ERROR && !first_error_) {
        first_error_ = cause_of(message);
        for (const auto& sink : app::elements_in(pipeline_.element(), "kmssink"))
            may_blame_display_ |=
                message->src == GST_OBJECT(sink.get()) || app::is_about_linking(message);
    }
    if (message->type != GST_MESSAGE_WARNING && message->type != GST_MESSAGE_INFO)
        return;
    // A sink that is behind says so with every frame.
    const std::string remark = app::error_of(message).what();
    if (std::exchange(last_remark_, remark) != remark)
        log(message->type == GST_MESSAGE_INFO ? Priority::Info : Priority::Warning,
            log_prefix_ + remark);
}

/// The setup was rehearsed, so what a gst-npu element still refuses depends on the frames.
Cause Connection::cause_of(GstMessage* message) const {
    const Cause refusal = endless_source() ? Cause::BadStream : Cause::Mistake;
    if (app::is_about_linking(message))
        return refusal;
    const auto element = app::outermost(message->src);
    for (const SourceWatch& source : sources_) {
        if (source.element() == element.get() && !source.reads_files())
            return Cause::SourceLost;
        if (source.element() == element.get() && !source.has_delivered())
            return Cause::Mistake;
    }
    const Error error = app::error_of(message);
    if (error.kind() == Error::Kind::Write)
        return Cause::WriteFailure;
    if (app::is_ours(message->src))
        return is_mistake(error) ? refusal : Cause::ModelFailure;
    // Others also speak of wrong settings when, say, the monitor is unplugged.
    return app::is_about_data(message) && endless_source() ? Cause::BadStream : Cause::Failure;
}

} // namespace npu::appliance
