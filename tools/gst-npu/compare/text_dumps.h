#pragma once

#include "compare/layer.h"
#include "compare/layer_graph.h"

// The dumps of HiSilicon's tools, which hold one number a line: .hex in 20.12 fixed point from
// NNIE's mapper, simulator and boards, and .float from Caffe.

namespace npu::cli {

bool is_text_dump(const std::string& path);

/// The name and shape come from the file's name, or through its layer id from `graph`.
Layer read_text_dump(const std::string& path, const LayerGraph& graph);

struct TextDumps {
    Layers layers;
    bool in_order = false; ///< Whether the graph or layer ids told the order in which they ran.
};

/// The layers' outputs in a folder.
TextDumps read_text_dumps(const std::string& folder, const LayerGraph& graph);

} // namespace npu::cli
