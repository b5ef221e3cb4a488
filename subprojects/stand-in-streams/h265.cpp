#include "bits.h"

namespace stand_in {

namespace {

enum Unit : uint32_t { kTrailing = 1, kKey = 19, kVideoSet = 32, kSequenceSet, kPictureSet };

/// What a likely symbol takes off the arithmetic coder's full range, in each state of its context.
constexpr uint8_t kUnlikelyRanges[] = {
    240, 227, 216, 205, 195, 185, 175, 166, 158, 150, 142, 135, 128, 122, 116, 110,
    104, 99,  94,  89,  85,  80,  76,  72,  69,  65,  62,  59,  56,  53,  50,  48,
    45,  43,  41,  39,  37,  35,  33,  31,  30,  28,  27,  25,  24,  23,  22,  21,
    20,  19,  18,  17,  16,  15,  14,  14,  13,  12,  12,  11,  11,  10,  9};

Bits unit(Unit type) {
    return Bits().put(type << 1, 8).put(1, 8);
}

Bits& main_profile(Bits& bits) {
    return bits.put(1, 8).put(0x60000000, 32).put(0x90000000, 32).put(0, 16).put(153, 8);
}

Bytes headers_for(const Planes& picture, const VideoSignal& signal) {
    const Macroblocks blocks(picture);
    const uint32_t width = 16 * blocks.columns();
    const uint32_t height = 16 * blocks.rows();
    Bytes stream;
    Bits video = unit(kVideoSet).put(0x0c01ffff, 32);
    main_profile(video).put(1, 1).numbers({1, 0, 0}).put(0, 6).numbers({0}).put(0b001, 3);
    video.append_unit_to(stream);

    Bits sequence = unit(kSequenceSet).put(1, 8);
    main_profile(sequence).numbers({0, 1, width, height}).put(1, 1);
    sequence.numbers({0, (width - picture.width) / 2, 0, (height - picture.height) / 2});
    sequence.numbers({0, 0, 4}).put(1, 1).numbers({1, 0, 0}); // 8 bits, and no reordering.
    sequence.numbers({1, 0, 0, 2, 0, 0}).put(0b0001, 4);      // Blocks of 16, which may be raw:
    sequence.put(0x77, 8).numbers({1, 0}).put(1, 1);          // of 8 bits, and not filtered.
    sequence.numbers({0}).put(0b0001, 4).signal(signal).put(0, 7).put(0b01, 2);
    sequence.append_unit_to(stream);

    Bits coding = unit(kPictureSet).numbers({0, 0}).put(0, 7).numbers({0, 0, 0}).put(0, 3);
    coding.numbers({0, 0}).put(0, 10).numbers({0}).put(0b001, 3).append_unit_to(stream);
    return stream;
}

} // namespace

Coded write_h265(const Planes& picture, int number, const VideoSignal& signal) {
    constexpr uint32_t kIntraSlice = 2;
    Bits slice = number == 0 ? unit(kKey).put(0b10, 2).numbers({0, kIntraSlice})
                             : unit(kTrailing)
                                   .put(1, 1)
                                   .numbers({0, kIntraSlice})
                                   .put(number, 8)
                                   .put(0, 1)
                                   .numbers({0, 0});
    slice.numbers({0}).put(1, 1).raw(Bytes());

    // The coder starts again after each raw block. It then says that the slice goes on, that the
    // next block is whole, and that it is raw, which ends it with the top of its range in 9 bits.
    const Macroblocks blocks(picture);
    for (int index = 0; index < blocks.count(); ++index) {
        const uint32_t range = (index == 0 ? 510 : 508) - kUnlikelyRanges[std::min(index, 62)];
        slice.put((range - 2) | 1, 9).raw(blocks[index]);
    }
    Coded coded{number == 0 ? headers_for(picture, signal) : Bytes(), {}};
    slice.put(509, 9).append_unit_to(coded.body);
    return coded;
}

} // namespace stand_in
