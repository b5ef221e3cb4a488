#pragma once

#include <gmock/gmock.h>

#include "track/tracker.h"

namespace npu::test {

using namespace std::chrono_literals;

/// 40 by 80 pixels, standing on the point.
inline Object person(float x, float y = 200, float score = 0.9F) {
    return {{0, "person", score, "model"}, {x - 20, y - 80, x + 20, y}};
}

inline Results results_of(std::vector<Object> objects) {
    Results results;
    results.objects = std::move(objects);
    results.stages = {{"model"}};
    return results;
}

inline Results not_inferred() {
    Results results;
    results.stages = {{"model", false}};
    return results;
}

/// A stream of 25 frames a second.
class Stream : public testing::Test {
protected:
    void wait(std::chrono::nanoseconds time) {
        if (stamp_.pts_ns)
            *stamp_.pts_ns += time.count();
    }

    FrameStamp stamp_{{640, 480}, 100'000'000'000, 40ms};
};

class Tracking : public Stream {
protected:
    Results pass(Results results) {
        wait(stamp_.period);
        tracker_.track(results, stamp_, settings_);
        return results;
    }

    std::vector<Object> see(std::vector<Object> objects) {
        return pass(results_of(std::move(objects))).objects;
    }

    /// 0 for an object without a track.
    uint64_t id_of(const Object& object) { return see({object}).at(0).track_id.value_or(0); }

    /// For a second, at 100 pixels a second, to x = 200.
    uint64_t walk() {
        for (int x = 100; x < 200; x += 4)
            see({person(x)});
        return id_of(person(200));
    }

    void miss(std::chrono::milliseconds time) {
        for (int frame = 0; frame < time / stamp_.period; ++frame)
            ASSERT_THAT(see({}), testing::IsEmpty());
    }

    Tracker tracker_;
    TrackSettings settings_;
};

} // namespace npu::test
