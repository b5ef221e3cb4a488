#pragma once

#include <map>

#include "cli/output_files.h"
#include "draw/overlay.h"
#include "media/picture_writer.h"

namespace npu::cli {

/// Writes a copy of each input with its results drawn on it, named after the input.
class AnnotatedFiles {
public:
    /// Throws if any of the copies may not be written.
    AnnotatedFiles(const std::string& folder, const std::vector<std::string>& inputs,
                   const OutputGuard& guard);

    void add(const Frame& frame, const Results& results);
    /// Completes the last video.
    void finish();

private:
    std::map<std::string, std::string> copies_; ///< By input.
    Overlay overlay_;
    std::optional<VideoWriter> video_;
};

/// A copy of the frame with the results drawn on it.
Frame annotated(const Frame& frame, const Results& results, Overlay& overlay);

} // namespace npu::cli
