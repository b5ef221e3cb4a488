#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "media/input.h"

// What an accelerator's folder implements. Nothing here knows of YOLO or of video.

namespace npu {

/// What a model file says about itself.
struct Signature {
    TensorInfo input; ///< With an NV12 or NV21 layout, the shape and strides are NCHW's.
    std::vector<TensorInfo> outputs;
    int batch = 1; ///< Slots in a request.
    std::map<std::string, std::string> metadata;

    std::optional<InputLayout> layout;
    std::optional<ColorOrder> color_order;
    std::optional<std::array<float, 3>> mean; ///< With `scale`, what makes a pixel its input.
    std::optional<std::array<float, 3>> scale;
    bool takes_raw_pixels = false; ///< Normalisation is compiled into the model.
    bool keeps_input = true;       ///< A run leaves the input's bytes as they were.

    /// The steps in which float outputs move because the model rounds them, by output name.
    std::map<std::string, float> output_steps;
    float input_gain = 0;              ///< See ModelFacts.
    float least_score = 0;             ///< The model itself drops the objects that score less.
    std::vector<std::string> warnings; ///< For the user.
};

/// One set of input and output tensors in the backend's own memory. One thread runs it at a time,
/// but different requests run side by side. No request outlives its model.
class Request {
public:
    virtual ~Request() = default;

    /// Stays the same for the life of the request.
    virtual std::byte* input(int slot) = 0;
    /// Where a board's scaler finds that input, or 0 if it cannot.
    virtual uint64_t physical_input(int /*slot*/) const { return 0; }
    /// Runs at least the first `slots` slots, with any cache maintenance before and after.
    virtual void run(int slots) = 0;
    /// Valid until the next run.
    virtual TensorView output(size_t index, int slot) const = 0;
    /// The accelerator core that runs it, where the runtime ties a request to one.
    virtual int core() const { return 0; }
};

class Model {
public:
    virtual ~Model() = default;

    /// No size in it is dynamic, though the row count of a list may differ from run to run.
    virtual const Signature& signature() const = 0;
    /// The runtime's name and version, for logs.
    virtual std::string runtime() const = 0;
    /// Called by one thread at a time, but perhaps while other requests run.
    virtual std::unique_ptr<Request> create_request() = 0;
    /// Whether requests come out of a small fixed store, so that the spare ones may not fit.
    virtual bool has_scarce_memory() const { return false; }
};

/// For a runtime that finds a network and its tensors by name. Empty leaves it to the file.
struct NodeNames {
    std::string kernel;
    std::string input;
    std::vector<std::string> outputs;
};

struct ModelFile {
    std::string path;
    int program = 0; ///< Selects a network in a file that holds several.
    NodeNames names{};
};

struct LoadOptions {
    Dims input_shape; ///< The described shape, with its dynamic sizes chosen.
    int threads = 0;  ///< For one run on the CPU; 0 leaves it to the backend.
    int requests = 1; ///< How many will run at once.
    int capacity = 1; ///< How many may come to exist.
};

class Backend {
public:
    virtual ~Backend() = default;

    /// Throws if the runtime or the device is missing.
    virtual void require_runtime() const {}
    /// Reads and checks the file, with no runtime or device. Sizes may be dynamic, and outputs
    /// that only a run reveals are left out.
    virtual Signature describe(const ModelFile& file) const = 0;
    virtual std::unique_ptr<Model> load(const ModelFile& file,
                                        const LoadOptions& options) const = 0;
};

} // namespace npu

/// The one symbol that a backend's module exports.
extern "C" __attribute__((visibility("default"))) const npu::Backend* npu_backend();
