#pragma once

#include "base/keys.h"
#include "formats/key_file.h"
#include "model/backend.h"
#include "model/statements.h"

namespace npu {

/// The key file beside a model. It extends upstream GStreamer's; docs/settings.md lists the keys.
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
    /// `header_keys` are those that the decoders declare, with `family`.
    Statements statements(const Signature& signature, const Keys& header_keys) const;

private:
    class Section;

    std::vector<Section> sections() const;

    std::string path_;
    std::string misnamed_; ///< A file that was probably meant to be it.
    std::vector<KeySection> sections_;
};

} // namespace npu
