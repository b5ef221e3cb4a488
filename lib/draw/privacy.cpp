#include "draw/privacy.h"

#include <algorithm>
#include <cmath>

#include "base/parse.h"
#include "draw/pixelate.h"

namespace npu {

namespace {

using namespace std::chrono_literals;

/// Detectors miss an object for a frame or two, and one frame is enough to recognise it.
constexpr Privacy::Time kLeastMemory = 500ms;

/// Of a box's size, on each side: boxes are tight, and often cut off hair or a hand.
constexpr float kMargin = 0.1F;

/// An object may cover its own length or this much of the picture's width in a second.
constexpr float kWidthsPerSecond = 0.25F;

/// Two boxes that overlap more are taken for one object.
constexpr float kSameObjectIou = 0.3F;

/// Patches that add up to more pictures than this are not worth their time.
constexpr float kMaxCoverage = 4;

constexpr int kBlocksPerObject = 8;
constexpr int kBlocksPerFrame = 16;

/// A power of two, so that it seldom changes and the blocks of neighbours line up.
int block_for(float length, int most_blocks) {
    int block = 8;
    while (block * most_blocks < length)
        block *= 2;
    return block;
}

bool has_label(const std::vector<std::string>& labels, size_t class_id) {
    return class_id < labels.size() && !labels[class_id].empty();
}

/// Whether the patch for `hidden` covers `box` too, with half its margin to spare.
bool is_hidden_with(const Box& box, const Box& hidden) {
    const float x = kMargin / 2 * hidden.width();
    const float y = kMargin / 2 * hidden.height();
    return box.x1 >= hidden.x1 - x && box.y1 >= hidden.y1 - y && box.x2 <= hidden.x2 + x &&
           box.y2 <= hidden.y2 + y;
}

Error unknown_class(std::string_view word, const std::vector<StageReport>& reports) {
    constexpr size_t kExamples = 5;
    std::vector<std::string> examples;
    bool has_detector = false;
    for (const StageReport& report : reports) {
        if (!report.object_labels)
            continue;
        has_detector = true;
        const size_t most = examples.size() + kExamples;
        for (const std::string& label : *report.object_labels) {
            if (!label.empty() && examples.size() < most)
                examples.push_back(label);
        }
    }
    if (!has_detector)
        return {Error::Kind::Settings, "pixelate needs npudecode or npucolordetect before ",
                "this element. A classifier or npuimport cannot tell that a frame has nothing ",
                "to hide."};
    return {Error::Kind::Settings,
            concat("pixelate has \"", word, "\", which no detector before this element gives, so ",
                   "nothing would be hidden. Give class numbers or labels between commas",
                   examples.empty() ? "" : ", such as ", join(examples, ","),
                   ", and do not leave them out of the decoder's classes.")};
}

} // namespace

void Privacy::observe(const Rule& rule, const Results* results, Size picture,
                      const Timeline& timeline) {
    if (!(picture == picture_))
        *this = {};
    picture_ = picture;
    now_ = timeline.now();
    patches_.clear();
    hides_all_ = true;
    if (!results)
        return;

    resolve(rule.classes, results->stages);
    follow_stages(results->stages, timeline, rule.max_age);
    std::vector<Sighting> fresh = sightings_in(*results);
    add_candidates(results->stages, rule.least_score, fresh);
    if (fresh.size() > kMaxObjects)
        return;
    remember(std::move(fresh), rule.max_age);
    for (size_t index = 0; index < stages_.size(); ++index) {
        if (stages_[index].in_doubt && !results->stages[index].refines)
            return;
    }
    if (sightings_.size() <= kMaxObjects)
        plan_patches();
}

void Privacy::hide(const Image& frame, const Rect& visible) const {
    // Both reach beyond a crop, which not every sink applies.
    if (hides_all_)
        draw::pixelate(frame, {0, 0, HUGE_VALF, HUGE_VALF},
                       block_for(std::max(picture_.width, picture_.height), kBlocksPerFrame));
    const Transform to_frame{1, 1, static_cast<float>(visible.x), static_cast<float>(visible.y)};
    for (const Patch& patch : patches_)
        draw::pixelate(frame, to_frame(patch.box), patch.block);
}

void Privacy::resolve(const std::string& classes, const std::vector<StageReport>& reports) {
    const auto is_known = [](const Stage& stage, const StageReport& report) {
        return stage.labels == report.object_labels;
    };
    if (classes == classes_ &&
        std::equal(stages_.begin(), stages_.end(), reports.begin(), reports.end(), is_known))
        return;

    // Until all is resolved, so that an error is raised again.
    classes_.clear();
    labels_.clear();
    class_ids_.clear();
    stages_.resize(reports.size());
    for (size_t index = 0; index < reports.size(); ++index) {
        stages_[index].labels = reports[index].object_labels;
        stages_[index].matters = false;
    }
    const auto names = words(classes, ",;");
    if (names.empty())
        throw unknown_class(classes, reports);
    for (const std::string_view name : names) {
        bool is_class = false;
        for (size_t index = 0; index < reports.size(); ++index)
            is_class |= add_class(unquote(name), index, reports);
        if (!is_class)
            throw unknown_class(name, reports);
    }
    classes_ = classes;
}

bool Privacy::add_class(std::string_view word, size_t stage,
                        const std::vector<StageReport>& reports) {
    const auto& labels = stages_[stage].labels;
    if (!labels)
        return false;
    bool is_class = false;
    for (const std::string& label : *labels) {
        if (!label.empty() && same_name(word, label)) {
            labels_.insert(label);
            is_class = true;
        }
    }
    const int id = is_class ? -1 : to_int(word).value_or(-1);
    if (id >= 0 && (labels->empty() || has_label(*labels, id))) {
        class_ids_.insert(id);
        is_class = true;
    }
    if (!is_class)
        return false;

    // A model that looks inside objects is as blind as those that find them.
    for (size_t index = reports[stage].refines ? 0 : stage; index <= stage; ++index)
        stages_[index].matters |= stages_[index].labels != nullptr;
    return true;
}

void Privacy::follow_stages(const std::vector<StageReport>& reports, const Timeline& timeline,
                            Time max_age) {
    for (size_t index = 0; index < reports.size(); ++index) {
        const StageReport& report = reports[index];
        Stage& stage = stages_[index];
        if (report.inferred) {
            stage.seen = report.late_from ? timeline.time_of(*report.late_from) : now_;
            stage.dropped = report.dropped > 0;
        }
        const bool is_current = report.inferred && !report.late_from;
        // Earlier looks inside objects say nothing of one that has come since.
        const bool is_recent = !report.refines && stage.seen && now_ - *stage.seen < max_age;
        stage.in_doubt = stage.matters && (stage.dropped || !(is_current || is_recent));
    }
}

std::vector<Privacy::Sighting> Privacy::sightings_in(const Results& results) const {
    bool insides_in_doubt = false;
    for (size_t index = 0; index < stages_.size(); ++index)
        insides_in_doubt |= stages_[index].in_doubt && results.stages[index].refines;

    std::vector<Sighting> found;
    for (const Object& object : results.objects) {
        Time time = now_;
        for (size_t index = 0; index < stages_.size(); ++index) {
            if (results.stages[index].name == object.stage)
                time = std::min(time, stages_[index].seen.value_or(now_));
        }
        const size_t before = found.size();
        collect(object, time, found);
        if (insides_in_doubt && found.size() == before)
            found.push_back({object.box, time});
    }
    return found;
}

void Privacy::collect(const Object& object, Time time, std::vector<Sighting>& found) const {
    if (labels_.count(object.label) != 0 || class_ids_.count(object.class_id) != 0)
        found.push_back({object.box, time});
    for (const Object& inner : object.objects)
        collect(inner, time, found);
}

void Privacy::add_candidates(const std::vector<StageReport>& reports, float least_score,
                             std::vector<Sighting>& found) const {
    for (size_t index = 0; index < reports.size(); ++index) {
        const auto& labels = stages_[index].labels;
        const Time time = time_of_places(reports, index);
        for (const StageReport::Candidate& candidate : reports[index].candidates) {
            if (found.size() > kMaxObjects)
                return;
            const int id = candidate.class_id;
            const bool is_chosen = class_ids_.count(id) != 0 || (labels && has_label(*labels, id) &&
                                                                 labels_.count((*labels)[id]) != 0);
            const auto hides_it = [&](const Sighting& other) {
                return other.time <= time && is_hidden_with(candidate.box, other.box);
            };
            if (is_chosen && candidate.score >= least_score &&
                std::none_of(found.begin(), found.end(), hides_it))
                found.push_back({candidate.box, time});
        }
    }
}

/// What a model finds inside objects moves with them, so its place is as old as theirs.
Privacy::Time Privacy::time_of_places(const std::vector<StageReport>& reports, size_t stage) const {
    Time time = now_;
    for (size_t index = reports[stage].refines ? 0 : stage; index <= stage; ++index) {
        if (!reports[index].refines && stages_[index].labels)
            time = std::min(time, stages_[index].seen.value_or(now_));
    }
    return time;
}

/// Each fresh sighting replaces one earlier one at most, so that it cannot stand in for a
/// neighbour that was missed.
void Privacy::remember(std::vector<Sighting> fresh, Time max_age) {
    for (const Sighting& sighting : fresh) {
        const auto overlaps_less = [&](const Sighting& a, const Sighting& b) {
            return iou(a.box, sighting.box) < iou(b.box, sighting.box);
        };
        const auto same = std::max_element(sightings_.begin(), sightings_.end(), overlaps_less);
        if (same != sightings_.end() && iou(same->box, sighting.box) > kSameObjectIou)
            sightings_.erase(same);
    }
    // One beyond the limit is kept, as the sign that there are too many.
    for (const Sighting& earlier : sightings_) {
        if (now_ - earlier.time < std::max(max_age, kLeastMemory) && fresh.size() <= kMaxObjects)
            fresh.push_back(earlier);
    }
    sightings_ = std::move(fresh);
}

void Privacy::plan_patches() {
    const Rect whole{0, 0, picture_.width, picture_.height};
    float pixels = 0;
    for (const auto& [box, time] : sightings_) {
        const Box shown = clip(box, whole);
        const float length = std::max(shown.width(), shown.height());
        const float travel = std::chrono::duration<float>(now_ - time).count() *
                             std::max(length, kWidthsPerSecond * picture_.width);
        const float x = kMargin * shown.width() + travel;
        const float y = kMargin * shown.height() + travel;
        const Box grown{shown.x1 - x, shown.y1 - y, shown.x2 + x, shown.y2 + y};
        const Box covered = clip(grown, whole);
        // A NaN, which could be anywhere, stays in the sum.
        pixels += covered.width() * covered.height();
        if (!covered.empty())
            patches_.push_back({grown, block_for(length, kBlocksPerObject)});
    }
    hides_all_ = !(pixels <= kMaxCoverage * picture_.width * picture_.height);
    if (hides_all_)
        patches_.clear();
}

} // namespace npu
