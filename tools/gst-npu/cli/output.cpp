#include "cli/output.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <iomanip>

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include "cli/progress.h"
#include "npu/error.h"

namespace npu::cli {

namespace {

std::FILE* answers = stdout;

/// Control characters, and those that reverse the text around them.
bool steers_terminal(gunichar character) {
    return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

size_t width_of(const std::string& text) {
    size_t width = 0;
    for (const char* at = text.c_str(); *at != '\0'; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

} // namespace

std::string printable(std::string_view text) {
    constexpr char kDigits[] = "0123456789abcdef";
    std::string result;
    while (!text.empty()) {
        const gunichar character = g_utf8_get_char_validated(text.data(), text.size());
        const bool is_valid = g_unichar_validate(character);
        const auto bytes = text.substr(0, is_valid ? g_unichar_to_utf8(character, nullptr) : 1);
        text.remove_prefix(bytes.size());
        if (is_valid && !steers_terminal(character)) {
            result += bytes;
            continue;
        }
        for (const unsigned char byte : bytes)
            result += {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
    }
    return result;
}

void reserve_stdout() {
    if (answers != stdout)
        return;
    if (std::FILE* own = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w")) {
        answers = own;
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
}

void print_raw(std::string_view text) {
    erase_progress_bar();
    if (std::fwrite(text.data(), 1, text.size(), answers) != text.size() ||
        std::fflush(answers) != 0)
        throw Error(Error::Kind::Write, "Cannot write the answer: ", g_strerror(errno), ".");
}

void note(std::string_view text) {
    erase_progress_bar();
    std::fputs((printable(text) + "\n").c_str(), stderr);
}

void warn(std::string_view text) {
    note(concat("Warning: ", text));
}

void warn_of(const std::vector<std::string>& warnings) {
    std::for_each(warnings.begin(), warnings.end(), warn);
}

std::string fixed(double value, int decimals) {
    return concat(std::fixed, std::setprecision(decimals), value);
}

double json_number(float value) {
    // Nine digits tell any two floats apart.
    for (int digits = 6;; ++digits) {
        const std::string text = concat(std::setprecision(digits), value);
        const double decimal = g_ascii_strtod(text.c_str(), nullptr);
        if (digits == 9 || static_cast<float>(decimal) == value)
            return decimal;
    }
}

Table::Table(std::vector<std::string> headings) {
    bool has_text = false;
    for (std::string& heading : headings) {
        right_aligned_.push_back(!heading.empty() && heading[0] == '>');
        heading.erase(0, right_aligned_.back() ? 1 : 0);
        has_text = has_text || !heading.empty();
    }
    if (has_text)
        add_row(std::move(headings));
}

void Table::add_row(std::vector<std::string> cells) {
    cells.resize(right_aligned_.size());
    for (std::string& cell : cells)
        cell = printable(cell);
    rows_.push_back(std::move(cells));
}

void Table::print(int indent) const {
    std::vector<size_t> widths(right_aligned_.size());
    for (const auto& row : rows_) {
        for (size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], width_of(row[column]));
    }
    std::string text;
    for (const auto& row : rows_) {
        std::string line(indent, ' ');
        for (size_t column = 0; column < row.size(); ++column) {
            const std::string gap(widths[column] - width_of(row[column]), ' ');
            line += right_aligned_[column] ? gap + row[column] : row[column] + gap;
            line += "  ";
        }
        text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
    }
    print_raw(text);
}

} // namespace npu::cli
