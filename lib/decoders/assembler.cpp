#include "decoders/assembler.h"

#include <algorithm>
#include <utility>

#include "decoders/common/shared_keys.h"
#include "decoders/seams.h"
#include "decoders/turned_outputs.h"
#include "results/attributes.h"
#include "results/object_ids.h"
#include "results/stages.h"

namespace npu {

namespace {

template <typename T>
void append(std::vector<T>& to, std::vector<T> more) {
    to.insert(to.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

/// Classes, vectors and attributes have no place of their own, so their rectangle becomes an
/// object.
Object object_for(const Region& region, int index, const std::string& stage, Results& found) {
    Object object{{index, region.name, 1, stage}, to_box(region.area)};
    object.classes = std::move(found.classes);
    object.embeddings = std::move(found.embeddings);
    object.attributes = std::move(found.attributes);
    return object;
}

Transform from_box_to_box(const Box& from, const Box& to) {
    if (from.empty() || to.empty())
        return {};
    const float scale_x = to.width() / from.width();
    const float scale_y = to.height() / from.height();
    return {scale_x, scale_y, to.x1 - from.x1 * scale_x, to.y1 - from.y1 * scale_y};
}

/// Gives the text that a track has had most surely, in place of this one reading.
void settle_text(Ballot& ballot, std::vector<Attribute>& attributes) {
    constexpr float kFading = 0.9F;
    auto read = std::find_if(attributes.begin(), attributes.end(), [](const Attribute& one) {
        return one.name == kTextAttribute && std::holds_alternative<std::string>(one.value);
    });
    if (read != attributes.end())
        ballot.cast(std::get<std::string>(read->value), read->score, read->score, kFading);
    else if (ballot.leader())
        read = attributes.emplace(read);
    if (const Ballot::Entry* leader = ballot.leader())
        *read = {kTextAttribute, leader->text, leader->score};
}

} // namespace

void Assembler::begin_frame(const FrameOutputs& outputs) {
    if (std::exchange(model_, outputs.model) != outputs.model)
        findings_ = {};
    findings_.begin_frame(++frames_);
}

Results Assembler::decode(const FrameOutputs& outputs, const Decode& decode_part) {
    const auto start = std::chrono::steady_clock::now();
    begin_frame(outputs);
    Results all;
    StageReport& report = all.stages.emplace_back(outputs.report);
    std::vector<TileObjects> tiles;

    for (const auto& [region, part] : outputs.parts) {
        Results found = decode_turned(part, outputs.source.size, decode_part);
        for (const StageReport& own : found.stages)
            report.dropped += own.dropped;
        if (region.kind == Region::Kind::Object) {
            keep(region, std::move(found), !report.late_from);
            continue;
        }

        for (StageReport& own : found.stages)
            append(report.candidates, std::move(own.candidates));
        sign(found, report.name);
        append(all.segmentations, std::move(found.segmentations));
        if (region.kind == Region::Kind::Frame) {
            all.classes = std::move(found.classes);
            all.embeddings = std::move(found.embeddings);
            all.attributes = std::move(found.attributes);
        } else if (found.classes.size() + found.embeddings.size() + found.attributes.size() > 0) {
            all.objects.push_back(object_for(region, tiles.size(), report.name, found));
        }
        tiles.push_back({region.area, std::move(found.objects)});
    }

    if (tiles.size() == 1)
        append(all.objects, std::move(tiles[0].objects));
    else
        append(all.objects, merge_across_seams(std::move(tiles), outputs.source.size));
    if (all.objects.size() > kMaxDecodedObjects) {
        report.dropped += all.objects.size() - kMaxDecodedObjects;
        all.objects.resize(kMaxDecodedObjects);
    }
    report.decode_time = std::chrono::steady_clock::now() - start;
    return all;
}

void Assembler::keep(const Region& region, Results found, bool is_of_this_frame) {
    number_objects(found.objects);
    Finding* earlier = findings_.find(region.parent_id, region.parent_track);
    Ballot texts = earlier && region.parent_track ? std::move(earlier->texts) : Ballot();
    settle_text(texts, found.attributes);
    findings_.put(region.parent_id, region.parent_track,
                  {region.parent_box, std::move(found), is_of_this_frame, std::move(texts)});
}

void Assembler::refine(Results& results) {
    for (Object& object : results.objects)
        refine(object, results);
}

void Assembler::refine(Object& object, Results& frame) {
    for (Object& inner : object.objects)
        refine(inner, frame);
    Finding* finding = findings_.find(object.id, object.track_id);
    if (!finding)
        return;

    Results found = finding->results;
    sign(found, frame.stages.back().name);
    const bool is_moved_here = !std::exchange(finding->is_of_this_frame, false);
    const Transform follow = from_box_to_box(finding->parent_box, object.box);
    for (Object& inner : found.objects) {
        inner.move(follow);
        inner.predicted = is_moved_here;
    }
    for (Segmentation& segmentation : found.segmentations)
        segmentation.box = follow(segmentation.box);
    for (const StageReport& own : found.stages) {
        for (const auto& [class_id, score, box] : own.candidates)
            frame.stages.back().candidates.push_back({class_id, score, follow(box)});
    }
    if (model_->fit.describes_input && found.objects.size() == 1)
        object.keypoints = std::move(found.objects[0].keypoints);
    else
        append(object.objects, std::move(found.objects));
    append(object.classes, std::move(found.classes));
    append(object.embeddings, std::move(found.embeddings));
    append(object.attributes, std::move(found.attributes));
    append(frame.segmentations, std::move(found.segmentations));
}

} // namespace npu
