#pragma once

#include <optional>
#include <string>
#include <vector>

// The one reader of key files: configs, zones, credentials and .modelinfo.

namespace npu {

/// All kinds of key file have one syntax. They differ only in what a doubtful line may cost.
struct KeyFileRules {
    const char* role; ///< What errors call the file.
    /// One of these after a space is refused unless it is quoted, since cutting off a comment could
    /// as well cut a password.
    std::string_view refused_marks = "#";
    /// Whether a repeated section goes on, and a repeated key replaces the earlier one.
    bool allows_repeats = false;
    size_t max_sections = 256;
    size_t max_keys = 32;
};

/// A [section], which hands out each key once, so that what remains is unknown.
class KeySection {
public:
    struct Value {
        std::string text;   ///< Without the spaces and quotation marks around it.
        std::string origin; ///< For errors, such as "line in [gate] of zones.ini".
    };

    /// A line that ends in a space and a backslash goes on in the next.
    /// No error quotes a value or a whole line, which may be a password.
    static std::vector<KeySection> read_all(const std::string& path, const KeyFileRules& rules);

    /// The same for a text that is, or is to be, the file at `path`.
    static std::vector<KeySection> read_text(const std::string& text, const std::string& path,
                                             const KeyFileRules& rules);

    /// For an editor: where its name stands, and each line of each key. Lines count from 0.
    size_t line() const { return line_; }
    const std::vector<std::pair<std::string, size_t>>& key_lines() const { return key_lines_; }

    const std::string& name() const { return name_; }
    const std::string& origin() const { return origin_; }
    const std::vector<std::string>& repeated_keys() const { return repeated_; }

    /// Letter case, hyphens and underscores do not matter in `key`.
    std::optional<Value> take(const char* key);
    /// The same, with its quotation marks.
    std::optional<Value> take_as_written(const char* key);
    /// The keys that were not asked for, in the file's order.
    std::vector<std::pair<std::string, Value>> take_rest();
    /// Throws if the section has a key that was not asked for.
    void expect_no_more_keys() const;

private:
    class Reader;
    using Entries = std::vector<std::pair<std::string, std::string>>;

    Entries::iterator find(std::string_view key);

    std::string name_;
    std::string origin_;
    size_t line_ = 0;
    std::vector<std::pair<std::string, size_t>> key_lines_;
    Entries unread_;
    std::vector<const char*> known_;
    std::vector<std::string> repeated_;
};

} // namespace npu
