#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "npu/concat.h"

// Answers go to standard output; warnings, errors and progress to standard error.

namespace npu::cli {

/// Text from a model or a file, made harmless for a terminal: control characters, line ends among
/// them, and bytes that are not UTF-8 become escapes such as \x1b.
std::string printable(std::string_view text);

/// Vendors' runtimes chat on standard output. From now on that goes to standard error, and only
/// print_raw() reaches the real one. Call it before loading a model.
void reserve_stdout();

/// Writes to standard output as it is. Throws if that fails.
void print_raw(std::string_view text);

/// One line on standard output, made printable.
template <typename... Parts>
void print_line(const Parts&... parts) {
    print_raw(printable(concat(parts...)) + "\n");
}

/// A line on standard error, made printable. A progress bar makes way for it.
void note(std::string_view text);
/// The same, after "Warning: ".
void warn(std::string_view text);
void warn_of(const std::vector<std::string>& warnings);

/// With a point in every locale.
std::string fixed(double value, int decimals);

/// The shortest decimal that reads back as `value`: 0.1, not 0.10000000149011612.
double json_number(float value);

/// Columns as wide as their widest cell. Cells are made printable.
class Table {
public:
    /// A heading that starts with '>' aligns its column to the right. If all headings are empty,
    /// their row is left out.
    explicit Table(std::vector<std::string> headings);

    template <typename... Cells>
    void add(const Cells&... cells) {
        add_row({concat(cells)...});
    }
    void add_row(std::vector<std::string> cells);

    void print(int indent = 0) const;

private:
    std::vector<bool> right_aligned_;
    std::vector<std::vector<std::string>> rows_;
};

} // namespace npu::cli
