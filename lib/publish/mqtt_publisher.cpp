#include "publish/mqtt_publisher.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <utility>

#include <sys/eventfd.h>
#include <unistd.h>

#include "base/handle.h"
#include "npu/error.h"
#include "publish/json_line.h"
#include "publish/mqtt_session.h"

namespace npu {

namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;
using std::chrono::seconds;

/// Below the 20 from which libmosquitto would queue messages itself.
constexpr size_t kMaxInFlight = 16;
constexpr size_t kMaxTopicBytes = 1024;
constexpr size_t kMaxWarnings = 16;
constexpr milliseconds kFirstPause{250};
constexpr milliseconds kLongestPause{8000};
constexpr seconds kDrainTime{2};
constexpr seconds kStopTime{1};
/// Repeating the status also corrects the will of an earlier run, which may come after it.
constexpr seconds kStatusPeriod{10};

bool has(const std::vector<int>& ids, int id) {
    return std::find(ids.begin(), ids.end(), id) != ids.end();
}

/// Wakes a thread that is in poll().
class Bell {
public:
    Bell() : descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
        if (descriptor_ < 0)
            throw Error(Error::Kind::Runtime, "Cannot start MQTT: ", g_strerror(errno), ".");
    }
    Bell(const Bell&) = delete;
    Bell& operator=(const Bell&) = delete;
    ~Bell() { close(descriptor_); }

    int descriptor() const { return descriptor_; }
    void ring() const { eventfd_write(descriptor_, 1); }
    void silence() const {
        eventfd_t rings = 0;
        eventfd_read(descriptor_, &rings);
    }

private:
    int descriptor_;
};

} // namespace

/// The thread co-owns it, for a look-up or a connect() cannot be interrupted, and is left behind.
class MqttPublisher::Courier {
public:
    Courier(Settings settings, Backlog backlog)
        : settings_(std::move(settings)), name_(concat("the MQTT broker ", settings_.broker.host,
                                                       ", port ", settings_.broker.port)),
          status_topic_(settings_.topic + "/status"),
          client_id_(concat("gstnpu", std::hex, g_random_int(), g_random_int())),
          outbox_(settings_.queue_size, backlog.dropped) {
        for (Outbox::Message& message : backlog.messages)
            put(std::move(message.subtopic), std::move(message.text), message.has_events);
    }

    void run() {
        const std::string will = status_json(false, std::nullopt, settings_.pipeline, false);
        while (wait_to_connect()) {
            try {
                serve(*MqttSession::connect(settings_.broker, client_id_,
                                            {status_topic_, will, true}));
            } catch (const std::exception& error) {
                note_failure(error.what());
            }
        }
    }

    void put(std::string subtopic, std::string text, bool has_events) {
        const std::lock_guard lock(mutex_);
        const uint64_t dropped = outbox_.dropped();
        outbox_.put({next_number_++, has_events, std::move(text), std::move(subtopic)});
        if (outbox_.dropped() > dropped && !std::exchange(is_overflowing_, true))
            warn(concat("The queue for ", name_, " is full, and messages are dropped. Set ",
                        "events-only, or raise queue-size."));
        bell_.ring();
    }

    void retain(const std::string& topic, std::string payload) {
        const std::lock_guard lock(mutex_);
        const auto [kept, is_new] = retained_.try_emplace(topic);
        if (!is_new && kept->second == payload)
            return;
        kept->second = std::move(payload);
        unsent_.insert(topic);
        bell_.ring();
    }

    void set_camera_online(bool is_online) {
        if (is_camera_online_.exchange(is_online) != is_online)
            bell_.ring();
    }

    uint64_t undelivered() {
        const std::lock_guard lock(mutex_);
        return outbox_.dropped() + waiting();
    }

    uint64_t dropped() {
        const std::lock_guard lock(mutex_);
        return outbox_.dropped();
    }

    void drain() {
        std::unique_lock lock(mutex_);
        ask_for_last_try();
        changed_.wait_for(lock, kDrainTime, [&] { return waiting() == 0 || !owes_last_try_; });
        if (waiting() + outbox_.dropped() > 0)
            warn(concat("Of ", next_number_, " messages for ", name_, ", ", outbox_.dropped(),
                        " were dropped and ", waiting(), " are still waiting."));
    }

    /// Returns whether the thread has ended.
    bool stop() {
        std::unique_lock lock(mutex_);
        stop_by_ = Clock::now() + kStopTime;
        bell_.ring();
        ask_for_last_try();
        return changed_.wait_until(lock, *stop_by_, [&] { return has_ended_; });
    }

    /// After stop(). Those in flight are copied, for a thread that was left behind still has them.
    Backlog take_backlog() {
        const std::lock_guard lock(mutex_);
        Backlog backlog{{}, outbox_.dropped()};
        for (const Sent& sent : in_flight_)
            backlog.messages.push_back(sent.message);
        while (auto message = outbox_.take_oldest())
            backlog.messages.push_back(std::move(*message));
        return backlog;
    }

    std::vector<std::string> take_warnings() {
        const std::lock_guard lock(mutex_);
        return std::exchange(warnings_, {});
    }

private:
    enum class Next { GoOn, SayGoodbye, HangUp };

    struct Sent {
        Outbox::Message message;
        int id = 0;
    };

    size_t waiting() const { return outbox_.size() + in_flight_.size(); }

    /// The broker may have come back during a pause.
    void ask_for_last_try() {
        owes_last_try_ = waiting() > 0;
        changed_.notify_all();
    }

    void warn(std::string text) {
        if (warnings_.size() < kMaxWarnings)
            warnings_.push_back(std::move(text));
    }

    bool wait_to_connect() {
        std::unique_lock lock(mutex_);
        // At random, so that a fleet does not return all at once.
        changed_.wait_for(lock, pause_ * g_random_double_range(0.5, 1),
                          [&] { return stop_by_ || owes_last_try_; });
        pause_ = std::clamp(2 * pause_, kFirstPause, kLongestPause);
        has_ended_ = stop_by_ && (!owes_last_try_ || waiting() == 0 || Clock::now() >= *stop_by_);
        changed_.notify_all();
        return !has_ended_;
    }

    void note_success() {
        const std::lock_guard lock(mutex_);
        failure_.clear();
    }

    void note_failure(const std::string& cause) {
        const std::lock_guard lock(mutex_);
        owes_last_try_ = false;
        if (!in_flight_.empty())
            ++in_flight_.front().message.failures;
        for (Sent& sent : std::exchange(in_flight_, {}))
            outbox_.put(std::move(sent.message));
        if (std::exchange(failure_, cause) != cause)
            warn(concat("Cannot publish to ", name_, ": ", cause, ". Trying again; check broker ",
                        "and credentials if this lasts."));
        changed_.notify_all();
    }

    int publish_status(MqttSession& session, bool is_online, bool is_camera_online) {
        const std::string status =
            status_json(is_online, dropped(), settings_.pipeline, is_camera_online);
        return session.publish({status_topic_, status, true});
    }

    void send_waiting(MqttSession& session) {
        std::unique_lock lock(mutex_);
        while (in_flight_.size() < kMaxInFlight) {
            auto next = outbox_.take_oldest();
            if (!next)
                return;
            // It is in flight before it has an id, so that it counts, and survives a failure.
            Sent& sent = in_flight_.emplace_back(Sent{std::move(*next)});
            lock.unlock();
            sent.id = session.publish(
                {concat(settings_.topic, '/', sent.message.subtopic), sent.message.text});
            lock.lock();
        }
    }

    /// Returns the id of the last, or 0 if none waits.
    int send_retained(MqttSession& session, bool also_sent_ones) {
        std::map<std::string, std::string> due;
        {
            const std::lock_guard lock(mutex_);
            if (also_sent_ones)
                due = retained_;
            for (const std::string& topic : std::exchange(unsent_, {}))
                due.emplace(topic, retained_[topic]);
        }
        int id = 0;
        for (const auto& [topic, payload] : due)
            id = session.publish({topic, payload, true});
        return id;
    }

    void note_delivered(const std::vector<int>& ids) {
        if (ids.empty())
            return;
        const std::lock_guard lock(mutex_);
        const size_t before = in_flight_.size();
        in_flight_.remove_if([&](const Sent& sent) { return has(ids, sent.id); });
        if (in_flight_.size() < before)
            pause_ = kFirstPause;
        is_overflowing_ &= waiting() > 0;
        changed_.notify_all();
    }

    Next what_next() {
        const std::lock_guard lock(mutex_);
        if (!stop_by_)
            return Next::GoOn;
        if (Clock::now() >= *stop_by_)
            return Next::HangUp;
        return waiting() == 0 ? Next::SayGoodbye : Next::GoOn;
    }

    void serve(MqttSession& session) {
        note_success();
        Clock::time_point status_due;
        bool was_camera_online = false;
        int awaited = send_retained(session, true);
        for (bell_.silence(); what_next() == Next::GoOn; bell_.silence()) {
            const bool is_camera_online = is_camera_online_;
            if (std::exchange(was_camera_online, is_camera_online) != is_camera_online ||
                Clock::now() >= status_due) {
                publish_status(session, true, is_camera_online);
                status_due = Clock::now() + kStatusPeriod;
            }
            send_waiting(session);
            // A slow broker gets fewer of them, and no queue grows.
            if (awaited == 0)
                awaited = send_retained(session, false);
            const std::vector<int> delivered = session.exchange(bell_.descriptor());
            note_delivered(delivered);
            if (has(delivered, awaited))
                awaited = 0;
        }
        send_retained(session, false);
        const int goodbye = publish_status(session, false, false);
        while (what_next() == Next::SayGoodbye) {
            if (has(session.exchange(-1), goodbye))
                return session.disconnect();
        }
    }

    const Settings settings_;
    const std::string name_;
    const std::string status_topic_;
    /// The same for each session, so that a new one replaces a dead one at the broker.
    const std::string client_id_;
    const Bell bell_;
    std::atomic<bool> is_camera_online_{false};

    std::mutex mutex_;
    std::condition_variable changed_;
    Outbox outbox_;
    std::list<Sent> in_flight_; ///< Oldest first. Only the thread changes it.
    std::map<std::string, std::string> retained_;
    std::set<std::string> unsent_;
    uint64_t next_number_ = 0;
    milliseconds pause_{0};
    std::string failure_; ///< Why there is no session.
    bool owes_last_try_ = false;
    bool is_overflowing_ = false;
    std::vector<std::string> warnings_;
    std::optional<Clock::time_point> stop_by_;
    bool has_ended_ = false;
};

std::string MqttPublisher::Settings::destination() const {
    return concat(topic, " at ", broker.host, ':', broker.port);
}

bool MqttPublisher::Settings::operator==(const Settings& other) const {
    const auto fields = [](const Settings& of) {
        const auto& [host, port, uses_tls, username, password, ca, cert, key] = of.broker;
        return std::tie(host, port, uses_tls, username, password, ca, cert, key, of.topic,
                        of.queue_size, of.pipeline);
    };
    return fields(*this) == fields(other);
}

std::string MqttPublisher::checked_topic(const std::string& topic) {
    std::string bare = topic.substr(0, topic.find_last_not_of('/') + 1);
    bool is_valid = !bare.empty() && bare.size() <= kMaxTopicBytes && bare[0] != '$' &&
                    g_utf8_validate(bare.c_str(), bare.size(), nullptr);
    for (const char* at = bare.c_str(); is_valid && *at; at = g_utf8_next_char(at))
        is_valid = *at != '+' && *at != '#' && g_unichar_isprint(g_utf8_get_char(at));
    if (!is_valid)
        throw Error(Error::Kind::Settings, "topic is \"", topic.substr(0, 80), "\". Use up to ",
                    kMaxTopicBytes, " bytes of printable UTF-8, without the wildcards + and #, ",
                    "and without a $ at the start.");
    return bare;
}

MqttPublisher::MqttPublisher(Settings settings, Backlog backlog) {
    MqttSession::expect_support();
    courier_ = std::make_shared<Courier>(std::move(settings), std::move(backlog));
    thread_ = std::thread(&Courier::run, courier_);
}

MqttPublisher::~MqttPublisher() {
    if (thread_.joinable())
        finish();
}

MqttPublisher::Backlog MqttPublisher::finish() {
    if (courier_->stop())
        thread_.join();
    else
        thread_.detach();
    return courier_->take_backlog();
}

void MqttPublisher::publish(std::string subtopic, std::string text, bool has_events) {
    courier_->put(std::move(subtopic), std::move(text), has_events);
}

void MqttPublisher::retain(const std::string& topic, std::string payload) {
    courier_->retain(topic, std::move(payload));
}

uint64_t MqttPublisher::dropped() const {
    return courier_->dropped();
}

void MqttPublisher::set_camera_online(bool is_online) {
    courier_->set_camera_online(is_online);
}

uint64_t MqttPublisher::undelivered() const {
    return courier_->undelivered();
}

void MqttPublisher::drain() {
    courier_->drain();
}

std::vector<std::string> MqttPublisher::take_warnings() {
    return courier_->take_warnings();
}

} // namespace npu
