#pragma once

#include "preprocess/byte_encoding.h"

namespace npu {

/// One row of bytes for each component of a bundle, or for each input of a ByteEncoding.
using ByteRows = std::array<const uint8_t*, 3>;

/// Converts, quantises and stores exactly `width` pixels.
using ByteWriter = void (*)(const ByteEncoding& encoding, const ByteRows& rows, int width,
                            uint8_t* out, size_t channel_stride);

/// Resamples to rows of bytes, and writes those. A vector unit brings:
///
///     bool Resampler::prepare(const Taps&);
///     void Resampler::run(const Taps&, const RowPair&, ByteRows& resampled);
///     ByteWriter writer_for(const ByteEncoding&, const Surface&, int width); // Or null.
template <typename Resampler, auto writer_for>
class ByteShortcut final : public Shortcut {
public:
    bool prepare(const Route& route) override {
        encoding_ = ByteEncoding::of(route);
        write_ = encoding_ ? writer_for(*encoding_, route.encoding.surface, route.target.width)
                           : nullptr;
        if (!write_)
            return false;
        for (const Taps* taps : bundles_of(route)) {
            if (taps && !resamplers_[taps->bundle.number].prepare(*taps))
                return false;
        }
        return true;
    }

    void run(const Route& route, const Image& image, std::byte* tensor) override {
        const Surface& surface = route.encoding.surface;
        const std::array<const Taps*, 3> bundles = bundles_of(route);
        std::array<ByteRows, 3> resampled{};
        std::array<const uint8_t* const*, 3> inputs{};
        for (int c = 0; c < 3; ++c) {
            const Route::Input& input =
                route.inputs[encoding_->inputs[c < surface.channels ? c : 0]];
            inputs[c] = &resampled[input.taps->bundle.number][input.index];
        }

        uint8_t* out = route.row_in(tensor, 0);
        for (int y = 0; y < route.target.height; ++y, out += surface.row_stride) {
#pragma GCC unroll 3
            for (int number = 0; number < 3; ++number) {
                if (const Taps* taps = bundles[number])
                    resamplers_[number].run(*taps, RowPair::of(image, *taps, y), resampled[number]);
            }
            write_(*encoding_, {*inputs[0], *inputs[1], *inputs[2]}, route.target.width, out,
                   surface.channel_stride);
        }
    }

private:
    /// By their numbers.
    static std::array<const Taps*, 3> bundles_of(const Route& route) {
        std::array<const Taps*, 3> bundles{};
        for (const Route::Input& input : route.inputs) {
            if (input.taps)
                bundles[input.taps->bundle.number] = input.taps;
        }
        return bundles;
    }

    std::optional<ByteEncoding> encoding_;
    ByteWriter write_ = nullptr;
    std::array<Resampler, 3> resamplers_;
};

} // namespace npu
