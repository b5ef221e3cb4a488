// What the values say of a reading's boxes, and of the keypoints or angles that go with them.

#include "decoders/yolo/witness.h"
#include "media/box_math.h"

namespace npu::yolo {

namespace {

using Row = Sample::Row;

/// A share of the input may overhang it, but not by this much.
constexpr float kLargestShare = 2;
constexpr float kConfident = 0.25F;

/// Of a head whose boxes are decoded, in pixels of the input.
Box box_of(const Head& head, const Grid& grid, const Cell& cell) {
    std::array<float, 4> values{};
    for (size_t index = 0; index < values.size(); ++index) {
        const int side = index % 2 == 0 ? head.input.width : head.input.height;
        values[index] =
            cell.value(grid.box, head.box_order[index]) * (head.normalized_boxes ? side : 1);
    }
    const auto [x, y, third, fourth] = values;
    if (head.coding == BoxCoding::Corners)
        return {x, y, third, fourth};
    if (head.coding == BoxCoding::CornerSize)
        return {x, y, x + third, y + fourth};
    return {x - third / 2, y - fourth / 2, x + third / 2, y + fourth / 2};
}

bool lies_near(const Point& point, const Size& input, float margin) {
    return std::abs(point.x / input.width - 0.5F) <= 0.5F + margin &&
           std::abs(point.y / input.height - 0.5F) <= 0.5F + margin;
}

std::string settle_unit(const Sample& sample, const Hints& hints, Reading& reading) {
    const float reach = sample
                            .spread([](const Row& row) {
                                float most = 0;
                                for (int channel = 0; channel < 4; ++channel)
                                    most = std::max(most, row.cell.value(row.grid.box, channel));
                                return most;
                            })
                            .quantile(0.9F);
    // After one box in pixels, a speck in the corner is only that.
    reading.has_shown_pixels |= reach > kLargestShare;
    const bool is_normalized = !reading.has_shown_pixels;
    const auto stated = reading.head.family == Family::Darknet && !hints.normalized_boxes
                            ? std::optional(true)
                            : hints.normalized_boxes;
    reading.head.normalized_boxes = stated.value_or(is_normalized);
    if (reading.head.normalized_boxes == is_normalized)
        return "";
    return concat("its coordinates reach ", reach, ", so they are not ",
                  name_in(kIsNormalized, *stated));
}

std::string fault_of_decoded_boxes(const Sample& sample, const Head& head, bool has_many_rows) {
    const auto box = [&](const Row& row) { return box_of(head, row.grid, row.cell); };
    const float reversed =
        sample.share([&](const Row& row) { return box(row).width() < 0 || box(row).height() < 0; });
    if (head.coding == BoxCoding::Corners && reversed >= 0.2F && sample.size() >= 3)
        return "its corners are not in order";
    const auto shorter_side = [&](const Row& row) {
        return std::min(box(row).width(), box(row).height());
    };
    if (reversed > 0.5F || (has_many_rows && sample.spread(shorter_side).median() < 0.5F))
        return "its boxes have no area";
    for (int channel = 0; has_many_rows && head.normalized_boxes && channel < 4; ++channel) {
        if (sample.range([=](const Grid& grid) { return grid.box.slice(channel, 1); }).is_whole)
            return "a column of its boxes holds whole numbers";
    }
    if (sample.share([&](const Row& row) {
            return lies_near(centre_of(box(row)), head.input, 0.25F);
        }) < 0.5F)
        return "its boxes lie outside the input";
    // Every cell gives a box near itself, so centres cannot all hug the left edge.
    const float rightmost =
        sample.spread([&](const Row& row) { return centre_of(box(row)).x; }).quantile(1);
    if (has_many_rows && head.rows == Rows::OfCells && rightmost < head.input.width / 8.F)
        return concat("its centres reach only ", rightmost, " pixels from the left edge");
    return "";
}

/// Offsets and distances count in cells. Decoded boxes cross the whole input.
std::string fault_of_raw_boxes(const Sample& sample, const Head& head) {
    const Grid& finest = head.grids[0];
    if (finest.box.channels != 4 || head.has_anchors())
        return "";
    const Spread first = sample.spread([](const Row& row) { return row.cell.value(row.grid.box); });
    const bool is_decoded = head.coding == BoxCoding::CellOffsets
                                ? first.quantile(1) > head.input.width / 2.F
                                : first.median() > std::max(finest.rows, finest.columns) + 16;
    const auto is_share_of_width = [](const Row& row) {
        return std::abs(row.cell.value(row.grid.box) -
                        (row.cell.column() + 0.5F) / row.grid.columns) < 0.15F;
    };
    return is_decoded || (sample.size() >= kManyRows && sample.share(is_share_of_width) > 0.7F)
               ? "its boxes are already decoded"
               : "";
}

/// Class scores in the place of boxes: probabilities are next to nothing, and logits far below 0.
std::string fault_of_box_channels(const Sample& sample, const Head& head, const Grid& grid) {
    const auto channel = [&](int index) {
        return sample.spread([&](const Row& row) {
            return &row.grid == &grid ? row.cell.value(grid.box, index) : NAN;
        });
    };
    const Spread first = channel(0);
    if (grid.rows * grid.columns < kFewestCells || !first.varies())
        return "";
    if (head.has_anchors()) {
        const bool has_sigmoid = first.quantile(0) >= 0;
        const float centre = has_sigmoid ? first.median() : sigmoid(first.median());
        return centre < 0.02F && centre != 0 ? "its boxes' centres hug the edge of their cells"
                                             : "";
    }
    int like_scores = 0;
    for (int index = 0; index < grid.box.channels; ++index) {
        const Spread values = channel(index);
        const bool is_like_logit = grid.box.channels == 4 && values.median() < -2;
        like_scores +=
            is_like_logit || (values.quantile(0) >= 0 && values.quantile(0.9F) < 0.1F) ? 1 : 0;
    }
    return 2 * like_scores > grid.box.channels ? "its boxes have no area" : "";
}

/// Each anchor's channels begin with a centre, which is in the middle of its cell on average. The
/// fifth is an objectness, which is low.
bool repeats_for_anchors(const Sample& sample, const Head& head) {
    const Grid& finest = head.grids[0];
    if (finest.box.output != finest.classes.output)
        return false;
    const auto median = [&](int channel) {
        const auto value = [=](const Row& row) {
            Field all = row.grid.box;
            all.offset = std::min(
                {all.offset, row.grid.classes.offset, row.grid.objectness.value_or(all).offset});
            return row.cell.value(all, channel);
        };
        return sample.spread(value).median();
    };
    const int channels = finest.box.channels + finest.classes.channels +
                         (finest.extras.output == finest.box.output ? finest.extras.channels : 0) +
                         (finest.objectness ? 1 : 0);
    for (const int anchors : {3, 5}) {
        const int width = channels / anchors;
        bool repeats = channels % anchors == 0 && width > 5;
        for (int first = 0; repeats && first < channels; first += width) {
            const float objectness = median(first + 4);
            const auto is_central = [&](float value) {
                const float share = objectness < 0 ? sigmoid(value) : value;
                return share > 0.2F && share < 0.8F;
            };
            repeats = (objectness < -2 || (objectness >= 0 && objectness < 0.1F)) &&
                      is_central(median(first)) && is_central(median(first + 1));
        }
        if (repeats)
            return true;
    }
    return false;
}

int doubts_of_raw_boxes(const Sample& sample, const Head& head) {
    const auto channel = [&](int index) {
        return sample.spread([=](const Row& row) { return row.cell.value(row.grid.box, index); });
    };
    const int channels = head.grids[0].box.channels;
    if (head.has_anchors() || !channel(0).varies())
        return 0;
    // An object's centre is seldom far from the middle of the cell that reports it.
    if (head.coding == BoxCoding::CellOffsets)
        return std::abs(channel(0).median() - 0.5F) > 0.75F ||
               std::abs(channel(1).median() - 0.5F) > 0.75F;

    // Distances are positive, and the logits of bins lie around 0. Those of classes lie far below.
    constexpr float kLowestBin = -6.5F;
    for (int index = 0; index < channels; ++index) {
        if (channels == 4 ? channel(index).quantile(0.1F) < 0
                          : channel(index).median() < kLowestBin)
            return 1;
    }
    return 0;
}

/// Cells come row by row, so x falls back at the end of each row, and y only at that of a grid.
bool follows_cells(const Head& head, const std::vector<TensorView>& tensors) {
    constexpr int kRowsFollowed = 2000;
    const Grid& grid = head.grids[0];
    int returns_of_x = 0;
    int returns_of_y = 0;
    Point before;
    for (int index = 0; index < std::min(grid.columns, kRowsFollowed); ++index) {
        const Point centre = centre_of(box_of(head, grid, Cell(tensors, grid, index)));
        returns_of_x += before.x - centre.x > head.input.width / 2.F ? 1 : 0;
        returns_of_y += before.y - centre.y > head.input.height / 2.F ? 1 : 0;
        before = centre;
    }
    return returns_of_x >= 2 && 3 * returns_of_y <= returns_of_x;
}

/// A corner that is taken for a centre, or the reverse, shifts every box by half its size.
bool is_shifted(const Head& head, const std::vector<TensorView>& tensors) {
    const Grid& grid = head.grids[0];
    std::array<double, 2> offset{};
    std::array<double, 2> size{};
    for (int index = 0; index < grid.columns; ++index) {
        const Box box = box_of(head, grid, Cell(tensors, grid, index));
        if (box.empty() || !std::isfinite(box.width() + box.height()))
            continue;
        offset = {offset[0] + centre_of(box).x - head.input.width / 2.0,
                  offset[1] + centre_of(box).y - head.input.height / 2.0};
        size = {size[0] + box.width(), size[1] + box.height()};
    }
    return offset[0] * offset[1] > 0 && std::abs(offset[0]) > size[0] / 4 &&
           std::abs(offset[1]) > size[1] / 4;
}

std::string fault_of_keypoints(const Sample& sample, const Head& head, bool is_stated) {
    const auto [count, values] = head.keypoints;
    const auto range = [&](int channel) {
        return sample.range([=](const Grid& grid) { return grid.extras.slice(channel, 1); });
    };
    if (is_stated) {
        const float reach = range(0).most;
        if (head.normalized_boxes || head.rows == Rows::List ||
            !(reach > 0 && reach < head.input.width / 8.F))
            return "";
        return concat("its keypoints reach ", reach,
                      ", so they are not in the coordinates of its boxes");
    }
    for (int first = 0; first < count * values; first += values) {
        const bool has_shares =
            std::max(range(first).most, range(first + 1).most) <= 2 * kLargestShare;
        const auto is_by_its_box = [&](const Row& row) {
            const Box box = box_of(head, row.grid, row.cell);
            const float x =
                row.cell.value(row.grid.extras, first) * (has_shares ? head.input.width : 1);
            const float y =
                row.cell.value(row.grid.extras, first + 1) * (has_shares ? head.input.height : 1);
            const float reach = 2 * std::max(box.width(), box.height());
            return std::abs(x - centre_of(box).x) < reach && std::abs(y - centre_of(box).y) < reach;
        };
        const bool has_score_for_place =
            !has_shares && std::min(range(first).most, range(first + 1).most) <= 1;
        if ((has_shares && !head.normalized_boxes) || has_score_for_place ||
            sample.share(is_by_its_box) < 0.5F ||
            (values == 3 && (range(first + 2).least < -0.1F || range(first + 2).most > 1.1F)))
            return "the values after its classes are no keypoints";
    }
    return "";
}

/// Nothing but its range tells an angle from a score, a sum of scores or a class's number.
bool may_be_angle(const Sample& sample, const Head& head) {
    constexpr float kFullTurn = 6.3F;
    const Range range = sample.range([](const Grid& grid) { return grid.extras; });
    const bool is_like_score = range.least >= -0.1F && range.most <= 1.1F;
    if (!head.is_decoded())
        return !is_like_score || head.scores == ScoreKind::Logits;
    return !is_like_score && !range.is_whole && std::max(-range.least, range.most) < kFullTurn;
}

void examine_list(const Sample& sample, const Head& head, Testimony& testimony) {
    bool overhangs = false;
    for (const Row& row : sample.rows()) {
        const Box box = box_of(head, row.grid, row.cell);
        if (!(score_of(head, row) >= kConfident))
            continue;
        if (box.width() < -1 || box.height() < -1)
            testimony.fault = "its corners are not in order";
        overhangs |= !lies_near({box.x1, box.y1}, head.input, 0.1F) ||
                     !lies_near({box.x2, box.y2}, head.input, 0.1F);
    }
    testimony.doubts += overhangs && head.extras != Extras::Angle ? 1 : 0;
}

} // namespace

void examine_boxes(const Sample& sample, const Hints& hints, Reading& reading,
                   Testimony& testimony) {
    const Head& head = reading.head;
    if (!head.is_decoded()) {
        testimony.fault = fault_of_raw_boxes(sample, head);
        if (!head.has_anchors() && hints.columns.empty() && repeats_for_anchors(sample, head))
            testimony.fault = "its channels repeat for each of several anchors";
        for (const Grid& grid : head.grids) {
            if (testimony.fault.empty() && testimony.has_many_rows())
                testimony.fault = fault_of_box_channels(sample, head, grid);
        }
        if (testimony.fault.empty() && testimony.has_many_rows())
            testimony.doubts += doubts_of_raw_boxes(sample, head);
        return;
    }
    testimony.fault = settle_unit(sample, hints, reading);
    if (testimony.fault.empty())
        testimony.fault = fault_of_decoded_boxes(sample, head, testimony.has_many_rows());

    // Sizes that all exceed their centres are more likely the far corners.
    const auto is_ordered = [](const Row& row) {
        const auto value = [&](int channel) { return row.cell.value(row.grid.box, channel); };
        return value(2) > value(0) && value(3) > value(1);
    };
    if (head.coding == BoxCoding::Corners || head.extras == Extras::Angle ||
        sample.share(is_ordered) <= 0.95F)
        return;
    if (head.rows == Rows::List)
        ++testimony.doubts;
    else if (testimony.has_many_rows() && testimony.fault.empty())
        testimony.fault = "its sizes all exceed their places, as far corners would";
}

void examine_objects(const Sample& sample, const std::vector<TensorView>& tensors,
                     const Hints& hints, const Reading& reading, Testimony& testimony) {
    const Head& head = reading.head;
    if (head.extras == Extras::Angle && !hints.extras && !may_be_angle(sample, head))
        testimony.fault = "the value after its classes is no angle";
    if (!head.is_decoded())
        return;
    if (head.extras == Extras::Keypoints)
        testimony.fault = fault_of_keypoints(sample, head, hints.keypoints.has_value());
    if (head.rows == Rows::List)
        return examine_list(sample, head, testimony);
    if (!testimony.fault.empty() || !testimony.has_many_rows() || head.grids.size() > 1)
        return;
    const auto scores_its_place = [&](const Row& row) {
        const float x = centre_of(box_of(head, row.grid, row.cell)).x / head.input.width;
        return std::abs(row.cell.value(row.grid.classes) - x) < 0.15F;
    };
    if (head.normalized_boxes && !head.numbers_classes && sample.share(scores_its_place) > 0.7F)
        testimony.fault = "its first class follows its boxes, as a keypoint does";
    else if (!follows_cells(head, tensors))
        testimony.doubts += 2;
    else if (is_shifted(head, tensors))
        ++testimony.doubts;
}

} // namespace npu::yolo
