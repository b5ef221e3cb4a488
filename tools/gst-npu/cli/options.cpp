#include "cli/options.h"

#include "base/handle.h"
#include "cli/command.h"
#include "cli/output.h"

namespace npu::cli {

namespace {

/// Each option as it was typed, such as "-o" or "--output", with its value.
using Given = std::vector<std::pair<std::string, std::string>>;

gboolean collect(const char* name, const char* value, void* given, GError**) {
    static_cast<Given*>(given)->emplace_back(name, value ? value : "");
    return TRUE;
}

} // namespace

void Options::custom(const char* name, const char* value, std::string help, Reader read) {
    const auto forms = split(name, ",");
    options_.push_back({std::string(forms[0]), forms.size() > 1 ? forms[1][0] : '\0', value,
                        std::move(help), std::move(read)});
}

void Options::flag(const char* name, const char* help, bool& target) {
    custom(name, nullptr, help, [&](const std::string&, const std::string&) { target = true; });
}

void Options::text(const char* name, const char* value, const char* help, std::string& target) {
    custom(name, value, help, [&](const std::string& text, const std::string&) { target = text; });
}

void Options::texts(const char* name, const char* value, const char* help,
                    std::vector<std::string>& target) {
    custom(name, value, help,
           [&](const std::string& text, const std::string&) { target.push_back(text); });
}

void Options::integer(const char* name, const char* help, int least, int most, int& target) {
    custom(name, "N", target < least ? help : concat(help, " (default ", target, ")"),
           [&target, least, most](const std::string& text, const std::string& origin) {
               target = parse_int(text, least, most, origin);
           });
}

void Options::number(const char* name, const char* help, float least, float most, float& target) {
    custom(name, "X", target < least ? help : concat(help, " (default ", target, ")"),
           [&target, least, most](const std::string& text, const std::string& origin) {
               const auto numbers = parse_numbers(text, origin);
               if (numbers.size() != 1 || numbers[0] < least || numbers[0] > most)
                   throw UsageError(origin, " is \"", text, "\". Use a number from ", least, " to ",
                                    most, ", with a point for decimals.");
               target = numbers[0];
           });
}

void Options::json(bool& target) {
    flag("json", "Answer in JSON", target);
}

std::optional<std::vector<std::string>>
Options::parse(const Help& help, const std::vector<std::string>& arguments) const {
    // As file names, values reach us as the bytes that were typed, whatever the locale.
    std::vector<GOptionEntry> entries;
    const auto add = [&](const char* name, char letter, const char* text, const char* value) {
        entries.push_back({name, letter, value ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
                           G_OPTION_ARG_CALLBACK, reinterpret_cast<void*>(collect), text, value});
    };
    for (const Option& option : options_)
        add(option.name.c_str(), option.letter, option.help.c_str(), option.value);
    add("help", 'h', "Show this text", nullptr);
    add(G_OPTION_REMAINING, '\0', nullptr, help.synopsis.c_str());
    entries.emplace_back();

    Given given;
    const Handle<GOptionContext, g_option_context_free> context(g_option_context_new(nullptr));
    GOptionGroup* group = g_option_group_new("", "", "", &given, nullptr);
    g_option_context_set_main_group(context.get(), group);
    g_option_group_add_entries(group, entries.data());
    g_option_context_set_help_enabled(context.get(), FALSE);

    std::vector<char*> words{const_cast<char*>("gst-npu")};
    for (const std::string& argument : arguments)
        words.push_back(const_cast<char*>(argument.c_str()));
    int count = words.size();
    words.push_back(nullptr);
    char** vector = words.data();
    if (GlibError error; !g_option_context_parse(context.get(), &count, &vector, error.out()))
        throw UsageError(error->message, ".");

    std::vector<std::string> operands;
    for (const auto& [typed, value] : given) {
        if (typed == "--help" || typed == "-h") {
            // GLib's heading has the program's name without the subcommand.
            const GlibString whole(g_option_context_get_help(context.get(), TRUE, nullptr));
            const std::string_view text = whole.get();
            print_raw(concat("Usage: ", help.program, " [OPTION...] ", help.synopsis, "\n\n",
                             help.summary, ".\n\nOptions:", text.substr(text.find("\n  -")),
                             trim(help.details), "\n"));
            return std::nullopt;
        }
        if (typed.empty())
            operands.push_back(value);
        for (const Option& option : options_) {
            try {
                if (typed == "--" + option.name || typed == std::string{'-', option.letter})
                    option.read(value, "--" + option.name);
            } catch (const Error& error) {
                throw UsageError(error.what());
            }
        }
    }
    return operands;
}

} // namespace npu::cli
