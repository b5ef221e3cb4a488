#pragma once

#include <chrono>
#include <optional>
#include <variant>

#include "events.h"
#include "segmentation.h"

namespace npu {

struct Classification {
    int class_id = 0;
    std::string label; ///< Valid UTF-8.
    float score = 0;
    std::string stage{}; ///< The name of the model that gave it.
};

struct Embedding {
    std::vector<float> values;
    std::string stage{};
};

/// A result of any other kind, such as an age or a number plate. It is drawn and published as it
/// is.
struct Attribute {
    std::string name; ///< Valid UTF-8, as is a text.
    std::variant<std::string, float, std::vector<float>> value;
    float score = 1;
    std::string stage{};
};

struct Keypoint {
    Point at;
    float score = 1;
};

/// An object's stay in an area.
struct Stay {
    std::string zone;
    std::chrono::nanoseconds dwell{};
};

/// All coordinates are in pixels of the visible picture, also those of inner objects.
struct Object : Classification {
    Box box;
    uint64_t id = 0; ///< Tells it from the frame's other objects. Its track has its own number.

    std::optional<Quad> corners{}; ///< Of an oriented box, which `box` then encloses.
    std::vector<Keypoint> keypoints{};
    std::optional<Segmentation> mask{}; ///< Class 1 is the object, and class 0 is not.

    std::optional<uint64_t> track_id{};
    bool predicted = false;     ///< The tracker placed it; no model saw it in this frame.
    std::vector<Point> trail{}; ///< Where the middle of its lower edge has been, oldest first.
    std::vector<Stay> stays{};

    /// What later models found inside it.
    std::vector<Object> objects{};
    std::vector<Classification> classes{};
    std::vector<Embedding> embeddings{};
    std::vector<Attribute> attributes{}; ///< Also from the model that found it.

    /// The model missed it behind another object, so it is `predicted` too.
    bool hidden = false;
    /// Only with the results in which it gets its track's id: where its path began.
    std::optional<Box> came_from{};

    void move(const Transform& transform);
};

/// The frame that a model saw.
struct SourceFrame {
    uint64_t number = 0; ///< Counts the frames that entered its npuinfer.
    std::optional<uint64_t> pts_ns{};
    Size size{};
};

/// What one model, or an element that stands for one, did for a frame.
struct StageReport {
    /// A place where a detector saw something, however faintly.
    struct Candidate {
        int class_id = 0;
        float score = 0;
        Box box;
    };

    std::string name;
    bool inferred = true; ///< If not, the lack of objects says nothing about the picture.
    bool tracked = false; ///< A tracker supplies its objects, also when it was not inferred.
    bool refines = false; ///< It looks inside other models' objects, and adds none of its own.
    std::optional<SourceFrame> late_from{}; ///< Set if the results are of an earlier frame.
    int dropped = 0;                        ///< Regions or objects that were beyond a limit.

    std::chrono::nanoseconds preprocess_time{};
    std::chrono::nanoseconds infer_time{};
    std::chrono::nanoseconds decode_time{};

    /// Of the classes that its objects can have. Null if it finds no objects, and empty if the
    /// model does not say how many classes there are.
    std::shared_ptr<const std::vector<std::string>> object_labels{};

    /// For hiding, and neither published nor drawn: its objects as it gave them, which a tracker
    /// may drop, and those that scored too low to be reported.
    std::vector<Candidate> candidates{};

    /// Tells the file that made its embeddings from any other. 0 if it gives none.
    uint64_t embedding_model = 0;

    /// The picture has not changed since the model last ran, and those results are repeated. They
    /// count as inferred.
    bool rested = false;
};

struct Histogram {
    std::string channel; ///< "y", "r", "g" or "b".
    std::vector<uint32_t> bins;
};

/// What was found in one frame. It owns its data.
struct Results {
    std::vector<Object> objects;               ///< Best first.
    std::vector<Classification> classes;       ///< Of the whole frame, best first.
    std::vector<Embedding> embeddings;         ///< Of the whole frame, in the pipeline's order.
    std::vector<Segmentation> segmentations{}; ///< In the pipeline's order.
    std::vector<Histogram> histograms{};
    std::vector<Zone> zones{};
    std::vector<Event> events{};
    std::vector<StageReport> stages{}; ///< In the pipeline's order.
    std::vector<std::shared_ptr<const EventMark>> event_marks{};
    std::vector<Attribute> attributes{}; ///< Of the whole frame, in the pipeline's order.

    /// False if there are stages, and none but those that refine has results with this frame.
    bool inferred() const;

    /// Follows a scale or a crop. Objects that leave the picture are dropped.
    void move_into(const Size& picture, const Transform& transform);
    /// Takes in another model's results for the same frame.
    void add_earlier(const Results& earlier);
};

} // namespace npu
