#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>

namespace npu::test {

/// A .wk file with its CRC mended. That covers all up to the end of the parameters.
inline std::string with_wk_checksum(std::string file) {
    constexpr size_t kParametersField = 52;
    uint32_t start_and_size[2];
    if (file.size() < kParametersField + sizeof start_and_size)
        return file;
    std::memcpy(start_and_size, &file[kParametersField], sizeof start_and_size);
    const size_t end = std::min<size_t>(start_and_size[0] + start_and_size[1], file.size());

    uint32_t crc = 0;
    for (size_t at = sizeof crc; at < end; ++at) {
        crc ^= static_cast<uint8_t>(file[at]);
        for (int bit = 0; bit < 8; ++bit)
            crc = (crc >> 1) ^ (crc & 1) * 0xedb88320;
    }
    crc = ~crc;
    std::memcpy(file.data(), &crc, sizeof crc);
    return file;
}

} // namespace npu::test
