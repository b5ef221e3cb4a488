#include "bits.h"

namespace stand_in {

namespace {

constexpr uint32_t kRawInIntraSlice = 25;
constexpr uint32_t kRawInPredictedSlice = 30;
constexpr uint32_t kFlatBlock = 3;

Bytes headers_for(const Planes& picture, const VideoSignal& signal) {
    const Macroblocks blocks(picture);
    const uint32_t columns = blocks.columns();
    const uint32_t rows = blocks.rows();
    Bytes stream;
    Bits sequence;
    sequence.put(0x67, 8).put(66, 8).put(0xc0, 8).put(51, 8); // Baseline, level 5.1.
    sequence.numbers({0, 4, 2, 1}).put(0, 1);                 // 8-bit numbers, one reference.
    sequence.numbers({columns - 1, rows - 1}).put(0b111, 3);  // Whole frames, cropped:
    sequence.numbers({0, (16 * columns - picture.width) / 2, 0, (16 * rows - picture.height) / 2});
    sequence.put(1, 1).signal(signal).put(0, 6).put(1, 1).append_unit_to(stream);
    Bits coding;
    coding.put(0x68, 8).numbers({0, 0}).put(0, 2).numbers({0, 0, 0}).put(0, 3).numbers({0, 0, 0});
    coding.put(0b100, 3).put(1, 1).append_unit_to(stream); // Slices may turn the filter off.
    return stream;
}

Bits slice_header(int number) {
    static uint32_t keys = 0;
    Bits slice;
    if (number == 0)
        slice.put(0x65, 8).numbers({0, 7, 0}).put(0, 8).numbers({keys++ % 2}).put(0, 2);
    else
        slice.put(0x41, 8).numbers({0, 5, 0}).put(number, 8).put(0, 3);
    return slice.numbers({0, 1});
}

Coded finish(const Planes& picture, int number, const VideoSignal& signal, Bits& slice) {
    Coded coded{number == 0 ? headers_for(picture, signal) : Bytes(), {}};
    slice.put(1, 1).append_unit_to(coded.body);
    return coded;
}

} // namespace

Coded write_h264(const Planes& picture, int number, const VideoSignal& signal, Bytes& history) {
    const Macroblocks blocks(picture);
    history.resize(blocks.count() * sizeof(Macroblock));
    Bits slice = slice_header(number);
    uint32_t skipped = 0;
    for (int index = 0; index < blocks.count(); ++index) {
        const Macroblock block = blocks[index];
        uint8_t* earlier = &history[index * block.size()];
        if (number > 0 && std::equal(block.begin(), block.end(), earlier)) {
            ++skipped;
            continue;
        }
        std::copy(block.begin(), block.end(), earlier);
        if (number == 0)
            slice.numbers({kRawInIntraSlice}).raw(block);
        else
            slice.numbers({skipped, kRawInPredictedSlice}).raw(block);
        skipped = 0;
    }
    if (skipped > 0)
        slice.numbers({skipped});
    return finish(picture, number, signal, slice);
}

Coded write_grey_h264(const Planes& picture, int number, const VideoSignal& signal, size_t size) {
    const uint32_t count = Macroblocks(picture).count();
    Bits slice = slice_header(number);
    for (uint32_t index = 0; number == 0 && index < count; ++index)
        slice.numbers({kFlatBlock, 0, 0}).put(1, 1);
    if (number > 0)
        slice.numbers({count});
    Coded coded = finish(picture, number, signal, slice);
    constexpr int kKeyFrameShare = 10;
    const Bytes filler(number == 0 ? kKeyFrameShare * size : size, 0xff);
    Bits().put(12, 8).raw(filler).put(1, 1).append_unit_to(coded.body);
    return coded;
}

} // namespace stand_in
