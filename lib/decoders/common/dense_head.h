#pragma once

#include "decoders/common/shared_keys.h"
#include "npu/decoder.h"

// For detectors that give scores and a box for each anchor of each cell of some grids.

namespace npu::dense {

/// Where an output keeps some values for each anchor. The steps are in bytes.
struct Field {
    size_t output = 0;
    int count = 0;
    int64_t start = 0;
    int64_t row_step = 0;
    int64_t column_step = 0;
    int64_t anchor_step = 0;
    int64_t value_step = 0;
};

struct Level {
    Size grid;
    Point stride;
    Point origin;               ///< Of the first cell's anchors, in pixels of the input.
    std::vector<Point> anchors; ///< Their widths and heights.
    Field scores{};
    Field boxes{};
    Field points{};     ///< Has no values if there are no landmarks.
    Field more{};       ///< Whatever else the family has.
    bool clips = false; ///< Its anchors end at the input's edges.

    int64_t size() const { return int64_t{grid.width} * grid.height * anchors.size(); }
};

/// With cells whose anchors lie `offset` cells from their corner.
Level level_for(const Size& input, int stride, float offset, std::vector<Point> anchors);

/// Hands out each of a model's outputs once, by its shape.
class Fields {
public:
    explicit Fields(const ModelFacts& model) : model_(&model), is_taken_(model.outputs.size()) {}

    /// The first whose name contains `word` and that has `count` values for each anchor of the
    /// level: as a map in NCHW or NHWC, or as a table. A `count` of 0 stands for any.
    std::optional<Field> take(const Level& level, int count, std::string_view word = "");
    /// The same for one table, or one flat list, with the rows of all the levels. It gives a field
    /// for each.
    std::vector<Field> take_joined(const std::vector<Level>& levels, int count,
                                   std::string_view word = "");

    bool are_all_taken() const;

private:
    const ModelFacts* model_;
    std::vector<bool> is_taken_;
};

/// One anchor of one cell, in a model's outputs.
struct Site {
    const std::vector<TensorView>& tensors;
    const Level& level;
    int x;
    int y;
    int anchor;

    float at(const Field& field, int index) const;
    Point centre() const;
    Point anchor_size() const { return level.anchors[anchor]; }
};

/// A box by its centre and size, which is what priors are.
struct Prior {
    Point centre;
    Point size;

    /// By the four values of a field, which are x, y, width and height unless y comes first.
    Prior moved(const Site& site, const Field& field, const std::array<float, 4>& variances,
                bool has_y_first = false) const;
    Box box() const;
};

struct Head {
    std::vector<Level> levels;
    /// The first score is the background's, and the others compete with it.
    bool has_background = false;
    /// If unset, the first outputs tell.
    std::optional<ScoreKind> kind{};
    /// Subtracted from the index of a score.
    int first_class = 0;
    /// Of the first scores.
    int unread_classes = 0;
    /// Turns a threshold into the one for `scores`, if the family changes those.
    float (*lower)(float threshold) = nullptr;
    /// Gives an object its box and keypoints, in pixels of the input, and may change its score.
    std::function<void(const Site& site, Object& object)> locate{};
};

/// With what a family's models usually take. `head.kind` follows the setting `scores`.
Fit fit_for(const ModelFacts& model, Head head, Fit::Rank rank, const char* family,
            const std::array<const char*, 4>& order_mean_scale_resize);

} // namespace npu::dense
