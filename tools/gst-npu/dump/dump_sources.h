#pragma once

#include "dump/recorder.h"

namespace npu::cli {

struct DumpSettings {
    StageSettings model;
    PixelHints pixels;
    bool outputs_only = false;
    int frame = 0; ///< Of a video.
};

/// A model, or a part of one, that runs on files: pictures, videos, or tensors.
class DumpSource {
public:
    virtual ~DumpSource() = default;

    /// The files that one run takes.
    virtual size_t input_count() const { return 1; }
    virtual DumpOrigin run(const std::vector<std::string>& files,
                           const Recorder::Visitor& visit) = 0;
    /// The .modelinfo with which a replay decodes as the model does. Empty if there is none.
    virtual std::string description() const { return ""; }
};

std::unique_ptr<DumpSource> whole_model(const DumpSettings& settings);
std::unique_ptr<DumpSource> one_subgraph(const DumpSettings& settings, int index);

} // namespace npu::cli
