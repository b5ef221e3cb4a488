#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/options.h"

namespace npu::cli {

/// The numbers from 64 are those of sysexits.h, which systemd knows by name.
enum class Exit {
    Success = 0,
    CheckFailed = 1, ///< The command worked, and its answer is no.
    Usage = 64,
    BadModel = 65, ///< This and those below stand for an uncaught Error, one for each kind.
    NotFound = 66,
    Runtime = 70,
    Write = 73,
    Settings = 78,
};

/// A mistake in the command line. It is reported with a pointer to --help.
class UsageError : public Error {
public:
    template <typename... Parts>
    explicit UsageError(const Parts&... parts) : Error(Kind::Settings, parts...) {}
};

using Operands = std::vector<std::string>;

/// One subcommand. It reports failure by throwing.
class Command {
public:
    virtual ~Command() = default;

    /// Binds the options to members, which have their values by the time of run().
    virtual void declare(Options& options) = 0;
    /// There are as many operands as the synopsis allows.
    virtual Exit run(const Operands& operands) = 0;
};

struct CommandInfo {
    const char* name;
    /// The operands, such as "MODEL INPUT..." or "MODEL [PICTURE]". Their number is enforced.
    const char* synopsis;
    const char* summary; ///< One line, for the list of commands.
    const char* details; ///< Ends its --help: explanations and examples, wrapped at 80 columns.
};

void list_command(const CommandInfo& info, std::unique_ptr<Command> (*create)());

/// Adds a subcommand to gst-npu, from its own file:
///
///     const Listed<Inspect> listed({"inspect", "MODEL", "Describe a model", "Example: ..."});
template <typename T>
struct Listed {
    explicit Listed(const CommandInfo& info) {
        list_command(info, []() -> std::unique_ptr<Command> { return std::make_unique<T>(); });
    }
};

} // namespace npu::cli
