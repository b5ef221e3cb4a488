#include "appliance/common/log.h"

#include <cstdio>
#include <mutex>
#include <set>
#include <vector>

#include <sys/stat.h>
#include <unistd.h>

#include <gst/gst.h>

#include "base/handle.h"
#include "base/text.h"
#include "cli/output.h"

namespace npu::appliance {

namespace {

// People leave @, / and spaces in passwords unescaped, so after "user:" all goes up to the last @.
// An address whose :// is mistyped loses all that is before its @.
constexpr const char* kLogin = R"((?<=://)(?:[^/\s:]*:.*|[^/\s]*)(?=@))"
                               R"(|(?<![^\s'"=])(?!\S*://)[^\s'"=]*:\S*(?=@))";
// Any parameter may be a secret, also in a path, without a name, or quoted without its host.
constexpr const char* kValues = R"((?:://[^\s=?]*|[?&][^\s&=]*)=\K[^&\s]+)"
                                R"(|(?:://[^\s=?]*\?|(?<=\S)&)\K[^\s&=]+(?![^\s&]))"
                                R"(|(?:pass(?:word|wd|phrase)?|pwd?|token|secret|key)=\K[^&\s]+)";

/// Addresses with spaces in them, whose ends no pattern could find in a message.
struct SpacedAddresses {
    std::mutex mutex;
    std::set<std::string, std::greater<>> all; ///< One comes before any that is its beginning.
};

/// Never freed, like the patterns: a thread that was left behind may log while the process exits.
SpacedAddresses& spaced_addresses() {
    static auto* const addresses = new SpacedAddresses;
    return *addresses;
}

std::string with_spaces_escaped(std::string text) {
    const std::lock_guard lock(spaced_addresses().mutex);
    for (const std::string& address : spaced_addresses().all) {
        for (size_t at = 0; (at = text.find(address, at)) != text.npos;)
            text.replace(at, address.size(), join(split(address, " "), "%20"));
    }
    return text;
}

std::string masked(const GRegex* secrets, const std::string& text) {
    const GlibString rest(
        g_regex_replace_literal(secrets, text.c_str(), -1, 0, "***", GRegexMatchFlags(), nullptr));
    return rest ? rest.get() : "***";
}

/// The variable is inherited, also by a program whose output was sent elsewhere.
bool writes_to_journal() {
    struct stat stream {};
    const char* journal = g_getenv("JOURNAL_STREAM");
    return journal && fstat(STDERR_FILENO, &stream) == 0 &&
           concat(stream.st_dev, ':', stream.st_ino) == journal;
}

void log_debug(GstDebugCategory* category, GstDebugLevel level, const char*, const char* function,
               int, GObject* object, GstDebugMessage* message, gpointer) {
    const char* text = gst_debug_message_get(message);
    const char* name = GST_IS_OBJECT(object) ? GST_OBJECT_NAME(object) : nullptr;
    if (text && level <= gst_debug_category_get_threshold(category))
        log(Priority::Debug,
            concat(gst_debug_level_get_name(level), ' ', gst_debug_category_get_name(category), ' ',
                   function, " <", name ? name : "", "> ", text));
}

/// GLib's own writer still decides what is shown, where, and what is fatal.
GLogWriterOutput write_redacted(GLogLevelFlags level, const GLogField* given, gsize count,
                                gpointer) {
    std::vector<GLogField> fields(given, given + count);
    std::string message;
    for (GLogField& field : fields) {
        if (!g_str_equal(field.key, "MESSAGE"))
            continue;
        const auto* text = static_cast<const char*>(field.value);
        message = redacted(field.length < 0 ? text : std::string_view(text, field.length));
        field = {field.key, message.c_str(), -1};
        break;
    }
    return g_log_writer_default(level, fields.data(), fields.size(), nullptr);
}

} // namespace

void keep_out_of_log(const std::string& value) {
    const std::string address = cli::printable(value);
    const size_t start = address.find("://");
    if (start == address.npos ||
        address.find(' ', address.find_first_of("=?", start)) == address.npos)
        return;
    const std::lock_guard lock(spaced_addresses().mutex);
    // From the path on, because libraries quote an address without its login.
    spaced_addresses().all.insert(address.substr(address.find_first_of("=?", start)));
}

std::string redacted(std::string_view text) {
    static const GRegex* const login = g_regex_new(kLogin, {}, {}, nullptr);
    static const GRegex* const values = g_regex_new(kValues, G_REGEX_CASELESS, {}, nullptr);
    return masked(values, masked(login, with_spaces_escaped(cli::printable(text))));
}

bool has_secret(std::string_view text) {
    return redacted(text) != cli::printable(text);
}

void log(Priority priority, std::string_view text) {
    static const bool is_journal = writes_to_journal();
    const std::string prefix = is_journal ? concat('<', static_cast<int>(priority), '>')
                               : priority == Priority::Error   ? "Error: "
                               : priority == Priority::Warning ? "Warning: "
                                                               : "";
    std::fputs((prefix + redacted(text) + '\n').c_str(), stderr);
}

void redact_library_logs() {
    g_log_set_writer_func(write_redacted, nullptr, nullptr);
    if (g_getenv("GST_DEBUG_FILE"))
        return;
    gst_debug_remove_log_function(gst_debug_log_default);
    gst_debug_add_log_function(log_debug, nullptr, nullptr);
}

} // namespace npu::appliance
