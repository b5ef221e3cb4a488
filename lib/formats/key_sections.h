#pragma once

#include <optional>
#include <string>
#include <vector>

namespace npu {

/// A [section] of a key file in which every key must be known, and stand once.
class KeySection {
public:
    static constexpr size_t kMaxSections = 256;
    static constexpr size_t kMaxKeys = 32;

    struct Value {
        std::string text;   ///< Without the spaces and quotation marks around it.
        std::string origin; ///< For errors, such as "line in [gate] of zones.ini".
    };

    /// A line that ends in a space and a backslash goes on in the next.
    /// One of `comment_marks` after a space is refused, unless it is quoted.
    /// No error quotes a value or a whole line, which may be a password.
    static std::vector<KeySection> read_all(const std::string& path, std::string_view role,
                                            std::string_view comment_marks = "#");

    const std::string& name() const { return name_; }
    const std::string& origin() const { return origin_; }

    /// Letter case, hyphens and underscores do not matter in `key`.
    std::optional<Value> take(const char* key);
    /// The keys that were not asked for, in the file's order.
    std::vector<std::pair<std::string, Value>> take_rest();
    /// Throws if the section has a key that was not asked for.
    void expect_no_more_keys() const;

private:
    using Entries = std::vector<std::pair<std::string, std::string>>;

    Entries::iterator find(std::string_view key);

    std::string name_;
    std::string origin_;
    Entries unread_;
    std::vector<const char*> known_;
};

} // namespace npu
