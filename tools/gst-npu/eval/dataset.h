#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "npu/geometry.h"

namespace npu::cli {

/// An object that a picture is known to hold.
struct Truth {
    int category = 0; ///< An index into Dataset::categories.
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;
    double area = 0;    ///< Of its mask, if it has one. It sorts objects into small and large.
    bool crowd = false; ///< A region in which detections count neither way.
};

/// What a COCO file calls a picture or a category.
struct RecordId {
    std::string text;
    std::optional<int64_t> number{};

    bool operator<(const RecordId& other) const {
        return number && other.number
                   ? *number < *other.number
                   : std::pair(!number, text) < std::pair(!other.number, other.text);
    }
};

struct Dataset {
    struct Category {
        RecordId id;
        std::string name{}; ///< Empty if only its number is known.
    };

    struct Sample {
        RecordId id;
        std::string path;
        std::optional<Size> size{}; ///< Of the picture that was labelled.
        std::vector<Truth> truths{};
    };

    std::vector<std::string> files;   ///< Those that hold the labels.
    std::vector<Category> categories; ///< By id.
    std::vector<Sample> samples;      ///< By id.
    bool normalized = false;          ///< Truths are in fractions of their picture.
    bool numbers_only = false;        ///< Categories are the model's class numbers.
    std::vector<std::string> warnings;
};

/// For a path that may have been written on Windows.
inline std::string with_slashes(std::string path) {
    std::replace(path.begin(), path.end(), '\\', '/');
    return path;
}

/// The file of COCO's boxes in a folder or in its `annotations` or `valid`. Throws if there are
/// several.
std::optional<std::string> coco_file_in(const std::string& folder);

/// `pictures` is the folder of the pictures. If it is empty they are looked for near the file.
Dataset read_coco_dataset(const std::string& path, const std::string& pictures);

/// `path` is a folder of pictures, the folder that holds `images` and `labels`, a text file that
/// lists pictures, or Ultralytics' data.yaml. Rows may have as many `keypoints` after their box.
Dataset read_yolo_dataset(const std::string& path, size_t keypoints);

} // namespace npu::cli
