#include "appliance/recording/series.h"

#include <algorithm>

#include <sys/stat.h>

#include "base/file.h"
#include "base/parse.h"

namespace npu::appliance {

std::optional<Series> Series::in(const std::string& pattern) {
    const size_t start = pattern.find('%');
    if (start == pattern.npos)
        return std::nullopt;
    if (!g_regex_match_simple("^[^%]*%([0.][0-9]{1,2})?[diu][^%]*$", pattern.c_str(), {}, {}))
        throw Error(Error::Kind::Settings, "The location ", pattern, " could replace earlier ",
                    "recordings. Give it one number, as %d or %05d, and no other %.");
    const size_t end = pattern.find_first_of("diu", start);
    const std::string width = pattern.substr(start + 1, end - start - 1);
    return Series{pattern.substr(0, start), pattern.substr(end + 1),
                  width.empty() ? 0 : std::stoi(width.substr(1))};
}

Series Series::after(const std::string& path) {
    const std::string stem = without_extension(path);
    return {stem + "-", path.substr(stem.size()), 4};
}

std::string Series::path(int number) const {
    return prefix + GlibString(g_strdup_printf("%0*d", digits, number)).get() + suffix;
}

std::vector<int> Series::numbers_in_use() const {
    const size_t name_start = prefix.rfind('/') + 1;
    const std::string folder = name_start == 0 ? "." : prefix.substr(0, name_start);
    const size_t skipped = prefix.size() - name_start;

    std::vector<int> numbers;
    for (const std::string& name : list_folder(folder)) {
        if (name.size() <= skipped + suffix.size())
            continue;
        const auto number = to_int(name.substr(skipped, name.size() - skipped - suffix.size()));
        if (number && *number < G_MAXINT && path(*number).substr(name_start) == name)
            numbers.push_back(*number);
    }
    return numbers;
}

int Series::number_after_highest(int least) const {
    for (const int number : numbers_in_use())
        least = std::max(least, number + 1);
    return least;
}

std::string Series::hidden_path(const char* extension) const {
    const size_t name_start = prefix.rfind('/') + 1;
    return concat(prefix.substr(0, name_start), '.', prefix.substr(name_start),
                  std::string(std::max(digits, 1), 'N'), suffix, extension);
}

int64_t size_of_file(const std::string& path) {
    struct stat file {};
    return stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode) ? file.st_size : -1;
}

} // namespace npu::appliance
