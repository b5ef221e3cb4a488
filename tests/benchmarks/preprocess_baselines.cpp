#include "benchmarks/preprocess_baselines.h"

#include <cstring>

#include <libyuv.h>
#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>

#include "preprocess/placement.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/preprocess_baselines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// libyuv lacks these steps. The compiler vectorises them for each instruction set that it is held
// to.
HWY_BEFORE_NAMESPACE();
namespace npu::bench::HWY_NAMESPACE {

void make_signed(uint8_t* levels, size_t count) {
    for (size_t i = 0; i < count; ++i)
        levels[i] ^= 0x80;
}

void make_floats(const uint8_t* HWY_RESTRICT levels, size_t count, float* HWY_RESTRICT out) {
    for (size_t i = 0; i < count; ++i)
        out[i] = levels[i] * (1.F / 255);
}

} // namespace npu::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu::bench {

HWY_EXPORT(make_signed);
HWY_EXPORT(make_floats);

namespace {

class LibyuvChain {
public:
    explicit LibyuvChain(const Letterbox& letterbox)
        : box_(letterbox), from_(box_.frames.size()), to_(box_.placement.target),
          nv12_(from_.width * from_.height * 3 / 2), scaled_(box_.picture_pixels() * 3 / 2),
          rgb_(box_.picture_pixels() * 3), planes_(rgb_.size()), tensor_(box_.new_tensor()) {}

    cv::Mat operator()(int frame) {
        scale(as_nv12(box_.frames.mat(frame)));
        uint8_t* picture = tensor_.data + to_.y * box_.input.row_stride;
        if (box_.is_float()) {
            write_floats(picture);
        } else {
            convert(picture);
            HWY_DYNAMIC_DISPATCH(make_signed)(picture, rgb_.size());
        }
        return tensor_;
    }

private:
    const uint8_t* as_nv12(const cv::Mat& frame) {
        if (box_.frames.is_nv12())
            return frame.data;
        const auto [width, height] = from_;
        libyuv::YUY2ToNV12(frame.data, width * 2, nv12_.data(), width, &nv12_[width * height],
                           width, width, height);
        return nv12_.data();
    }

    void scale(const uint8_t* nv12) {
        const auto [width, height] = from_;
        libyuv::NV12Scale(nv12, width, nv12 + width * height, width, width, height, scaled_.data(),
                          to_.width, &scaled_[box_.picture_pixels()], to_.width, to_.width,
                          to_.height, libyuv::kFilterBilinear);
    }

    /// NV12 read as NV21 with the mirrored matrix gives the byte order R, G, B.
    void convert(uint8_t* rgb) {
        const auto [width, height] = to_.size();
        libyuv::NV21ToRGB24Matrix(scaled_.data(), width, &scaled_[box_.picture_pixels()], width,
                                  rgb, width * 3, &libyuv::kYvuH709Constants, width, height);
    }

    void write_floats(uint8_t* picture) {
        const auto [width, height] = to_.size();
        const size_t count = box_.picture_pixels();
        convert(rgb_.data());
        libyuv::SplitRGBPlane(rgb_.data(), width * 3, planes_.data(), width, &planes_[count], width,
                              &planes_[2 * count], width, width, height);
        for (int c = 0; c < 3; ++c) {
            auto* out = reinterpret_cast<float*>(picture + c * box_.input.plane_stride);
            HWY_DYNAMIC_DISPATCH(make_floats)(&planes_[c * count], count, out);
        }
    }

    Letterbox box_;
    Size from_;
    Rect to_;
    std::vector<uint8_t> nv12_, scaled_, rgb_, planes_;
    cv::Mat tensor_;
};

class OpenCvChain {
public:
    explicit OpenCvChain(const Letterbox& letterbox) : box_(letterbox) {}

    cv::Mat operator()(int frame) {
        const Rect& target = box_.placement.target;
        cv::cvtColor(box_.frames.mat(frame), bgr_,
                     box_.frames.is_nv12() ? cv::COLOR_YUV2BGR_NV12 : cv::COLOR_YUV2BGR_YUY2);
        cv::resize(bgr_, scaled_, {target.width, target.height});
        cv::copyMakeBorder(scaled_, padded_, target.y,
                           box_.input.size.height - target.y - target.height, 0, 0,
                           cv::BORDER_CONSTANT, cv::Scalar::all(box_.settings.pad_value));
        if (box_.is_float()) {
            cv::dnn::blobFromImage(padded_, tensor_, 1.0 / 255, {}, {}, true);
        } else {
            cv::cvtColor(padded_, rgb_, cv::COLOR_BGR2RGB);
            rgb_.convertTo(tensor_, CV_8S, 1, -128);
        }
        return tensor_;
    }

private:
    Letterbox box_;
    cv::Mat bgr_, scaled_, padded_, rgb_, tensor_;
};

InputFormat input_format(int side, DataType type) {
    const size_t n = side;
    if (type == DataType::Float32)
        return {{side, side}, 3, InputLayout::Planar, type, {}, n * 4, n * n * 4};
    return {{side, side}, 3, InputLayout::Packed, type, {1.F / 255, -128}, n * 3, 1};
}

} // namespace

PackedFrames::PackedFrames(const Bench& bench, PixelFormat format) : format_(format) {
    for (const test::TestImage& frame : bench.frames(format)) {
        std::vector<uint8_t> bytes = frame.bytes()[0];
        bytes.insert(bytes.end(), frame.bytes()[1].begin(), frame.bytes()[1].end());
        mats_.push_back(is_nv12() ? cv::Mat(bytes).reshape(1, kFrameSize.height * 3 / 2).clone()
                                  : cv::Mat(bytes).reshape(2, kFrameSize.height).clone());
    }
}

PackedFrames PackedFrames::tiled(int times) const {
    const int height = size().height;
    PackedFrames large = *this;
    for (cv::Mat& mat : large.mats_) {
        cv::Mat planes = cv::repeat(mat.rowRange(0, height), times, times);
        if (is_nv12())
            planes.push_back(cv::repeat(mat.rowRange(height, mat.rows), times, times));
        mat = planes;
    }
    return large;
}

Size PackedFrames::size() const {
    return {mats_[0].cols, is_nv12() ? mats_[0].rows * 2 / 3 : mats_[0].rows};
}

Image PackedFrames::image(int frame) const {
    uint8_t* data = mats_[frame].data;
    const ptrdiff_t stride = mats_[frame].step;
    const Plane chroma{data + size().height * stride, stride};
    return {format_, size(), {{{data, stride}, is_nv12() ? chroma : Plane{}}}, kBt709};
}

Letterbox::Letterbox(const PackedFrames& from, int side, DataType type)
    : frames(from), input(input_format(side, type)) {
    settings.scale.fill(1.F / 255);
    const auto [width, height] = frames.size();
    placement = place({0, 0, width, height}, 1, input.size, settings.resize);
}

cv::Mat Letterbox::new_tensor() const {
    return cv::Mat::zeros(3 * input.size.height, input.size.width, is_float() ? CV_32F : CV_8S);
}

Chain opencv_chain(const Letterbox& letterbox) {
    return OpenCvChain(letterbox);
}

Chain libyuv_chain(const Letterbox& letterbox) {
    return LibyuvChain(letterbox);
}

std::function<void(int)> memory_floor(const Letterbox& letterbox) {
    const PackedFrames& frames = letterbox.frames;
    std::vector<uint8_t> row(frames.mat(0).step);
    std::vector<uint8_t> picture(letterbox.picture_pixels() * 3 * size_of(letterbox.input.type));
    return [&frames, row, picture](int frame) mutable {
        const cv::Mat& rows = frames.mat(frame);
        for (int y = 0; y < rows.rows; ++y) {
            if (y % 3 < 2)
                std::memcpy(row.data(), rows.ptr(y), row.size());
        }
        std::memset(picture.data(), row[0], picture.size());
    };
}

} // namespace npu::bench
#endif
