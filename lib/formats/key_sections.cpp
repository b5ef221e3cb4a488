#include "formats/key_sections.h"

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

// GKeyFile would merge repeated sections and keep the last of repeated keys, and so lose what was
// copied without being renamed. Its errors have no line numbers, and quote the line.
std::vector<KeySection> KeySection::read_all(const std::string& path, std::string_view role,
                                             std::string_view comment_marks) {
    const std::string text = read_text_file(path, role);
    std::vector<KeySection> sections;
    int number = 0;
    bool goes_on = false;
    const auto refuse = [&](const auto&... reason) {
        throw Error(Error::Kind::Settings, "Line ", number, " of ", path, reason...);
    };

    for (const std::string_view line : split(text, "\n")) {
        ++number;
        if (line.empty() || line.front() == '#' || line.front() == ';')
            continue;
        const bool is_header = line.front() == '[' && line.back() == ']';
        // Cutting it off could as well cut a password.
        if (!is_header && ends_in_comment(line, comment_marks))
            refuse(" seems to end in a comment. Give that a line of its own, or put the value in ",
                   "quotation marks.");
        if (std::exchange(goes_on, false) && !is_header) {
            std::string& value = sections.back().unread_.back().second;
            goes_on = take_continuation_mark(value += line);
            if (!goes_on)
                value = std::string(unquote(value));
            continue;
        }
        const size_t sign = line.find('=');
        const auto name = trim(is_header ? line.substr(1, line.size() - 2) : line.substr(0, sign));
        // A piece of a launch line may have a = too.
        const bool is_key = sign != line.npos && !sections.empty() && name.find('!') == name.npos;
        const bool follows_key = !sections.empty() && !sections.back().unread_.empty();
        if (name.empty() || (!is_header && !is_key))
            refuse(" is not a [section], a key = value under one, or a # comment.",
                   follows_key ? " If it belongs to the line before, end that in a space and a "
                                 "backslash."
                               : "");

        if (is_header) {
            if (std::any_of(sections.begin(), sections.end(),
                            [&](const KeySection& section) { return section.name_ == name; }))
                refuse(" repeats ", line, ". Rename or remove one of the two.");
            if (sections.size() == kMaxSections)
                refuse(" makes more than ", kMaxSections, " sections.");
            KeySection& section = sections.emplace_back();
            section.name_ = name;
            section.origin_ = concat("[", name, "] of ", path);
            continue;
        }
        KeySection& section = sections.back();
        if (section.find(name) != section.unread_.end())
            refuse(" repeats ", name, ". Remove one of the two.");
        if (section.unread_.size() == kMaxKeys)
            refuse(" makes more than ", kMaxKeys, " keys in one section.");
        section.unread_.emplace_back(name, unquote(trim(line.substr(sign + 1))));
        goes_on = take_continuation_mark(section.unread_.back().second);
    }
    return sections;
}

KeySection::Entries::iterator KeySection::find(std::string_view key) {
    return std::find_if(unread_.begin(), unread_.end(),
                        [&](const auto& entry) { return same_name(entry.first, key); });
}

std::optional<KeySection::Value> KeySection::take(const char* key) {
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
    for (auto& [key, text] : std::exchange(unread_, {}))
        rest.emplace_back(key, Value{std::move(text), concat(key, " in ", origin_)});
    return rest;
}

void KeySection::expect_no_more_keys() const {
    if (!unread_.empty())
        throw Error(Error::Kind::Settings, origin_, " has the key ", unread_[0].first,
                    ". It takes ", join(known_, ", "), ".");
}

} // namespace npu
