#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include "error.h"
#include "outputs.h"
#include "results.h"
#include "settings.h"

// A decoder turns a model's outputs into results. The built-in ones use this interface too.
// A module on GST_NPU_DECODER_PATH defines npu_decoder().

namespace npu {

/// Rises with each change to the types that this header declares or includes.
inline constexpr int kDecoderVersion = 1;

/// What is known of a model before a decoder is chosen.
struct ModelFacts {
    std::string path;
    Size input_size;
    bool has_channels_last = false; ///< Its input is NHWC.
    /// The typical length of a filter in its first layer, or 0 if that is unknown. Training makes
    /// it small where the input's values are large.
    float input_gain = 0;
    std::vector<TensorInfo> outputs;
    /// The steps in which float outputs move because the model rounds them, by their names.
    std::map<std::string, float> output_steps;
    std::map<std::string, std::string> metadata;

    Settings settings; ///< What the user, the side file and the model state.
    std::vector<std::string> labels;
    std::string labels_origin; ///< For errors.

    /// Runs the model once on a dark test picture. Null where it cannot be run, as in
    /// gst-npu inspect with no accelerator, and once DecoderFactory::fit has returned.
    std::function<const std::vector<TensorView>*()> trial = [] { return nullptr; };
    /// A tool will show the settings, so also those that could wait for a frame are worth a trial.
    bool is_inspected = false;
};

struct DecodeOptions {
    float score_threshold = 0.25F;
    float iou_threshold = 0.45F;
    int max_detections = 300;
    std::vector<int> classes{}; ///< Those to keep, sorted; empty for all.
    /// Below score_threshold, where the objects that are reported to nobody but a privacy filter
    /// begin. See StageReport::candidates.
    float weak_threshold = 1;
    Settings
        settings{}; ///< Those of DecoderFactory::options, each with its initial value if unset.

    /// Objects that score less are of no use.
    float least_score() const { return std::min(score_threshold, weak_threshold); }
};

/// Serves one stream, on one thread at a time. An exception ends the stream with an error.
class Decoder {
public:
    virtual ~Decoder() = default;

    /// Coordinates are pixels of the frame: see Outputs::to_frame(). Labels may stay empty.
    virtual Results decode(const Outputs& outputs, const DecodeOptions& options) = 0;
};

/// Whether a decoder can read a model, and how.
struct Fit {
    /// The highest is chosen, unless the setting `family` names a decoder. A module goes before a
    /// built-in decoder of its rank, and any other tie is an error.
    enum class Rank {
        No,
        Almost,    ///< With the settings that `why_not` asks for, it could.
        OnRequest, ///< It can, but nothing says that it should.
        Fallback,  ///< Many kinds of model have such shapes.
        Shapes,    ///< The shapes are those of its models.
        Evidence,  ///< So are the metadata, or the values of a trial run.
    };

    static Fit no(std::string why_not, Rank rank = Rank::No) { return {rank, std::move(why_not)}; }

    Rank rank = Rank::No;
    std::string why_not{}; ///< Whole sentences.

    std::function<std::unique_ptr<Decoder>()> create{};
    /// What it found or assumes, also of the input: color-order, mean, scale and resize.
    Settings settings{};
    int class_count = 0; ///< The labels must be as many. 0 if the outputs do not tell.
    bool finds_objects = true;
    /// It applies the DecodeOptions itself. If not, its objects are clipped, filtered, suppressed
    /// and sorted for it.
    bool selects_objects = false;
    std::vector<std::string> warnings{};
    std::vector<std::string> labels{}; ///< Unless someone names the classes.
    /// Its one object is whatever fills the input. As a second stage, it gives that object's
    /// keypoints to the parent.
    bool describes_input = false;
};

struct DecoderFactory {
    int version = kDecoderVersion; ///< First in every version.
    const char* name = "";         ///< Also the value of `family` that asks for it.
    Fit (*fit)(const ModelFacts& model) = nullptr;

    std::vector<Key> keys{};    ///< What a .modelinfo may say to it.
    std::vector<Key> options{}; ///< What may change from frame to frame.
    /// Its values of `family`, if they are others than its name.
    std::vector<std::string> families{};
    /// The family that another spelling stands for, or nothing.
    std::string (*family_called)(std::string_view text) = nullptr;
};

} // namespace npu

/// What it returns must last as long as the process.
extern "C" __attribute__((visibility("default"))) const npu::DecoderFactory* npu_decoder();
