#include "decoders/yolo/contest.h"

#include "base/log.h"
#include "decoders/yolo/readings.h"
#include "decoders/yolo/witness.h"

namespace npu::yolo {

namespace {

bool is_eligible(const Reading& reading) {
    return reading.rank < Reading::kUnusual || reading.is_proven;
}

/// A list has a row for each object, so one is all that it may ever show.
bool proves(const Testimony& testimony, const Head& head) {
    const bool is_short = head.rows == Rows::List && head.numbers_classes;
    return is_short ? testimony.rows > 0 : testimony.has_many_rows() && testimony.doubts == 0;
}

auto standing_of(const Reading& reading, const Hints& hints) {
    // A few rows do not outweigh the user's word.
    const bool is_trusted = hints.family && reading.is_familys_own && reading.rows_seen < kManyRows;
    return std::tuple(!is_eligible(reading), is_trusted ? 0 : reading.doubts,
                      !reading.is_familys_own, reading.rank);
}

std::string name_of(const Reading& reading) {
    return concat("columns=", reading.head.columns, " class-count=", reading.head.class_count,
                  " task=", name_in(kTasks, reading.head.extras));
}

bool is_blank(const TensorView& tensor) {
    for (int64_t index = 0, count = tensor.info->element_count(); index < count; ++index) {
        if (const float value = tensor.at(index); value != 0 && !std::isnan(value))
            return false;
    }
    return true;
}

} // namespace

Contest::Contest(const ModelFacts& model, Hints hints)
    : model_(&model), hints_(std::move(hints)), readings_(list_readings({model, hints_})) {
    sort();
}

void Contest::sort() {
    std::stable_sort(readings_.begin(), readings_.end(), [&](const Reading& a, const Reading& b) {
        return standing_of(a, hints_) < standing_of(b, hints_);
    });
}

const Reading* Contest::leader() const {
    return !readings_.empty() && is_eligible(readings_[0]) ? readings_.data() : nullptr;
}

std::vector<const Reading*> Contest::leaders() const {
    std::vector<const Reading*> best;
    for (const Reading& reading : readings_) {
        if (leader() && standing_of(reading, hints_) == standing_of(*leader(), hints_))
            best.push_back(&reading);
    }
    return best;
}

void Contest::follow_values(Reading& reading) const {
    Head& head = reading.head;
    if (head.rows == Rows::List && head.coding == BoxCoding::CentreSize &&
        head.extras == Extras::None)
        reading.natural_family = head.normalized_boxes ? Family::RtDetr : Family::Yolov10;
    head.family = hints_.family.value_or(reading.natural_family);
}

int Contest::hear(const std::vector<TensorView>& tensors) {
    for (Reading& reading : readings_)
        fit_to_shapes(*model_, tensors, reading.head);
    if (std::all_of(tensors.begin(), tensors.end(), is_blank))
        return 0;

    Witness witness(tensors, hints_);
    std::vector<Testimony> testimonies;
    int rows = 0;
    for (Reading& reading : readings_) {
        const Testimony& testimony = testimonies.emplace_back(witness.testify(reading));
        if (testimony.fault.empty())
            NPU_LOG(Debug, "Read as ", name_of(reading), ", ", testimony.rows, " rows show ",
                    testimony.doubts, " odd things.");
        else
            NPU_LOG(Debug, "It cannot be ", name_of(reading), ": ", testimony.fault, ".");
        rows = std::max(rows, testimony.fault.empty() ? testimony.rows : 0);
    }

    Readings left;
    for (size_t index = 0; index < readings_.size(); ++index) {
        Testimony& testimony = testimonies[index];
        if (testimony.rows == 0 && rows > 0)
            testimony.fault = "its boxes are all empty";
        if (!testimony.fault.empty()) {
            fault_ = index == 0 ? testimony.fault : fault_;
            continue;
        }
        Reading& reading = left.emplace_back(std::move(readings_[index]));
        // One odd thing does not outweigh the user's word.
        const bool is_stated = hints_.family && reading.is_familys_own;
        reading.doubts += std::max(testimony.doubts - (is_stated ? 1 : 0), 0);
        reading.rows_seen += testimony.rows;
        reading.is_proven |= proves(testimony, reading.head);
        follow_values(reading);
    }
    readings_ = std::move(left);
    sort();

    if (leader())
        NPU_LOG(Debug, "The best reading is ", name_of(*leader()), ".");
    if (leader() && leader()->rows_seen >= kManyRows) {
        const int least = leader()->doubts;
        readings_.erase(std::remove_if(readings_.begin(), readings_.end(),
                                       [=](const Reading& other) { return other.doubts > least; }),
                        readings_.end());
    }
    return rows;
}

} // namespace npu::yolo
