#pragma once

#include "base/handle.h"
#include "model/backend.h"
#include "model/hints.h"

namespace npu {

/// The key file beside a model. It extends upstream GStreamer's; docs/models.md lists the keys.
class ModelInfo {
public:
    /// Reads `<model>.modelinfo`, else the same with the model's extension replaced, else nothing.
    explicit ModelInfo(const std::string& model_path);

    /// Empty if there is no file.
    const std::string& path() const { return path_; }

    int program() const;
    NodeNames node_names() const;
    /// Empty if it names none.
    std::string label_file() const;
    Hints hints(const Signature& signature) const;

private:
    class Section;

    std::vector<Section> sections() const;

    std::string path_;
    std::string misnamed_; ///< A file that was probably meant to be it.
    Handle<GKeyFile, g_key_file_unref> keys_;
};

} // namespace npu
