#include <cmath>

#include "bits.h"

namespace stand_in {

namespace {

constexpr int kDifferenceSizes = 12;
constexpr int kCoefficientSizes = 11;

using Block = std::array<float, 64>;

/// Of the rows, and it swaps them with the columns.
Block cosine_transform(const Block& in) {
    static const Block basis = [] {
        Block made;
        for (int index = 0; index < 64; ++index) {
            const int frequency = index / 8;
            made[index] = std::cos((2 * (index % 8) + 1) * frequency * M_PI / 16) /
                          (frequency == 0 ? std::sqrt(8) : 2);
        }
        return made;
    }();
    Block out{};
    for (int index = 0; index < 512; ++index)
        out[index / 8] += basis[index / 64 * 8 + index % 8] * in[index % 64];
    return out;
}

std::array<int, 64> zigzag() {
    std::array<int, 64> order;
    for (int index = 0; index < 64; ++index)
        order[index] = index;
    const auto place = [](int index) {
        const int diagonal = index / 8 + index % 8;
        return 8 * diagonal + (diagonal % 2 == 1 ? index / 8 : index % 8);
    };
    std::sort(order.begin(), order.end(), [&](int a, int b) { return place(a) < place(b); });
    return order;
}

/// Every code has one length, and is its symbol's place in the table.
void put_value(Bits& bits, int first_code, int code_length, int value) {
    const int size = value == 0 ? 0 : 32 - __builtin_clz(std::abs(value));
    bits.put(first_code + size, code_length).put(value < 0 ? value - 1 : value, size);
}

void put_block(Bits& bits, const uint8_t* samples, int stride, int step, int& previous) {
    static const auto order = zigzag();
    Block block;
    for (int row = 0; row < 8; ++row) {
        for (int column = 0; column < 8; ++column)
            block[row * 8 + column] = samples[row * stride + column] - 128;
    }
    block = cosine_transform(cosine_transform(block));
    const int mean = std::lround(block[0] / step);
    put_value(bits, 0, 4, mean - previous);
    previous = mean;
    int zeros = 0;
    for (int index = 1; index < 64; ++index) {
        const int value = std::lround(block[order[index]] / step);
        if (value == 0) {
            ++zeros;
            continue;
        }
        for (; zeros >= 16; zeros -= 16)
            put_value(bits, 15 * kCoefficientSizes, 8, 0);
        put_value(bits, zeros * kCoefficientSizes, 8, value);
        zeros = 0;
    }
    if (zeros > 0)
        put_value(bits, 0, 8, 0);
}

void put_codes(Bits& file, int kind, int code_length, int runs, int sizes) {
    file.put(0xffc4, 16).put(19 + runs * sizes, 16).put(kind << 4, 8);
    for (int length = 1; length <= 16; ++length)
        file.put(length == code_length ? runs * sizes : 0, 8);
    for (int index = 0; index < runs * sizes; ++index)
        file.put(index / sizes << 4 | index % sizes, 8);
}

} // namespace

Bytes write_jpeg(const Planes& picture, int quality) {
    const int step = 1 + (100 - quality) / 2;
    Bits file;
    file.put(0xffd8ffdb, 32).put(67, 16).put(0, 8).raw(Bytes(64, step));
    file.put(0xffc00011, 32).put(8, 8).put(picture.height, 16).put(picture.width, 16);
    file.raw(Bytes{3, 1, 0x22, 0, 2, 0x11, 0, 3, 0x11, 0});
    put_codes(file, 0, 4, 1, kDifferenceSizes);
    put_codes(file, 1, 8, 16, kCoefficientSizes);
    file.put(0xffda000c, 32).raw(Bytes{3, 1, 0, 2, 0, 3, 0, 0, 63, 0});

    const Macroblocks blocks(picture);
    Bits scan;
    std::array<int, 3> previous{};
    for (int index = 0; index < blocks.count(); ++index) {
        const Macroblock block = blocks[index];
        for (const int start : {0, 8, 128, 136})
            put_block(scan, &block[start], 16, step, previous[0]);
        put_block(scan, &block[256], 8, step, previous[1]);
        put_block(scan, &block[320], 8, step, previous[2]);
    }
    for (const uint8_t byte : scan.bytes())
        file.put(byte == 0xff ? 0xff00 : byte, byte == 0xff ? 16 : 8);
    return file.put(0xffd9, 16).bytes();
}

} // namespace stand_in
