#include "app/player.h"

#include <algorithm>
#include <utility>

#include "app/bus_error.h"
#include "app/callback_thread.h"

namespace npu::app {

namespace {

constexpr const char* kWakeUp = "npu-wake-up";

void note_streaming_thread(GstBus*, GstMessage* message, gpointer player) {
    GstStreamStatusType status = GST_STREAM_STATUS_TYPE_CREATE;
    gst_message_parse_stream_status(message, &status, nullptr);
    if (status == GST_STREAM_STATUS_TYPE_ENTER)
        serve(static_cast<Player*>(player));
    else if (status == GST_STREAM_STATUS_TYPE_LEAVE)
        serve(nullptr);
}

Ref<GstElement> parse(const std::string& launch_line) {
    init_gstreamer();
    GlibError error;
    GstElement* made = gst_parse_launch_full(launch_line.c_str(), nullptr,
                                             GST_PARSE_FLAG_FATAL_ERRORS, error.out());
    Ref<GstElement> pipeline(made ? GST_ELEMENT(gst_object_ref_sink(made)) : nullptr);
    if (error)
        throw Error(Error::Kind::Settings, "The launch line is wrong: ", error->message, ".");
    if (!GST_IS_PIPELINE(made))
        throw Error(Error::Kind::Settings, "The launch line needs a source and a sink, with ! ",
                    "between its elements.");
    return pipeline;
}

void push_from(GstElement* element, GstEvent* (*make_event)()) {
    for (const auto& pad : src_pads_of(element))
        gst_pad_push_event(pad.get(), make_event());
}

void end_source(GstElement* source) {
    GstFlowReturn ignored = GST_FLOW_OK;
    // The event would overtake the frames that an appsrc holds.
    if (factory_of(source) == "appsrc")
        g_signal_emit_by_name(source, "end-of-stream", &ignored);
    else
        gst_element_send_event(source, gst_event_new_eos());
}

} // namespace

Player::Player(const std::string& launch_line)
    : pipeline_(parse(launch_line)), bus_(gst_element_get_bus(pipeline())) {
    gst_bus_enable_sync_message_emission(bus_.get());
    g_signal_connect(bus_.get(), "sync-message::stream-status", G_CALLBACK(note_streaming_thread),
                     this);
}

Player::~Player() {
    close();
    if (thread_.joinable())
        thread_.join();
}

void Player::on_message(std::function<void(GstMessage*)> callback) {
    const Lock held = lock();
    require_unstarted();
    listeners_.push_back(std::move(callback));
}

void Player::require_unstarted() const {
    if (thread_.joinable())
        throw Error(Error::Kind::Settings, "The pipeline has started. Set callbacks before that.");
}

void Player::throw_failure() const {
    if (failure_)
        std::rethrow_exception(failure_);
}

void Player::launch(const std::function<void()>& prepare) {
    const Lock held = lock();
    if (thread_.joinable() || has_ended_)
        return;
    prepare();
    thread_ = std::thread(&Player::run, this);
}

void Player::wait_for_start() {
    Lock held = lock();
    changed_.wait(held, [&] { return has_started_ || has_ended_ || served() == this; });
    throw_failure();
}

void Player::end() {
    const Lock held = lock();
    is_ending_ = true;
    wake();
}

void Player::ask_to_stop() {
    is_stopping_ = true;
    has_ended_ |= !thread_.joinable();
    wake();
}

bool Player::await_end(Lock& held) {
    const WaitForEnd waiting(*this);
    changed_.wait(held, [&] { return has_ended_ || waiting.would_deadlock(); });
    return has_ended_;
}

void Player::stop() {
    Lock held = lock();
    ask_to_stop();
    if (!served())
        await_end(held);
}

bool Player::close() {
    is_closing_ = true;
    Lock held = lock();
    ask_to_stop();
    return await_end(held);
}

bool Player::wait(Timeout timeout) {
    Lock held = lock();
    if (timeout)
        changed_.wait_for(held, *timeout, [&] { return has_ended_; });
    else if (!await_end(held))
        throw Error(Error::Kind::Settings, "A callback cannot wait for its own pipeline to end, ",
                    "nor for one whose callback waits for that.");
    if (has_ended_)
        throw_failure();
    return has_ended_;
}

void Player::wait_until(Lock& lock, const std::function<bool()>& holds, Timeout timeout) {
    const auto is_over = [&] { return holds() || is_stopping_ || failure_ || has_ended_; };
    if (timeout)
        changed_.wait_for(lock, *timeout, is_over);
    else
        changed_.wait(lock, is_over);
}

void Player::call_back(const std::function<void()>& body) {
    if (const Lock held = lock(); is_stopping_ || failure_)
        return;
    guard(body);
}

void Player::guard(const std::function<void()>& body) {
    if (is_exiting())
        return;
    const CallbackScope scope(*this);
    try {
        body();
    } catch (...) {
        fail(std::current_exception());
    }
}

void Player::fail(std::exception_ptr failure) {
    const Lock held = lock();
    if (!failure_)
        failure_ = std::move(failure);
    wake();
}

void Player::wake() {
    gst_bus_post(bus_.get(),
                 gst_message_new_application(nullptr, gst_structure_new_empty(kWakeUp)));
    notify();
}

void Player::run() {
    serve(this);
    const auto handle_waiting = [&] {
        while (const MiniRef<GstMessage> message{gst_bus_pop(bus_.get())})
            handle(message);
    };
    if (gst_element_set_state(pipeline(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
        handle_waiting();
        fail(std::make_exception_ptr(Error(Error::Kind::Runtime, "The pipeline cannot start, and ",
                                           "no element says why. GST_DEBUG=3 may tell.")));
    } else {
        play();
        drain();
    }

    if (sending_end_.valid()) {
        // Whatever holds up the stream also holds up the thread that is sending its end.
        if (!is_drained_) {
            for (const auto& source : sources_of(pipeline()))
                push_from(source.get(), gst_event_new_flush_start);
        }
        sending_end_.wait();
    }
    gst_element_set_state(pipeline(), GST_STATE_NULL);

    const Lock held = lock();
    has_ended_ = true;
    notify();
}

void Player::play() {
    Lock held = lock();
    has_started_ = true;
    notify();
    while (!is_drained_ && !is_stopping_ && !failure_) {
        if (is_ending_)
            end_sources();
        held.unlock();
        handle(MiniRef<GstMessage>(gst_bus_timed_pop(bus_.get(), GST_CLOCK_TIME_NONE)));
        held.lock();
    }
}

bool Player::is_playing() const {
    GstState state = GST_STATE_NULL;
    gst_element_get_state(pipeline(), &state, nullptr, 0);
    return state == GST_STATE_PLAYING;
}

void Player::drain() {
    const Elements sources = sources_of(pipeline());
    const auto has_pads = [](const auto& source) { return !src_pads_of(source.get()).empty(); };
    // A source that has not connected yet has recorded nothing, and has no pad to send an end on.
    if (!is_playing() && !std::all_of(sources.begin(), sources.end(), has_pads))
        return;

    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (!is_drained_ && (!broken_ || is_playing())) {
        end_sources();
        const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
        if (left.count() <= 0)
            return fail(std::make_exception_ptr(
                Error(Error::Kind::Runtime, "The stream did not end within ", kPatience.count(),
                      " seconds, and was cut off. A recording may be incomplete.")));
        handle(MiniRef<GstMessage>(gst_bus_timed_pop(bus_.get(), left.count())));
    }
}

void Player::end_sources() {
    if (sending_end_.valid())
        return;
    auto broken = broken_ ? another_ref(broken_.get()) : nullptr;
    sending_end_ = std::async(std::launch::async, [this, broken = std::move(broken)] {
        serve(this);
        // An element that has failed may pass nothing on, not even the end.
        if (broken && !is_source(broken.get()))
            push_from(broken.get(), gst_event_new_eos);
        for (const auto& source : sources_of(pipeline()))
            end_source(source.get());
        // It repeats its picture for ever, and swallows the end of its input.
        for (const auto& repeater : elements_in(pipeline(), "imagefreeze"))
            push_from(repeater.get(), gst_event_new_eos);
    });
}

void Player::handle(const MiniRef<GstMessage>& message) {
    if (!message || gst_message_has_name(message.get(), kWakeUp))
        return;
    for (const auto& listener : listeners_) {
        if (!is_closing_)
            guard([&] { listener(message.get()); });
    }

    switch (message->type) {
    case GST_MESSAGE_EOS:
        is_drained_ = true;
        break;
    case GST_MESSAGE_ERROR:
        if (!broken_)
            broken_ = outermost(message->src);
        fail(std::make_exception_ptr(error_of(message.get())));
        break;
    case GST_MESSAGE_LATENCY:
        gst_bin_recalculate_latency(GST_BIN(pipeline()));
        break;
    case GST_MESSAGE_CLOCK_LOST:
        // Going through PAUSED chooses another clock, but would wait for the end to be sent.
        if (!sending_end_.valid()) {
            gst_element_set_state(pipeline(), GST_STATE_PAUSED);
            gst_element_set_state(pipeline(), GST_STATE_PLAYING);
        }
        break;
    default:
        break;
    }
}

} // namespace npu::app
