#include "model/modelinfo_keys.h"

#include <algorithm>

#include "base/file.h"

namespace npu {

namespace {

using StringList = Handle<char*, g_strfreev>;

/// Where a comment after a value begins: at a # after a space, unless it is that of "bay #2".
size_t comment_in(std::string_view value) {
    if (unquote(value).size() < value.size())
        return value.npos;
    const size_t start = value.find_first_of("\"'") == 0 ? value.find(value[0], 1) : 1;
    for (size_t index = start; index < value.size(); ++index) {
        const bool is_number = index + 1 < value.size() && g_ascii_isdigit(value[index + 1]);
        if (value[index] == '#' && g_ascii_isspace(value[index - 1]) && !is_number)
            return index;
    }
    return value.npos;
}

std::string_view bare(std::string_view value) {
    value = trim(value);
    return unquote(trim(value.substr(0, comment_in(value))));
}

/// Quotation marks around the whole list would end up in its first and last names.
std::string unquote_list(const std::string& list) {
    const std::string_view text = trim(list);
    const std::string_view inner = unquote(text);
    const std::string_view mark = text.substr(0, (text.size() - inner.size()) / 2);
    return !mark.empty() && inner.find(mark) == inner.npos ? std::string(inner) : list;
}

} // namespace

ModelInfoKeys::ModelInfoKeys(KeySection section, const std::string& path)
    : section_(std::move(section)), folder_(folder_of(path)) {}

std::string ModelInfoKeys::origin_of(std::string_view key) const {
    return concat(key, " in ", section_.origin());
}

std::optional<ModelInfoKeys::Value> ModelInfoKeys::take(const char* key) {
    auto value = section_.take_as_written(key);
    if (value)
        value->text = std::string(bare(value->text));
    return value;
}

std::optional<std::string> ModelInfoKeys::take(const Key& key) {
    const auto value = take(key.name);
    return value ? std::optional(checked(key, value->text, value->origin)) : std::nullopt;
}

std::string ModelInfoKeys::take_path(const char* key) {
    const auto path_of = [&](std::string_view name) {
        const std::string path(name);
        return path.empty() || g_path_is_absolute(path.c_str()) ? path : folder_ + "/" + path;
    };
    const std::string text = section_.take_as_written(key).value_or(Value()).text;
    // What looks like a comment may be part of the file's name.
    const std::string whole = path_of(unquote(trim(text)));
    return file_exists(whole) ? whole : path_of(bare(text));
}

std::optional<Labels> ModelInfoKeys::take_names() {
    const auto value = section_.take_as_written("names");
    if (!value)
        return std::nullopt;
    const std::string& text = value->text;
    if (comment_in(trim(text.substr(text.rfind(';') + 1))) != text.npos)
        warnings_.push_back(origin_of("names") + " has a # that is kept in the last name. Give a " +
                            "comment a line of its own, or end the name with a semicolon.");

    constexpr const char* kAdvice = "Write a backslash as \\\\ and a semicolon as \\;.";
    const std::string names = unquote_list(text);
    // GLib logs a bug of its own if this fault follows another.
    if ((names.size() - (names.find_last_not_of('\\') + 1)) % 2 == 1)
        throw Error(Error::Kind::Settings, origin_of("names"), " ends in a backslash. ", kAdvice);

    const Handle<GKeyFile, g_key_file_unref> parser(g_key_file_new());
    g_key_file_set_value(parser.get(), "list", "names", names.c_str());
    GlibError error;
    size_t count = 0;
    const StringList list(
        g_key_file_get_string_list(parser.get(), "list", "names", &count, error.out()));
    if (error)
        throw Error(Error::Kind::Settings, origin_of("names"), " is unreadable (", error->message,
                    "). ", kAdvice);
    return make_labels({list.get(), list.get() + count}, origin_of("names"));
}

std::vector<std::string> ModelInfoKeys::take_warnings() {
    for (const std::string& key : section_.repeated_keys())
        warnings_.push_back(origin_of(key) + " stands more than once, and only the last " +
                            "counts. Remove the others.");
    for (const auto& [key, value] : section_.take_rest())
        warnings_.push_back(value.origin + " is not a key of that section and is ignored. " +
                            "Check its spelling and its place.");
    return std::move(warnings_);
}

} // namespace npu
