#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <string>

namespace npu {

/// Keeps the last seconds of encoded video, from a key frame on, and cuts clips around events.
class ClipCutter {
public:
    using Time = std::chrono::nanoseconds;

    /// An event after this begins a new clip, so that a busy scene does not make one endless file.
    static constexpr std::chrono::minutes kLongestClip{5};

    /// One encoded frame.
    struct Packet {
        Time time{}; ///< When it is shown.
        bool is_key = false;
        size_t size = 0;
        std::shared_ptr<void> data{};
    };

    class Sink {
    public:
        virtual ~Sink() = default;
        virtual void begin(const std::string& name) = 0;
        virtual void write(const Packet& packet) = 0;
        virtual void end() = 0;
    };

    struct Settings {
        Time before{};
        Time after{};
        size_t max_bytes = 0; ///< Of the video that is kept. Clips then begin later.
    };

    ClipCutter(Settings settings, Sink& sink) : settings_(settings), sink_(sink) {}

    /// In the order of decoding.
    void add(Packet packet);
    /// Returns the name of the clip that shows this time: an open one that would overlap, or else
    /// a new one called `name`. Empty if there has been no key frame.
    std::string cover(Time event, const std::string& name);
    /// Ends the clip, and forgets the video.
    void finish();

private:
    struct Clip {
        std::string name;
        Time start;
        Time end;
    };

    void write_due();
    void close();
    void trim();

    const Settings settings_;
    Sink& sink_;
    std::deque<Packet> kept_;
    size_t bytes_ = 0;
    Time latest_{};
    std::optional<Clip> clip_;
    size_t unwritten_ = 0; ///< The last of `kept_`, which the clip gets if an event extends it.
};

} // namespace npu
