#include <clocale>
#include <map>

#include "app/elements.h"
#include "cli/command.h"
#include "cli/output.h"

namespace npu::cli {

namespace {

struct Entry {
    CommandInfo info;
    std::unique_ptr<Command> (*create)();
};

std::map<std::string, Entry>& commands() {
    static std::map<std::string, Entry> listed;
    return listed;
}

void print_overview() {
    print_raw("Usage: gst-npu COMMAND [OPTION...] [OPERAND...]\n\n"
              "Inspects, runs, compares and scores models on any backend.\n\nCommands:\n");
    Table table({"", ""});
    for (const auto& [name, entry] : commands())
        table.add(name, entry.info.summary);
    table.print(2);
    print_raw(
        "\n\"gst-npu COMMAND --help\" explains a command, and --version gives the version.\n\n"
        "Exit status: 0 success, 1 a check failed, 64 wrong usage, 65 a bad model,\n"
        "66 something is missing, 70 a runtime failed, 73 cannot write, 78 a bad setting.\n");
}

void check_count(const CommandInfo& info, const Operands& operands) {
    const auto names = words(info.synopsis, " ");
    for (size_t index = operands.size(); index < names.size(); ++index) {
        if (names[index][0] != '[')
            throw UsageError(info.name, " needs ", info.synopsis, ".");
    }
    const bool is_open = std::string_view(info.synopsis).find("...") != std::string_view::npos;
    if (!is_open && operands.size() > names.size())
        throw UsageError(info.name, " takes ", names.empty() ? "only options" : info.synopsis,
                         ", so \"", operands[names.size()], "\" is one too many.");
}

Exit run_command(const Entry& entry, const std::vector<std::string>& arguments) {
    const CommandInfo& info = entry.info;
    const auto command = entry.create();
    Options options;
    command->declare(options);
    const auto operands = options.parse(
        {concat("gst-npu ", info.name), info.synopsis, info.summary, info.details}, arguments);
    if (!operands)
        return Exit::Success;
    check_count(info, *operands);
    return command->run(*operands);
}

Exit dispatch(const std::vector<std::string>& arguments) {
    if (arguments.empty()) {
        print_overview();
        return Exit::Usage;
    }
    const std::string& first = arguments[0];
    if (first == "--version") {
        print_line("gst-npu " NPU_VERSION);
        return Exit::Success;
    }
    if (first == "help" || first == "--help" || first == "-h") {
        if (arguments.size() > 1)
            return dispatch({arguments[1], "--help"});
        print_overview();
        return Exit::Success;
    }
    const auto entry = commands().find(first);
    if (entry == commands().end())
        throw UsageError("There is no command \"", first, "\".");
    return run_command(entry->second, {arguments.begin() + 1, arguments.end()});
}

Exit exit_for(Error::Kind kind) {
    switch (kind) {
    case Error::Kind::NotFound:
        return Exit::NotFound;
    case Error::Kind::Model:
        return Exit::BadModel;
    case Error::Kind::Settings:
        return Exit::Settings;
    case Error::Kind::Write:
        return Exit::Write;
    case Error::Kind::Runtime:
        break;
    }
    return Exit::Runtime;
}

Exit run_and_report(const std::vector<std::string>& arguments) {
    try {
        // The plugin passes the library's log on to GStreamer's.
        if (g_getenv("GST_DEBUG")) {
            app::init_gstreamer();
            const app::Ref<GstPlugin> plugin(gst_plugin_load_by_name("npu"));
        }
        return dispatch(arguments);
    } catch (const UsageError& error) {
        const bool is_known = commands().count(arguments[0]) > 0;
        note(concat("gst-npu: ", error.what()));
        note(concat("See gst-npu ", is_known ? arguments[0] + " " : "", "--help."));
        return Exit::Usage;
    } catch (const Error& error) {
        note(concat("gst-npu: ", error.what()));
        return exit_for(error.kind());
    } catch (const std::exception& error) {
        note(concat("gst-npu: ", error.what()));
        return Exit::Runtime;
    }
}

} // namespace

void list_command(const CommandInfo& info, std::unique_ptr<Command> (*create)()) {
    commands().emplace(info.name, Entry{info, create});
}

} // namespace npu::cli

int main(int argc, char** argv) {
    // Only the character set follows the user's locale: numbers keep their point.
    std::setlocale(LC_CTYPE, "");
    return static_cast<int>(npu::cli::run_and_report({argv + 1, argv + argc}));
}
