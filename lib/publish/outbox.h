#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

namespace npu {

/// A bounded queue of messages. It drops the oldest to make room, but those with events last.
class Outbox {
public:
    static constexpr size_t kMaxBytes = 8 << 20;
    /// A broker hangs up on a message that is too large for it, which must not block the rest.
    static constexpr int kMaxFailures = 3;

    struct Message {
        uint64_t number = 0; ///< Rises from each to the next.
        bool has_events = false;
        std::string text;
        std::string subtopic{};
        int failures = 0; ///< Sessions that ended while it was the next to be acknowledged.
    };

    explicit Outbox(size_t max_messages, uint64_t dropped = 0)
        : max_messages_(max_messages), dropped_(dropped) {}

    /// Also takes back one that could not be delivered, into its old place.
    void put(Message message);
    std::optional<Message> take_oldest();

    size_t size() const { return plain_.size() + with_events_.size(); }
    uint64_t dropped() const { return dropped_; }

private:
    Message pop(std::deque<Message>& queue);

    size_t max_messages_;
    std::deque<Message> plain_;
    std::deque<Message> with_events_;
    size_t bytes_ = 0;
    uint64_t dropped_;
};

} // namespace npu
