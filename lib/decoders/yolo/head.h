#pragma once

#include <optional>
#include <vector>

#include "decoders/yolo/hints.h"

namespace npu::yolo {

/// Some channels of one output, for each cell of a grid. All distances are in bytes.
struct Field {
    size_t output = 0;
    int channels = 0;
    int64_t offset = 0;
    int64_t channel_stride = 0;
    int64_t row_stride = 0;
    int64_t column_stride = 0;

    Field slice(int first, int count) const {
        Field part = *this;
        part.offset += first * channel_stride;
        part.channels = count;
        return part;
    }

    Field from(int first) const { return slice(first, channels - first); }
};

/// A grid with one candidate in each cell. A plain list of candidates is a grid of one row, and
/// a head with several anchors has a grid for each.
struct Grid {
    int rows = 1;
    int columns = 0;
    int stride = 1; ///< Input pixels per cell.
    Field box;
    Field classes; ///< A score for each class, or with Head::numbers_classes the class's number.
    std::optional<Field> objectness;  ///< With Head::numbers_classes, the score.
    std::optional<Field> class_score; ///< A second factor of that score.
    std::optional<Field> batch;       ///< The picture's number.
    Field extras;                     ///< As Head::extras says. It may have no channels.
    float anchor_width = 0;           ///< Input pixels.
    float anchor_height = 0;
    float centre_scale = 1; ///< Darknet's scale_x_y.
};

enum class BoxCoding {
    CentreSize,    ///< Decoded by the model, as are the next two.
    Corners,       ///< Left, top, right and bottom.
    CornerSize,    ///< Left, top, width and height.
    Distances,     ///< From the cell's centre to each side, direct or as bins.
    CellOffsets,   ///< YOLOX: an offset in cells and a logarithmic size.
    AnchorExp,     ///< YOLOv2 to v4.
    AnchorSquared, ///< YOLOv5 and v7.
};

/// Planes that span the input. An object's mask is their sum, weighted by its extras.
struct Prototypes {
    Field field; ///< Without channels if the model has none.
    Size size;
};

/// How the rows of a table of decoded boxes come about.
enum class Rows {
    OfCells, ///< One or three for each cell of the usual grids. So are all raw heads.
    Many,    ///< Of grids that are not known.
    List,    ///< The model has chosen them. There may be fewer or more in each run.
};

/// Where a detector's numbers lie in its outputs, and what they mean.
struct Head {
    bool is_decoded() const { return coding <= BoxCoding::CornerSize; }
    bool has_anchors() const { return coding >= BoxCoding::AnchorExp; }

    Family family = Family::Yolov8;
    Size input;
    BoxCoding coding = BoxCoding::CentreSize;
    std::array<int, 4> box_order{0, 1, 2, 3}; ///< The channel of each value of a decoded box.
    std::vector<Grid> grids;
    std::string columns; ///< As the setting of that name.

    Rows rows = Rows::OfCells;
    std::map<size_t, size_t> row_axes;  ///< Of each output whose length may change.
    std::optional<size_t> count_output; ///< Holds the number of the rows that are in use.

    int class_count = 0; ///< 0 if the model only names classes by number.
    bool numbers_classes = false;
    ScoreKind scores = ScoreKind::Probabilities;
    bool normalized_boxes = false; ///< And keypoints.

    Extras extras = Extras::None;
    Prototypes prototypes{};
    KeypointShape keypoints{};
    bool yolo26_formulas = false; ///< For the keypoints and angles of raw heads.
};

/// One way to understand a model's outputs.
struct Reading {
    /// Those from here on are no known exporter's, and count only on the evidence of values.
    static constexpr int kUnusual = 10;

    Head head;
    int rank = 0;                  ///< 0 for the most usual.
    Family natural_family{};       ///< If none were stated.
    bool is_familys_own = true;    ///< The stated family's exporter writes it so.
    bool has_twin_outputs = false; ///< Its scores have the shape of other outputs.

    // What the values have shown so far.
    int doubts = 0;
    int rows_seen = 0;
    bool is_proven = false; ///< One run left no doubt.
    bool has_shown_pixels = false;
};

using Readings = std::vector<Reading>;

/// Thrown when outputs fit no known head, or more than one.
class UnknownHead : public Error {
public:
    template <typename... Parts>
    explicit UnknownHead(const Parts&... parts) : Error(Kind::Model, parts...) {}
};

struct HeadQuery {
    const ModelFacts& model;
    const Hints& hints;

    std::optional<int> likely_class_count() const {
        return hints.class_count ? hints.class_count : hints.label_count;
    }
};

} // namespace npu::yolo
