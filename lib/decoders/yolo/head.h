#pragma once

#include <optional>
#include <vector>

#include "model/hints.h"

namespace npu {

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
    Field classes; ///< A score for each class, or with BoxCoding::Corners the class's number.
    std::optional<Field> objectness;
    Field extras;           ///< As Head::extras says. It may have no channels.
    float anchor_width = 0; ///< Input pixels.
    float anchor_height = 0;
    float centre_scale = 1; ///< Darknet's scale_x_y.
};

enum class BoxCoding {
    CentreSize,    ///< Decoded by the model.
    Corners,       ///< Decoded and already selected. With an angle, a centre and a size instead.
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

/// Where a detector's numbers lie in its outputs, and what they mean.
struct Head {
    Family family = Family::Yolov8;
    BoxCoding coding = BoxCoding::CentreSize;
    std::vector<Grid> grids;
    int class_count = 0; ///< 0 if the model only names classes by number.
    ScoreKind scores = ScoreKind::Probabilities;
    bool scores_assumed = false;
    bool normalized_boxes = false; ///< And keypoints.

    Extras extras = Extras::None;
    Prototypes prototypes{};
    KeypointShape keypoints{};
    bool yolo26_formulas = false; ///< For the keypoints and angles of raw heads.
};

/// Thrown when outputs fit no known head, or more than one.
class UnknownHead : public Error {
public:
    template <typename... Parts>
    explicit UnknownHead(const Parts&... parts) : Error(Kind::Model, parts...) {}
};

struct HeadQuery {
    const std::vector<TensorInfo>& outputs;
    const InputFormat& input;
    const Hints& hints;
    std::vector<std::string>& assumptions; ///< Each ends with the key that overrides it.

    /// The stated class count, else the number of labels. Labels may be wrong, so they only
    /// choose between readings that fit exactly.
    std::optional<int> likely_class_count() const;
    /// All output shapes, for errors.
    std::string shapes() const;
};

/// Goes by shapes and hints, never by the names or the order of outputs.
Head recognize_head(const HeadQuery& query);

} // namespace npu
