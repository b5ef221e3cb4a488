#pragma once

#include <glib.h>

#include "base/parse.h"
#include "model/hints.h"

namespace npu {

/// One section of a .modelinfo. It hands out each key once, so that what remains is unknown.
class ModelInfoKeys {
public:
    struct Value {
        std::string text;
        std::string origin;
    };

    /// `file` must outlive this.
    ModelInfoKeys(GKeyFile* file, std::string name, std::string path);

    const std::string& name() const { return name_; }
    std::string origin_of(std::string_view key) const;

    /// Without a comment or quotation marks.
    std::optional<Value> take(std::string_view key);
    /// From the file's folder. Empty if there is none.
    std::string take_path(std::string_view key);
    std::optional<Labels> take_names();

    template <typename T, size_t N>
    std::optional<T> take_choice(std::string_view key, const Choice<T> (&choices)[N]) {
        const auto value = take(key);
        if (!value)
            return std::nullopt;
        return parse_choice(value->text, choices, value->origin);
    }

    /// Also of each key that has not been taken.
    std::vector<std::string> warnings() const;

private:
    std::optional<std::string> take_as_written(std::string_view key);

    GKeyFile* file_;
    std::string name_;
    std::string path_;
    std::vector<std::string> unread_;
    std::vector<std::string> warnings_;
};

} // namespace npu
