#include "decoders/yolo/head_decoder.h"

#include "decoders/common/selection.h"
#include "decoders/yolo/keypoints.h"
#include "decoders/yolo/readings.h"

namespace npu::yolo {

namespace {

/// False for NaN and infinity too.
bool is_sane(const OrientedBox& box) {
    const Box& sides = box.upright;
    const auto is_near = [](float value) { return std::abs(value) < Suppressor::kFarthest; };
    return !sides.empty() && is_near(sides.x1) && is_near(sides.y1) && is_near(sides.x2) &&
           is_near(sides.y2) && std::isfinite(box.angle);
}

Quad corners_in_picture(const OrientedBox& in_input, const Placement& placement) {
    const Transform to_picture = Transform::between(placement.target, placement.source);
    Quad corners = in_input.corners();
    for (Point& corner : corners)
        corner = to_picture.of(corner);
    return corners;
}

} // namespace

void HeadDecoder::change_to(const Head& head) {
    head_ = head;
    boxes_ = BoxDecoder(head, model_.outputs);
}

bool HeadDecoder::sees_any(const Outputs& outputs) {
    fit_to_shapes(model_, outputs.tensors, head_);
    return !finder_.find(head_, head_.grids, outputs.tensors, DecodeOptions().score_threshold)
                .empty();
}

void HeadDecoder::check_numbered(const Candidate& candidate) const {
    constexpr float kLargestScore = 1.1F;
    if (candidate.score > kLargestScore || candidate.class_id < 0)
        throw Error(Error::Kind::Model, model_.path, " gave a row whose ",
                    candidate.class_id < 0 ? "class is no whole number" : "score is no probability",
                    ", when read as columns=", head_.columns, ". Correct columns.");
}

/// A list keeps the overlaps that its model chose. But some exporters only cut it to length, and
/// then each object is in it several times.
bool HeadDecoder::needs_suppression() {
    constexpr int kListsToSearch = 8;
    constexpr size_t kFewestRows = 4;
    constexpr float kSameObject = 0.7F;
    const bool is_of_cells = head_.grids[0].objectness && !head_.numbers_classes;
    if (head_.rows != Rows::List || is_of_cells || has_shown_duplicates_)
        return true;
    if (survivors_.size() < kFewestRows || lists_searched_ == kListsToSearch)
        return false;
    ++lists_searched_;
    suppressor_.start(survivors_.size(), kSameObject, false);
    const size_t distinct =
        std::count_if(survivors_.begin(), survivors_.end(), [&](const auto& one) {
            return suppressor_.admit(one.candidate.class_id, {one.in_input.bounds()});
        });
    return has_shown_duplicates_ = 3 * distinct <= survivors_.size();
}

int HeadDecoder::gather(const Outputs& outputs, const DecodeOptions& options) {
    const Placement& placement = outputs.placement;
    const Transform to_picture = Transform::between(placement.target, placement.source);
    survivors_.clear();
    weak_.clear();
    int dropped = 0;
    for (const Candidate& candidate :
         finder_.find(head_, head_.grids, outputs.tensors, options.least_score())) {
        const bool is_weak = candidate.score < options.score_threshold;
        if (weak_.size() == kMaxWeakCandidates)
            break;
        const Grid& grid = head_.grids[candidate.grid];
        const OrientedBox box = boxes_.decode(grid, Cell(outputs.tensors, grid, candidate.cell));
        if (!is_weak && head_.numbers_classes)
            check_numbered(candidate);
        if (!is_wanted(candidate.class_id, options) || candidate.class_id < 0 || !is_sane(box))
            continue;
        const Box in_picture = clip(to_picture(box.bounds()), placement.source);
        if (in_picture.empty())
            continue;
        if (is_weak)
            weak_.push_back({candidate, box, in_picture});
        else if (survivors_.size() < kMaxCandidates)
            survivors_.push_back({candidate, box, in_picture});
        else
            ++dropped;
    }
    return dropped;
}

int HeadDecoder::suppress(float iou_threshold) {
    suppressor_.start(survivors_.size() + weak_.size(), iou_threshold,
                      head_.extras == Extras::Angle);
    auto end_of_kept = survivors_.begin();
    auto next = survivors_.begin();
    for (; next != survivors_.end() && !suppressor_.is_exhausted(); ++next) {
        if (suppressor_.admit(next->candidate.class_id, next->in_input))
            *end_of_kept++ = *next;
    }
    const int dropped = survivors_.end() - next;
    survivors_.erase(end_of_kept, survivors_.end());
    return dropped;
}

int HeadDecoder::keep_the_best(const Placement& placement, int most) {
    const int all = survivors_.size();
    int kept = std::clamp(most, 0, all);
    if (head_.extras == Extras::Mask) {
        int64_t room = int64_t{kMaxMaskCover} * head_.input.width * head_.input.height;
        for (int index = 0; index < kept; ++index) {
            const Size size = MaskDecoder::size_for(survivors_[index].in_picture, placement);
            room -= size.width * size.height;
            if (room < 0)
                kept = index;
        }
    }
    survivors_.resize(kept);
    return all - kept;
}

/// The weak ones go on with the suppression that the objects began, so they displace none of those.
std::vector<StageReport::Candidate> HeadDecoder::list_candidates(bool suppresses) {
    std::vector<StageReport::Candidate> listed;
    const auto list = [&](const Survivor& one) {
        listed.push_back({one.candidate.class_id, one.candidate.score, one.in_picture});
    };
    std::for_each(survivors_.begin(), survivors_.end(), list);
    for (const Survivor& weak : weak_) {
        if (!suppresses || suppressor_.is_exhausted() ||
            suppressor_.admit(weak.candidate.class_id, weak.in_input))
            list(weak);
    }
    return listed;
}

Object HeadDecoder::object_of(const Outputs& outputs, const Survivor& survivor) {
    const Candidate& candidate = survivor.candidate;
    Object object{{candidate.class_id, "", std::min(candidate.score, 1.0F)}, survivor.in_picture};

    const Grid& grid = head_.grids[candidate.grid];
    const Cell cell(outputs.tensors, grid, candidate.cell);
    switch (head_.extras) {
    case Extras::Mask:
        object.mask = masks_.decode(head_.prototypes, outputs, grid, cell, object.box);
        break;
    case Extras::Keypoints:
        object.keypoints = decode_keypoints(head_, outputs, grid, cell);
        break;
    case Extras::Angle:
        object.corners = corners_in_picture(survivor.in_input, outputs.placement);
        break;
    case Extras::None:
        break;
    }
    return object;
}

Results HeadDecoder::decode(const Outputs& outputs, const DecodeOptions& options) {
    fit_to_shapes(model_, outputs.tensors, head_);
    int dropped = gather(outputs, options);
    const bool suppresses = needs_suppression();
    if (suppresses)
        dropped += suppress(options.iou_threshold);
    dropped += keep_the_best(outputs.placement, options.max_detections);

    Results results;
    results.objects.reserve(survivors_.size());
    for (const Survivor& survivor : survivors_)
        results.objects.push_back(object_of(outputs, survivor));
    const bool lists_candidates = options.weak_threshold < 1;
    if (dropped > 0 || lists_candidates)
        results.stages.emplace_back().dropped = dropped;
    if (lists_candidates)
        results.stages[0].candidates = list_candidates(suppresses);
    return results;
}

} // namespace npu::yolo
