// Usage: npu-resize shortcut|plain
// Turns NV12 into RGB for a rig that scores the kernels' arithmetic. Each frame on standard input
// follows four 32-bit numbers: its width and height, and those that it is to have.

#include <cstdio>
#include <string_view>

#include "preprocess/preprocessor.h"

int main(int count, char** words) {
    using namespace npu;
    Kernels kernels = best_kernels();
    if (count < 2 || std::string_view(words[1]) != "shortcut")
        kernels.new_shortcut = nullptr;
    std::fputs(kernels.name, stderr);
    Preprocessor preprocessor(kernels);

    for (std::array<Size, 2> sizes; std::fread(&sizes, sizeof sizes, 1, stdin) == 1;) {
        const auto [from, to] = sizes;
        const size_t luma_bytes = from.width * from.height;
        std::vector<uint8_t> nv12(luma_bytes * 3 / 2);
        if (std::fread(nv12.data(), nv12.size(), 1, stdin) != 1)
            return 1;
        const Image frame{PixelFormat::NV12,
                          from,
                          {{{nv12.data(), from.width}, {&nv12[luma_bytes], from.width}}},
                          kBt709};
        const size_t row_bytes = 3 * to.width;
        std::vector<std::byte> rgb(row_bytes * to.height);
        preprocessor.run(frame, {{0, 0, from.width, from.height}, {0, 0, to.width, to.height}}, {},
                         {to, 3, InputLayout::Packed, DataType::UInt8, {}, row_bytes, 1},
                         rgb.data());
        std::fwrite(rgb.data(), rgb.size(), 1, stdout);
    }
}
