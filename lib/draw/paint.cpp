#include "draw/paint.h"

#include <algorithm>

#include "base/words.h"
#include "draw/block.h"
#include "media/deep_samples.h"

namespace npu::draw {

namespace {

/// A few bytes in registers. Compilers call memcpy for them where stores must be aligned.
template <int Size>
class Chunk {
public:
    explicit Chunk(const uint8_t* from) {
#pragma GCC unroll 8
        for (int i = 0; i < kParts; ++i)
            std::memcpy(&parts_[i], from + i * sizeof(Part), sizeof(Part));
    }

    void store(uint8_t* to) const {
#pragma GCC unroll 8
        for (int i = 0; i < kParts; ++i)
            std::memcpy(to + i * sizeof(Part), &parts_[i], sizeof(Part));
    }

private:
    using Part __attribute__((vector_size(kHasVectors ? Size : 1))) = uint8_t;
    static constexpr int kParts = Size / sizeof(Part);

    Part parts_[kParts];
};

/// Fills rows of at least `Size` bytes with as few stores as it can. The last one overlaps.
template <int Period, int Size>
[[gnu::always_inline]] inline void store_chunks(Block bytes, const uint8_t* pattern) {
    constexpr int kAdvance = std::max(Size - Size % Period, Period);
    const int last = bytes.columns - Size;
    const Chunk<Size> head(pattern);
    const Chunk<Size> tail(pattern + last % Period);
    if (last == 0) {
#pragma GCC unroll 4
        for (; bytes.rows > 0; --bytes.rows, bytes.data += bytes.stride)
            head.store(bytes.data);
    }
    for (; bytes.rows > 0; --bytes.rows, bytes.data += bytes.stride) {
        for (ptrdiff_t x = 0; x < last; x += kAdvance)
            head.store(bytes.data + x);
        tail.store(bytes.data + last);
    }
}

constexpr int kLongRow = 64;

/// For long rows with vectors. `pattern` repeats every four bytes.
void store_vectors(Block bytes, const uint8_t* pattern) {
    const Chunk<16> chunk(pattern);
    const auto store_four = [&](uint8_t* at) {
#pragma GCC unroll 4
        for (int x = 0; x < kLongRow; x += 16)
            chunk.store(at + x);
    };
    const ptrdiff_t last = bytes.columns - kLongRow;
    for (; bytes.rows > 0; --bytes.rows, bytes.data += bytes.stride) {
        for (ptrdiff_t x = 0; x < last; x += kLongRow)
            store_four(bytes.data + x);
        store_four(bytes.data + last);
    }
}

/// The same without vectors.
void store_words(Block bytes, const uint8_t* pattern) {
    const Chunk<sizeof(Word)> end(pattern);
    size_t phase = sizeof(Word);
    Word word = 0;
    for (; bytes.rows > 0; --bytes.rows, bytes.data += bytes.stride) {
        const size_t skipped = -misalignment(bytes.data) % sizeof(Word);
        if (skipped != phase)
            std::memcpy(&word, pattern + (phase = skipped), sizeof word);
        uint8_t* last = bytes.data + bytes.columns - sizeof(Word);
        end.store(bytes.data);
        for (uint8_t* at = bytes.data + skipped; at < last; at += sizeof(Word))
            store_word(at, word);
        end.store(last);
    }
}

/// `Period` is 3 for pixels of three bytes. It is 1 for the others, as each store starts at a
/// pixel.
template <int Period>
void fill_bytes(Block bytes, const uint8_t* pattern) {
    if (kHasVectors && Period == 1 && bytes.columns >= kLongRow)
        store_vectors(bytes, pattern);
    else if (kHasVectors && bytes.columns >= 16)
        store_chunks<Period, 16>(bytes, pattern);
    else if (kHasVectors && bytes.columns >= 8)
        store_chunks<Period, 8>(bytes, pattern);
    else if (Period == 1 && bytes.columns >= 32)
        store_words(bytes, pattern);
    else if (bytes.columns >= 4)
        store_chunks<Period, 4>(bytes, pattern);
    else if (bytes.columns >= 2)
        store_chunks<Period, 2>(bytes, pattern);
    else
        store_chunks<Period, 1>(bytes, pattern);
}

void fill_spaced(Block block, int step, uint8_t value) {
    for (int y = 0; y < block.rows; ++y, block.data += block.stride) {
        for (int x = 0; x < block.columns; ++x)
            block.data[x * step] = value;
    }
}

/// For a short row, where choosing the size of the stores would cost more than it saves.
[[gnu::always_inline]] inline void fill_row(uint8_t* at, ptrdiff_t bytes, const Chunk<4>& four,
                                            const uint8_t* pattern) {
    if (bytes < 4) {
        at[0] = pattern[0];
        at[bytes / 2] = pattern[bytes / 2];
        at[bytes - 1] = pattern[bytes - 1];
        return;
    }
    uint8_t* const last = at + bytes - 4;
    four.store(last);
    four.store(at);
    if (bytes <= 8)
        return;
    four.store(last - 4);
    four.store(at + 4);
    for (ptrdiff_t x = 8; x < bytes - 8; x += 4)
        four.store(at + x);
}

/// For solid samples of `Step` bytes, which `1 << Shift` pixels share in each direction.
template <int Step, int Shift>
void fill_spans(const Plane plane, const Spans& spans, const uint8_t* pattern) {
    const Chunk<4> four(pattern);
    uint8_t* row = plane.data + (spans.top >> Shift) * plane.stride;
    const auto fill = [&](const Span span) {
        const ptrdiff_t left = span.left >> Shift;
        const ptrdiff_t right = (span.right + Shift) >> Shift;
        if (!span.empty())
            fill_row(row + left * Step, (right - left) * Step, four, pattern);
        row += plane.stride;
    };
    const Span* next = spans.rows.data();
    const Span* const end = next + spans.count;
    if (Shift > 0) {
        if (spans.top % 2 == 1 && next < end)
            fill(*next++);
        for (; next + 1 < end; next += 2)
            fill(next[0].with(next[1]));
    }
    while (next < end)
        fill(*next++);
}

Paint::SpanFiller span_filler_for(const Component& component) {
    const auto& [plane, offset, step, shift_x, shift_y] = component;
    if (shift_x != shift_y)
        return nullptr;
    if (shift_x == 0)
        return step == 1 ? fill_spans<1, 0> : step == 4 ? fill_spans<4, 0> : nullptr;
    return step == 1 ? fill_spans<1, 1> : step == 2 ? fill_spans<2, 1> : nullptr;
}

} // namespace

Paint::Paint(const Image& frame, const FormatInfo& format, Color color)
    : frame_(frame), format_(format) {
    const auto values = encode(color, format.model, frame.colorimetry);
    if (format.model == ColorModel::Yuv && format.plane_count == 1) {
        Layer& pair = pixel_pair_.emplace(Layer{{0, 0, 4, 1, 0}, true, {}});
        pair.bytes.fill(values[0]);
        for (int i = 0; i < 3; ++i) {
            layers_[layer_count_++] = {format.components[i], false, {values[i]}};
            pair.set(format, format.components[i].offset, values[i]);
        }
        pair.repeat();
        return;
    }
    for (int i = 0; i < 3; ++i) {
        const Component& component = format.components[i];
        Layer& layer = layers_[component.plane];
        if (i == 0 || component.plane != format.components[i - 1].plane) {
            layer.first = component;
            layer.first.offset = 0;
            // The byte that no component claims is alpha or padding.
            std::fill_n(layer.bytes.begin(), 4, 255);
            ++layer_count_;
        }
        layer.set(format, component.offset, values[i]);
    }
    for (int i = 0; i < layer_count_; ++i) {
        layers_[i].repeat();
        layers_[i].fill_spans = span_filler_for(layers_[i].first);
    }
}

void Paint::fill(const Rect& rect) const {
    if (pixel_pair_ && rect.x % 2 == 0 && rect.width % 2 == 0)
        return fill(rect, *pixel_pair_);
    for (int i = 0; i < layer_count_; ++i)
        fill(rect, layers_[i]);
}

void Paint::fill(const Rect& rect, const Layer& layer) const {
    Block block = Block::of(frame_, layer.first, rect);
    if (!layer.is_solid)
        return fill_spaced(block, layer.first.step, layer.bytes[0]);
    block.columns *= layer.first.step;
    if (layer.first.step == 3)
        fill_bytes<3>(block, layer.bytes.data());
    else
        fill_bytes<1>(block, layer.bytes.data());
}

void Paint::fill(const Spans& spans) const {
    for (int i = 0; i < layer_count_; ++i) {
        const Layer& layer = layers_[i];
        if (layer.fill_spans) {
            layer.fill_spans(frame_.planes[layer.first.plane], spans, layer.bytes.data());
            continue;
        }
        for (int y = 0; y < spans.count; ++y) {
            if (const Span& span = spans.rows[y]; !span.empty())
                fill(Rect{span.left, spans.top + y, span.right - span.left, 1}, layer);
        }
    }
}

void Paint::Layer::set(const FormatInfo& format, int offset, uint8_t level) {
    if (const DeepSamples deep(format); format.is_deep())
        deep.store(&bytes[offset], deep.from_level(level));
    else
        bytes[offset] = level;
}

void Paint::Layer::repeat() {
    if (first.step == 3) {
        for (size_t index = 3; index < bytes.size(); ++index)
            bytes[index] = bytes[index - 3];
        return;
    }
    for (int index = first.step; index < 4; ++index)
        bytes[index] = bytes[index - first.step];
    const Chunk<4> four(bytes.data());
#pragma GCC unroll 4
    for (size_t index = 4; index < bytes.size(); index += 4)
        four.store(&bytes[index]);
}

} // namespace npu::draw
