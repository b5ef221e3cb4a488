#include "media/picture_header.h"

#include <algorithm>
#include <climits>
#include <cstdint>

#include "base/text.h"

namespace npu::cli {

namespace {

using namespace std::string_view_literals;

constexpr uint32_t kExifSegment = 0xFFE1;
constexpr uint32_t kStartOfScan = 0xFFDA;
constexpr uint32_t kOrientationTag = 0x0112;

/// 0 beyond the end.
uint32_t number_at(std::string_view bytes, uint64_t at, size_t size, bool big_endian = true) {
    uint32_t number = 0;
    for (size_t index = 0; index < size && at + size <= bytes.size(); ++index)
        number =
            number << 8 | static_cast<uint8_t>(bytes[at + (big_endian ? index : size - 1 - index)]);
    return number;
}

int orientation_in(std::string_view tiff) {
    const auto number = [&](uint64_t at, size_t size) {
        return number_at(tiff, at, size, starts_with(tiff, "MM"));
    };
    const uint64_t directory = number(4, 4);
    const uint64_t end = std::min<uint64_t>(directory + 12 * number(directory, 2), tiff.size());
    for (uint64_t entry = directory + 2; entry < end; entry += 12) {
        const uint32_t value = number(entry + 8, 2);
        if (number(entry, 2) == kOrientationTag && value >= 1 && value <= 8)
            return static_cast<int>(value);
    }
    return 1;
}

Size size_from(uint32_t width, uint32_t height) {
    return {static_cast<int>(std::min<uint32_t>(width, INT_MAX)),
            static_cast<int>(std::min<uint32_t>(height, INT_MAX))};
}

PictureHeader read_jpeg(std::string_view segments) {
    constexpr auto kExif = "Exif\0\0"sv;
    PictureHeader header;
    while (segments.size() >= 4 && segments[0] == '\xFF') {
        const uint32_t marker = number_at(segments, 0, 2);
        const size_t length = std::clamp<size_t>(2 + number_at(segments, 2, 2), 4, segments.size());
        const std::string_view body = segments.substr(4, length - 4);
        segments.remove_prefix(length);
        if (marker == kExifSegment && starts_with(body, kExif)) {
            header.orientation = orientation_in(body.substr(kExif.size()));
        } else if (marker >= 0xFFC0 && marker <= 0xFFC2) { // Baseline, extended or progressive.
            header.size = size_from(number_at(body, 3, 2), number_at(body, 1, 2));
            header.is_cmyk = number_at(body, 5, 1) == 4;
        } else if (marker == kStartOfScan) {
            header.is_cut_off = segments.find("\xFF\xD9") == segments.npos;
            break;
        }
    }
    return header;
}

} // namespace

PictureHeader read_picture_header(std::string_view file) {
    if (starts_with(file, "\xFF\xD8"))
        return read_jpeg(file.substr(2));
    if (starts_with(file, "\x89PNG"))
        return {size_from(number_at(file, 16, 4), number_at(file, 20, 4))};
    return {};
}

} // namespace npu::cli
