#pragma once

#include <set>

#include "npu/image.h"
#include "track/timeline.h"

namespace npu {

/// Decides what to pixelate so that objects of some classes cannot be recognised. In doubt it hides
/// more, up to the whole frame.
class Privacy {
public:
    using Time = StreamTime;

    static constexpr size_t kMaxObjects = 500;

    struct Rule {
        std::string classes;   ///< Labels or numbers, between commas.
        Time max_age{};        ///< Of results that still count as knowing the frame.
        float least_score = 0; ///< Of a candidate. Objects are hidden whatever they score.
    };

    /// Takes in each frame, with null if it has no results. Throws if a class is unknown.
    void observe(const Rule& rule, const Results* results, Size picture, const Timeline& timeline);

    /// These are about the frame that was last observed.
    bool hides_anything() const { return hides_all_ || !patches_.empty(); }
    void hide(const Image& frame, const Rect& visible) const;

private:
    struct Stage {
        std::shared_ptr<const std::vector<std::string>> labels;
        bool matters = false;
        std::optional<Time> seen; ///< When the last frame that it gave results for was taken.
        bool dropped = false;     ///< Those results were cut short by a limit.
        bool in_doubt = true;
    };

    struct Sighting {
        Box box;
        Time time;
    };

    struct Patch {
        Box box;
        int block;
    };

    void resolve(const std::string& classes, const std::vector<StageReport>& reports);
    bool add_class(std::string_view word, size_t stage, const std::vector<StageReport>& reports);
    void follow_stages(const std::vector<StageReport>& reports, const Timeline& timeline,
                       Time max_age);
    std::vector<Sighting> sightings_in(const Results& results) const;
    void collect(const Object& object, Time time, std::vector<Sighting>& found) const;
    void add_candidates(const std::vector<StageReport>& reports, float least_score,
                        std::vector<Sighting>& found) const;
    Time time_of_places(const std::vector<StageReport>& reports, size_t stage) const;
    void remember(std::vector<Sighting> fresh, Time max_age);
    void plan_patches();

    std::string classes_;
    std::set<std::string> labels_;
    std::set<int> class_ids_;
    std::vector<Stage> stages_;

    Size picture_;
    Time now_{};
    std::vector<Sighting> sightings_;
    std::vector<Patch> patches_;
    bool hides_all_ = false;
};

} // namespace npu
