#pragma once

#include "model/description.h"
#include "npu/results.h"

namespace npu {

inline Box to_box(const Rect& rect) {
    return Transform::between({0, 0, 1, 1}, rect)({0, 0, 1, 1});
}

/// A piece of a frame that a model sees on its own.
struct Region {
    enum class Kind {
        Frame,
        Fixed,  ///< A tile, or a rectangle that the user gave.
        Object, ///< Around what an earlier model found.
    };

    Kind kind = Kind::Frame;
    Rect area; ///< In pixels of the visible picture.
    std::string name{};

    uint64_t parent_id = 0;
    std::optional<uint64_t> parent_track{};
    Box parent_box{};
    std::vector<Point> parent_points{}; ///< Its keypoints, or else its corners.
};

/// All that one model gave for one frame.
struct FrameOutputs {
    struct Part {
        Region region;
        Outputs outputs;
    };

    std::shared_ptr<const Description> model;
    SourceFrame source;
    StageReport report;
    std::vector<Part> parts{}; ///< None if the frame was not inferred.
};

} // namespace npu
