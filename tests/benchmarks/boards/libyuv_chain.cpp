#include <vector>

#include <libyuv.h>

#include "benchmarks/boards/chains.h"

namespace npu::bench {

namespace {

class LibyuvChain {
public:
    LibyuvChain(const Image& frame, Size to)
        : frame_(frame), to_(to), whole_(frame.size.width * frame.size.height * 3 / 2),
          scaled_(to.width * to.height * 3 / 2) {}

    // U and V change places, with the mirrored matrix, to give the byte order R, G, B.
    void operator()(uint8_t* picture) {
        if (frame_.format == PixelFormat::I420)
            convert_planar(picture);
        else
            convert(frame_.format == PixelFormat::NV12 ? frame_.planes : as_nv12(), picture);
        make_signed(picture, to_.width * to_.height * 3);
    }

private:
    /// libyuv lacks this step. A word at a time is the best for a core without vectors.
    static void make_signed(uint8_t* levels, size_t count) {
        using Word __attribute__((may_alias)) = uint64_t;
        auto* words = reinterpret_cast<Word*>(levels);
#pragma GCC unroll 4
        for (size_t i = 0; i < count / sizeof(Word); ++i)
            words[i] ^= 0x8080808080808080;
    }

    std::array<Plane, 3> as_nv12() {
        const auto [width, height] = frame_.size;
        uint8_t* chroma = &whole_[width * height];
        libyuv::YUY2ToNV12(frame_.planes[0].data, frame_.planes[0].stride, whole_.data(), width,
                           chroma, width, width, height);
#ifdef __arm__
        // libyuv 1857 changes this register, which is the caller's, and does not restore it.
        asm volatile("" ::: "q4");
#endif
        return {{{whole_.data(), width}, {chroma, width}}};
    }

    void convert(const std::array<Plane, 3>& nv12, uint8_t* picture) {
        const auto [width, height] = to_;
        std::array<Plane, 3> scaled = nv12;
        if (!(frame_.size == to_)) {
            scaled = {{{scaled_.data(), width}, {&scaled_[width * height], width}}};
            libyuv::NV12Scale(nv12[0].data, nv12[0].stride, nv12[1].data, nv12[1].stride,
                              frame_.size.width, frame_.size.height, scaled[0].data, width,
                              scaled[1].data, width, width, height, libyuv::kFilterBilinear);
        }
        libyuv::NV21ToRGB24Matrix(scaled[0].data, scaled[0].stride, scaled[1].data,
                                  scaled[1].stride, picture, width * 3, &libyuv::kYvuI601Constants,
                                  width, height);
    }

    void convert_planar(uint8_t* picture) {
        const auto [width, height] = to_;
        const auto& [y, u, v] = frame_.planes;
        uint8_t* scaled_u = &scaled_[width * height];
        uint8_t* scaled_v = scaled_u + width * height / 4;
        libyuv::I420Scale(y.data, y.stride, u.data, u.stride, v.data, v.stride, frame_.size.width,
                          frame_.size.height, scaled_.data(), width, scaled_u, width / 2, scaled_v,
                          width / 2, width, height, libyuv::kFilterBilinear);
        libyuv::I420ToRAW(scaled_.data(), width, scaled_u, width / 2, scaled_v, width / 2, picture,
                          width * 3, width, height);
    }

    Image frame_;
    Size to_;
    std::vector<uint8_t> whole_, scaled_;
};

} // namespace

Chain libyuv_chain(const Image& frame, Size to) {
#ifdef __ARM_NEON
    // It would look for NEON in the host's /proc/cpuinfo.
    libyuv::SetCpuFlags(libyuv::kCpuInitialized | libyuv::kCpuHasARM | libyuv::kCpuHasNEON);
#endif
    return LibyuvChain(frame, to);
}

} // namespace npu::bench
