#include "npu/pipeline.h"

#include <map>

#include "app/callback_thread.h"
#include "app/inlet.h"
#include "app/outlet.h"
#include "embed/process_claim.h"

namespace npu {

namespace {

/// Few enough that a camera keeps buffers to fill, and a file is not decoded into memory.
constexpr size_t kFramesAwaitingPull = 2;

} // namespace

struct Pipeline::State {
    explicit State(const std::string& launch_line)
        : player(launch_line), appsrcs(app::elements_in(player.pipeline(), "appsrc")),
          appsinks(app::elements_in(player.pipeline(), "appsink")) {}

    static State& of(const Pipeline& pipeline) {
        refuse_after_fork();
        if (State* state = pipeline.state_.get())
            return *state;
        app::yield_to_exit();
        throw Error(Error::Kind::Settings, "This Pipeline has been moved from. Use the one that ",
                    "it was moved to.");
    }

    /// Until it has stopped, streaming threads use the inlets and outlets, and callbacks the owner.
    static void close(std::unique_ptr<State>& state) {
        if (!state || is_forked() || app::is_exiting())
            return abandon(state);
        if (state->player.close())
            return state.reset();
        std::thread([last = std::move(state)] { last->player.close(); }).detach();
    }

    void launch() {
        player.launch([&] {
            claim_process();
            connect();
        });
    }

    app::Outlet& outlet_at(GstElement* element) {
        return outlets.try_emplace(element, player, element).first->second;
    }

    void connect() {
        for (const auto& appsink : appsinks)
            outlet_at(appsink.get());
        // A program that pushes first and pulls later would wait for itself at any limit.
        for (auto& [element, outlet] : outlets)
            outlet.connect(appsrcs.empty() ? kFramesAwaitingPull : 0);
        for (const auto& appsrc : appsrcs)
            inlets.try_emplace(appsrc.get(), player, appsrc.get());
    }

    app::Player player;
    const app::Elements appsrcs;
    const app::Elements appsinks;
    // Neither changes after the start.
    std::map<GstElement*, app::Inlet> inlets;
    std::map<GstElement*, app::Outlet> outlets;
};

Pipeline::Pipeline(const std::string& launch_line) {
    refuse_after_fork();
    state_ = std::make_unique<State>(launch_line);
}

Pipeline::Pipeline(Pipeline&& other) noexcept = default;

Pipeline& Pipeline::operator=(Pipeline&& other) noexcept {
    if (this != &other) {
        State::close(state_);
        state_ = std::move(other.state_);
    }
    return *this;
}

Pipeline::~Pipeline() {
    State::close(state_);
}

void Pipeline::on_frame(std::function<void(const Frame&)> callback, const std::string& element) {
    State& state = State::of(*this);
    GstElement* pipeline = state.player.pipeline();
    GstElement* chosen = nullptr;
    if (!element.empty())
        chosen = app::find_element(pipeline, element);
    else if (!state.appsinks.empty())
        chosen = app::choose(state.appsinks, "", "appsink");
    else
        chosen = app::choose(app::last_of_ours(pipeline), "", "gst-npu element");

    const auto lock = state.player.lock();
    state.player.require_unstarted();
    state.outlet_at(chosen).add(std::move(callback));
}

void Pipeline::on_message(std::function<void(GstMessage*)> callback) {
    State::of(*this).player.on_message(std::move(callback));
}

void Pipeline::start() {
    State& state = State::of(*this);
    state.launch();
    state.player.wait_for_start();
}

bool Pipeline::push(const Image& image, std::optional<std::chrono::nanoseconds> pts,
                    const std::string& element) {
    State& state = State::of(*this);
    GstElement* appsrc = app::choose(state.appsrcs, element, "appsrc");
    start();
    const auto inlet = state.inlets.find(appsrc);
    return inlet != state.inlets.end() && inlet->second.push(image, pts);
}

std::optional<Frame> Pipeline::pull(std::optional<std::chrono::milliseconds> timeout,
                                    const std::string& element) {
    State& state = State::of(*this);
    GstElement* appsink = app::choose(state.appsinks, element, "appsink");
    start();
    const auto outlet = state.outlets.find(appsink);
    return outlet != state.outlets.end() ? outlet->second.pull(timeout) : std::nullopt;
}

void Pipeline::set(const std::string& element, const std::string& property,
                   const std::string& value) {
    GstElement* pipeline = State::of(*this).player.pipeline();
    app::set_property(app::find_element(pipeline, element), property, value);
}

void Pipeline::end() {
    State::of(*this).player.end();
}

bool Pipeline::wait(std::optional<std::chrono::milliseconds> timeout) {
    State& state = State::of(*this);
    state.launch();
    return state.player.wait(timeout);
}

void Pipeline::stop() noexcept {
    if (State* state = state_.get(); state && !is_forked())
        state->player.stop();
}

GstElement* Pipeline::element(const std::string& name) const {
    GstElement* pipeline = State::of(*this).player.pipeline();
    return name.empty() ? pipeline : app::find_element(pipeline, name);
}

} // namespace npu
