#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace npu {

/// Keeps a value for each object of a stream, for as long as that object may come again. It is
/// known by its track, or else by its id, which lasts while it is predicted or moves with a parent.
template <typename T>
class ObjectMemory {
public:
    /// Longer than a tracker usually waits for a hidden object.
    static constexpr uint64_t kFramesForATrack = 600;

    /// Forgets the objects that have not been asked for in time.
    void begin_frame(uint64_t number) {
        frame_ = number;
        for (auto entry = entries_.begin(); entry != entries_.end();) {
            const bool is_track = entry->first.first;
            const bool is_gone =
                frame_ - entry->second.asked_in > (is_track ? kFramesForATrack : 1);
            entry = is_gone ? entries_.erase(entry) : std::next(entry);
        }
    }

    T* find(uint64_t id, std::optional<uint64_t> track) {
        const auto found = entries_.find(key_of(id, track));
        if (found == entries_.end())
            return nullptr;
        found->second.asked_in = frame_;
        return &found->second.value;
    }

    void put(uint64_t id, std::optional<uint64_t> track, T value) {
        entries_[key_of(id, track)] = {std::move(value), frame_};
    }

private:
    using Key = std::pair<bool, uint64_t>;

    struct Entry {
        T value;
        uint64_t asked_in = 0;
    };

    static Key key_of(uint64_t id, std::optional<uint64_t> track) {
        return {track.has_value(), track.value_or(id)};
    }

    uint64_t frame_ = 0;
    std::map<Key, Entry> entries_;
};

} // namespace npu
