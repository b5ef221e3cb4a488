#pragma once

#include "base/keys.h"
#include "formats/key_file.h"
#include "model/labels.h"

namespace npu {

inline constexpr KeyFileRules kModelInfoRules{"model description", "", true, 4096, 256};

/// One section of a .modelinfo, whose values may end in a comment.
class ModelInfoKeys {
public:
    using Value = KeySection::Value;

    ModelInfoKeys(KeySection section, const std::string& path);

    const std::string& name() const { return section_.name(); }
    std::string origin_of(std::string_view key) const;

    /// Without a comment or quotation marks.
    std::optional<Value> take(const char* key);
    /// Checked against its declaration.
    std::optional<std::string> take(const Key& key);
    /// From the file's folder. Empty if there is none.
    std::string take_path(const char* key);
    std::optional<Labels> take_names();

    /// Also of each key that has not been taken.
    std::vector<std::string> take_warnings();

private:
    KeySection section_;
    std::string folder_;
    std::vector<std::string> warnings_;
};

} // namespace npu
