#include "decoders/yolo/yolo_decoder.h"

#include "decoders/yolo/advice.h"
#include "decoders/yolo/witness.h"

namespace npu::yolo {

namespace {

/// Readings that agree on so many runs with objects are taken for the same.
constexpr int kEnoughRunsWithObjects = 8;

bool are_same(const Object& a, const Object& b) {
    return a.class_id == b.class_id && std::abs(a.score - b.score) < 0.01F &&
           iou(a.box, b.box) > 0.99F && a.keypoints.size() == b.keypoints.size();
}

} // namespace

YoloDecoder::YoloDecoder(std::shared_ptr<const ModelFacts> model, Contest contest)
    : model_(std::move(model)), contest_(std::move(contest)), described_(contest_.leader()->head),
      decoder_(*model_, described_) {}

Results YoloDecoder::decode(const Outputs& outputs, const DecodeOptions& options) {
    if (!is_settled_ && is_worth_hearing(outputs))
        hear(outputs);
    Results results = decoder_.decode(outputs, options);
    if (!has_found_objects_)
        expect_no_saturation(results.objects);
    has_found_objects_ |= !results.objects.empty();
    return results;
}

/// Pixels far beyond the range of its training drive a network's scores to their limit.
void YoloDecoder::expect_no_saturation(const std::vector<Object>& best_first) const {
    constexpr size_t kTooMany = 50;
    if (best_first.size() >= kTooMany && best_first[kTooMany - 1].score > 0.9995F)
        refuse(concat(
            "It finds ", kTooMany, " or more objects that score 1.000, so its pixels ",
            "are not those of its training. Check family, mean and scale with gst-npu diagnose."));
}

/// A hearing reads the whole head, so runs that show nothing get one ever more rarely.
bool YoloDecoder::is_worth_hearing(const Outputs& outputs) {
    ++runs_;
    return (runs_ & (runs_ - 1)) == 0 || described_.rows == Rows::List ||
           decoder_.sees_any(outputs);
}

void YoloDecoder::hear(const Outputs& outputs) {
    const int rows = contest_.hear(outputs.tensors);
    expect_leader(outputs);
    if (rows == 0)
        return;
    expect_agreement(outputs);
    const Reading& leader = *contest_.leader();
    decoder_.change_to(leader.head);

    runs_with_objects_ += decoder_.sees_any(outputs) ? 1 : 0;
    const bool has_seen_enough = leader.head.rows != Rows::List || leader.rows_seen >= kManyRows;
    is_settled_ = has_seen_enough &&
                  (contest_.readings().size() == 1 || runs_with_objects_ >= kEnoughRunsWithObjects);
    if (is_settled_)
        contest_.keep_only_leader();
}

void YoloDecoder::expect_leader(const Outputs& outputs) const {
    const Reading* leader = contest_.leader();
    if (!leader)
        refuse(explain_misfit(*model_, contest_, &outputs.tensors));

    const Head& head = leader->head;
    const bool has_names = !model_->labels.empty() || described_.class_count == 80;
    if (is_yolox(head.family) != is_yolox(described_.family) ||
        (has_names && head.class_count != described_.class_count))
        refuse(concat("Its first outputs show another layout than its shapes. ",
                      offer(contest_.leaders(), *model_)));
    if (const std::string clash = clash_with_family(contest_, *model_); !clash.empty())
        refuse(clash);
}

void YoloDecoder::expect_agreement(const Outputs& outputs) const {
    const auto leaders = contest_.leaders();
    if (leaders.size() == 1)
        return;
    const auto objects_of = [&](const Reading* reading) {
        return HeadDecoder(*model_, reading->head).decode(outputs, {}).objects;
    };
    const std::vector<Object> first = objects_of(leaders[0]);
    for (size_t index = 1; index < leaders.size(); ++index) {
        const std::vector<Object> other = objects_of(leaders[index]);
        if (!std::equal(first.begin(), first.end(), other.begin(), other.end(), are_same))
            refuse(concat("Its outputs ", shapes_of(model_->outputs),
                          " fit several layouts, which give ", "different objects. ",
                          offer(leaders, *model_)));
    }
}

void YoloDecoder::refuse(const std::string& reason) const {
    throw Error(Error::Kind::Model, "Cannot decode ", model_->path, ". ", reason);
}

} // namespace npu::yolo
