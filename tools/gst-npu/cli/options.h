#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/parse.h"

namespace npu::cli {

/// The options of one subcommand. Names come without their dashes, and "output,o" adds a short
/// form. `value` is the placeholder in --help. A number's default is what its target holds, and
/// --help shows it.
class Options {
public:
    /// Gets the value and the option's name, such as "--resize", which may begin an error.
    using Reader = std::function<void(const std::string& text, const std::string& origin)>;

    void flag(const char* name, const char* help, bool& target);
    void text(const char* name, const char* value, const char* help, std::string& target);
    /// May be given several times.
    void texts(const char* name, const char* value, const char* help,
               std::vector<std::string>& target);
    /// A default below `least` stands for "unset", and is not shown.
    void integer(const char* name, const char* help, int least, int most, int& target);
    void number(const char* name, const char* help, float least, float most, float& target);
    void custom(const char* name, const char* value, std::string help, Reader read);

    /// --json.
    void json(bool& target);

    struct Help {
        std::string program; ///< Such as "gst-npu inspect".
        std::string synopsis;
        std::string summary;
        std::string details;
    };

    /// Sets the targets and returns the operands, or prints the help and returns nothing.
    std::optional<std::vector<std::string>> parse(const Help& help,
                                                  const std::vector<std::string>& arguments) const;

private:
    struct Option {
        std::string name;
        char letter;
        const char* value; ///< Null for a flag.
        std::string help;
        Reader read;
    };

    std::vector<Option> options_;
};

} // namespace npu::cli
