#include <cmath>
#include <deque>

#include <opencv2/core.hpp>

#include "benchmarks/growth.h"
#include "benchmarks/harness.h"
#include "npu/error.h"
#include "track/tracker.h"

namespace npu::bench {

namespace {

/// People who walk in circles, each through the paths of its neighbours. Now and then one is
/// missed, or scores low.
class Crowd {
public:
    Crowd(int count, int seed) : frames_(kFramesInALap) {
        const int columns = std::ceil(std::sqrt(count));
        const float step = kFrameSize.width / (columns + 2.0F);
        for (int frame = 0; frame < kFramesInALap; ++frame) {
            for (int index = 0; index < count; ++index) {
                const float angle = index * (1 + seed) + frame * 2 * M_PI / kFramesInALap;
                const int row = index / columns;
                const float x = step * (1 + index % columns + std::cos(angle));
                const float y = step * (1 + row + std::sin(angle)) / 2;
                if (const int luck = (frame * 7 + index * 13 + seed) % 50; luck != 0)
                    frames_[frame].push_back(
                        {{0, "person", luck < 5 ? 0.3F : 0.9F - 0.3F * index / count},
                         {x, y, x + step / 4, y + step * 0.6F}});
            }
            std::stable_sort(frames_[frame].begin(), frames_[frame].end(),
                             [](const Object& a, const Object& b) { return a.score > b.score; });
        }
    }

    /// A copy, as the element makes one.
    Results next() {
        Results results;
        results.objects = frames_[shown_++ % kFramesInALap];
        return results;
    }

    FrameStamp stamp() const { return {kFrameSize, shown_ * 33'333'333}; }

private:
    static constexpr int kFramesInALap = 200;

    std::vector<std::vector<Object>> frames_;
    uint64_t shown_ = 0;
};

/// The core of SORT: a Kalman filter with full matrices, and the overlap of every pair. It matches
/// greedily, which is less work than an optimal assignment, and keeps no trails.
class PlainTracker {
public:
    PlainTracker() {
        for (int axis = 0; axis < 4; ++axis)
            step_(axis, axis + 4) = 1;
    }

    void track(Results& results) {
        for (Track& track : tracks_) {
            track.state = step_ * track.state;
            track.covariance = step_ * track.covariance * step_.t() + Square::eye() * 0.01;
            ++track.age;
        }
        for (Object& object : results.objects) {
            const Box& box = object.box;
            Track& track = best_for(box);
            const auto spread = observe_ * track.covariance * observe_.t() + cv::Matx44f::eye();
            const auto gain = track.covariance * observe_.t() * spread.inv(cv::DECOMP_CHOLESKY);
            track.state +=
                gain * (cv::Vec4f(box.x1, box.y1, box.x2, box.y2) - observe_ * track.state);
            track.covariance = (Square::eye() - gain * observe_) * track.covariance;
            track.age = 0;
            object.track_id = track.id;
        }
        const auto is_lost = [](const Track& track) { return track.age > 1; };
        tracks_.erase(std::remove_if(tracks_.begin(), tracks_.end(), is_lost), tracks_.end());
    }

private:
    using Square = cv::Matx<float, 8, 8>;

    struct Track {
        uint64_t id;
        cv::Vec<float, 8> state;
        Square covariance = Square::eye() * 10;
        int age = 0;
    };

    Track& best_for(const Box& box) {
        Track* best = nullptr;
        float most = 0.3F;
        for (Track& track : tracks_) {
            const auto& at = track.state;
            const float overlap = track.age > 0 ? iou(box, {at[0], at[1], at[2], at[3]}) : 0;
            if (overlap > most) {
                most = overlap;
                best = &track;
            }
        }
        return best ? *best
                    : tracks_.emplace_back(
                          Track{++last_id_, {box.x1, box.y1, box.x2, box.y2, 0, 0, 0, 0}});
    }

    Square step_ = Square::eye();
    cv::Matx<float, 4, 8> observe_ = cv::Matx<float, 4, 8>::eye();
    std::vector<Track> tracks_;
    uint64_t last_id_ = 0;
};

void require_most_followed(const Results& results, int count) {
    const auto has_id = [](const Object& object) { return object.track_id.has_value(); };
    if (std::count_if(results.objects.begin(), results.objects.end(), has_id) < count * 0.8)
        throw Error(Error::Kind::Runtime, "A tracker has lost its objects");
}

/// Each call tracks the next frame of `crowds` crowds, each with its own tracker.
std::function<void(int)> tracking(int crowds, int count) {
    struct Scene {
        Crowd crowd;
        Tracker tracker{};
    };
    const auto scenes = std::make_shared<std::deque<Scene>>();
    for (int index = 0; index < crowds; ++index)
        scenes->push_back({Crowd(count, index)});
    return [scenes, count](int) {
        for (auto& [crowd, tracker] : *scenes) {
            Results results = crowd.next();
            tracker.track(results, crowd.stamp(), {});
            require_most_followed(results, count);
        }
    };
}

Contender tracking_plainly(int count) {
    return {"Matrix Kalman, all pairs, greedy",
            [count, crowd = Crowd(count, 0), tracker = PlainTracker()](int) mutable {
                Results results = crowd.next();
                tracker.track(results);
                require_most_followed(results, count);
            }};
}

const Group kTrack("track", [](Bench& bench) {
    bench.compare("Tracking, 100 objects", tracking(1, 100), {tracking_plainly(100)});
    bench.compare("Tracking, 1,000 objects", tracking(1, 1000),
                  {tracking_plainly(1000), {"ten times 100", tracking(10, 100), kLinearGrowth}});
});

} // namespace

} // namespace npu::bench
