#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace npu::appliance {

/// Files whose names differ by a number.
struct Series {
    /// Of a pattern such as "clip%05d.mp4". Refuses one whose files it could not keep apart.
    static std::optional<Series> in(const std::string& pattern);
    /// "clip-0001.mp4" and so on, for "clip.mp4".
    static Series after(const std::string& path);

    std::string path(int number) const;
    std::vector<int> numbers_in_use() const;
    int number_after_highest(int least) const;
    /// A hidden file beside them.
    std::string hidden_path(const char* extension) const;

    std::string prefix;
    std::string suffix;
    int digits = 0;
};

/// Negative if it is not a regular file.
int64_t size_of_file(const std::string& path);

} // namespace npu::appliance
