#include "formats/key_file.h"

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/parse.h"

namespace npu {

namespace {

/// The space keeps a password that ends in a backslash from counting.
bool take_continuation_mark(std::string& value) {
    const size_t size = value.size();
    const bool has_mark = size > 0 && value.back() == '\\' && (size == 1 || value[size - 2] == ' ');
    if (has_mark)
        value.pop_back();
    return has_mark;
}

/// Whether one of `marks` follows a space, outside quotation marks.
bool ends_in_comment(std::string_view line, std::string_view marks) {
    const char quote = line.back() == '\'' ? '\'' : '"';
    bool is_quoted = false;
    for (size_t index = 1; index < line.size(); ++index) {
        is_quoted ^= line[index - 1] == quote;
        if (!is_quoted && g_ascii_isspace(line[index - 1]) && marks.find(line[index]) != marks.npos)
            return true;
    }
    return false;
}

} // namespace

/// GKeyFile would hide repeated sections and keys, and so lose what was copied without being
/// renamed. Its errors have no line numbers, and quote the line.
class KeySection::Reader {
public:
    Reader(const std::string& path, const KeyFileRules& rules) : path_(path), rules_(rules) {}

    std::vector<KeySection> read(const std::string& text) {
        for (const std::string_view line : split(text, "\n")) {
            ++number_;
            if (line.empty() || line.front() == '#' || line.front() == ';')
                continue;
            if (line.front() == '[' && line.back() == ']')
                begin_section(trim(line.substr(1, line.size() - 2)));
            else
                add_to_section(line);
        }
        return std::move(sections_);
    }

private:
    template <typename... Parts>
    [[noreturn]] void refuse(const Parts&... reason) const {
        throw Error(Error::Kind::Settings, "Line ", number_, " of ", path_, reason...);
    }

    [[noreturn]] void refuse_form() const {
        refuse(" is not a [section], a key = value under one, or a # comment.",
               section_ && !section_->unread_.empty()
                   ? " If it belongs to the line before, end that in a space and a backslash."
                   : "");
    }

    void begin_section(std::string_view name) {
        unfinished_ = nullptr;
        if (name.empty())
            refuse_form();
        const auto known =
            std::find_if(sections_.begin(), sections_.end(),
                         [&](const KeySection& other) { return other.name_ == name; });
        if (known != sections_.end()) {
            if (!rules_.allows_repeats)
                refuse(" repeats [", name, "]. Rename or remove one of the two.");
            section_ = &*known;
            return;
        }
        if (sections_.size() == rules_.max_sections)
            refuse(" makes more than ", rules_.max_sections, " sections.");
        section_ = &sections_.emplace_back();
        section_->name_ = name;
        section_->line_ = number_ - 1;
        section_->origin_ = concat("[", name, "] of ", path_);
    }

    void add_to_section(std::string_view line) {
        if (ends_in_comment(line, rules_.refused_marks))
            refuse(" seems to end in a comment. Give that a line of its own, or put the value in ",
                   "quotation marks.");
        std::string& value = unfinished_ ? * unfinished_ += line : add_key(line);
        auto& lines = section_->key_lines_;
        std::string key(unfinished_ ? lines.back().first : trim(line.substr(0, line.find('='))));
        lines.emplace_back(std::move(key), number_ - 1);
        unfinished_ = take_continuation_mark(value) ? &value : nullptr;
    }

    std::string& add_key(std::string_view line) {
        const size_t sign = line.find('=');
        const auto name = trim(line.substr(0, sign));
        // A piece of a launch line or of an address may have a = too.
        if (sign == line.npos || !section_ || name.empty() || name.find('!') != name.npos ||
            name.find("://") != name.npos)
            refuse_form();

        Entries& entries = section_->unread_;
        if (const auto earlier = section_->find(name); earlier != entries.end()) {
            if (!rules_.allows_repeats)
                refuse(" repeats ", name, ". Remove one of the two.");
            auto& repeated = section_->repeated_;
            if (std::count(repeated.begin(), repeated.end(), earlier->first) == 0)
                repeated.push_back(earlier->first);
            return earlier->second = trim(line.substr(sign + 1));
        }
        if (entries.size() == rules_.max_keys)
            refuse(" makes more than ", rules_.max_keys, " keys in one section.");
        return entries.emplace_back(name, trim(line.substr(sign + 1))).second;
    }

    const std::string& path_;
    const KeyFileRules& rules_;
    std::vector<KeySection> sections_;
    KeySection* section_ = nullptr;
    std::string* unfinished_ = nullptr; ///< The value that the next line belongs to.
    int number_ = 0;
};

std::vector<KeySection> KeySection::read_all(const std::string& path, const KeyFileRules& rules) {
    return read_text(read_text_file(path, rules.role), path, rules);
}

std::vector<KeySection> KeySection::read_text(const std::string& text, const std::string& path,
                                              const KeyFileRules& rules) {
    return Reader(path, rules).read(text);
}

KeySection::Entries::iterator KeySection::find(std::string_view key) {
    return std::find_if(unread_.begin(), unread_.end(),
                        [&](const auto& entry) { return same_name(entry.first, key); });
}

std::optional<KeySection::Value> KeySection::take(const char* key) {
    auto value = take_as_written(key);
    if (value)
        value->text = std::string(unquote(value->text));
    return value;
}

std::optional<KeySection::Value> KeySection::take_as_written(const char* key) {
    known_.push_back(key);
    const auto found = find(key);
    if (found == unread_.end())
        return std::nullopt;
    Value value{std::move(found->second), concat(key, " in ", origin_)};
    unread_.erase(found);
    return value;
}

std::vector<std::pair<std::string, KeySection::Value>> KeySection::take_rest() {
    std::vector<std::pair<std::string, Value>> rest;
    for (const auto& [key, text] : std::exchange(unread_, {}))
        rest.emplace_back(key, Value{std::string(unquote(text)), concat(key, " in ", origin_)});
    return rest;
}

void KeySection::expect_no_more_keys() const {
    if (!unread_.empty())
        throw Error(Error::Kind::Settings, origin_, " has the key ", unread_[0].first,
                    ". It takes ", join(known_, ", "), ".");
}

} // namespace npu
