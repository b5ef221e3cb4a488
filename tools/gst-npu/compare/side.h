#pragma once

#include "compare/layer.h"
#include "compare/layer_graph.h"
#include "infer/stage.h"
#include "media/picture_reader.h"

namespace npu::cli {

/// One of the two things that are compared: a model, a dump, or a single tensor.
class Side {
public:
    struct Run {
        Layers layers;
        std::optional<Results> results{}; ///< If the outputs decode to objects or classes.
    };

    struct Settings {
        StageSettings model;
        PixelHints pixels;
        npu::Settings decoding;
        bool outputs_only = false;
    };

    enum class Kind { Model, Dump, TextDumps, Tensor };
    static Kind kind_of(const std::string& path);
    static std::unique_ptr<Side> open(const std::string& path, const Settings& settings,
                                      const LayerGraph& graph);

    virtual ~Side() = default;

    /// Only a model needs the frame.
    virtual Run run(const Frame* frame) = 0;
    /// Whether its layers come in the order in which they ran.
    virtual bool in_order() const { return true; }
    /// Whether normalisation is compiled in, which makes its input unlike the float model's.
    virtual bool takes_raw_pixels() const { return false; }
};

/// The graph that goes with a side: the model if it is ONNX, or a .dot file in or above a folder
/// of NNIE dumps. Empty if there is none.
std::string graph_file_of(const std::string& path);

} // namespace npu::cli
