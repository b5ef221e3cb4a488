#include <memory>

#include <hwy/targets.h>
#include <libyuv.h>
#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>

#include "base/text.h"
#include "benchmarks/preprocess_baselines.h"
#include "npu/error.h"
#include "preprocess/placement.h"
#include "preprocess/preprocessor.h"

namespace npu::bench {

namespace {

Chain our_chain(const Letterbox& box, const Kernels& kernels = best_kernels()) {
    return [box, preprocessor = std::make_shared<Preprocessor>(kernels),
            tensor = box.new_tensor()](int frame) {
        preprocessor->run(box.frames.image(frame), box.placement, box.settings, box.input,
                          reinterpret_cast<std::byte*>(tensor.data));
        return tensor;
    };
}

std::string title_of(const Letterbox& box) {
    return concat("Preprocess ", box.frames.size(), " ", info_of(box.frames.image(0).format).name,
                  " to ", box.input.size, box.is_float() ? " float NCHW" : " int8 NHWC");
}

/// Returns `theirs` if it makes nearly our picture. Chroma and its matrix may differ a little.
Chain checked(const Letterbox& box, const Chain& ours, const Chain& theirs) {
    const Rect& target = box.placement.target;
    const auto picture = [&](const cv::Mat& tensor) {
        const int row = box.input.row_stride / size_of(box.input.type);
        return cv::Mat(target.height, row, box.is_float() ? CV_32F : CV_8S,
                       tensor.data + target.y * box.input.row_stride);
    };
    const cv::Mat expected = picture(ours(0));
    const double levels = cv::norm(expected, picture(theirs(0)), cv::NORM_L1) / expected.total() *
                          (box.is_float() ? 255 : 1);
    if (levels > 4)
        throw Error(Error::Kind::Runtime, title_of(box), ": a baseline is ", levels, " levels off");
    return theirs;
}

/// 640 is exactly a third of 1920, where bilinear scaling needs only one sample of luma.
void for_each_letterbox(const Bench& bench, const std::function<void(const Letterbox&)>& compare) {
    for (const PixelFormat format : {PixelFormat::NV12, PixelFormat::YUY2}) {
        const PackedFrames frames(bench, format);
        for (const int side : {640, 608}) {
            for (const DataType type : {DataType::Float32, DataType::Int8})
                compare({frames, side, type});
        }
    }
}

void run_widest(Bench& bench) {
    for_each_letterbox(bench, [&](const Letterbox& box) {
        const bool is_whole_ratio = kFrameSize.width % box.input.size.width == 0;
        const Chain ours = our_chain(box);
        bench.compare(
            title_of(box), ours,
            {{"OpenCV sample chain", checked(box, ours, opencv_chain(box)), 4},
             {"libyuv chain", checked(box, ours, libyuv_chain(box)), is_whole_ratio ? 1. : 2.},
             {"memory floor", memory_floor(box), 1 / 1.5}});
    });
}

/// Holds Highway and libyuv to one x86 instruction set while it lives.
class HeldVectors {
public:
    HeldVectors(int64_t highway_target, int libyuv_flags) {
        hwy::SetSupportedTargetsForTest(highway_target);
        libyuv::MaskCpuFlags(libyuv_flags);
    }
    HeldVectors(const HeldVectors&) = delete;
    ~HeldVectors() {
        hwy::SetSupportedTargetsForTest(0);
        libyuv::MaskCpuFlags(-1);
    }
};

void run_held(Bench& bench, int64_t highway_target, int libyuv_flags) {
    if ((hwy::SupportedTargets() & highway_target) == 0)
        return;
    const HeldVectors held(highway_target, libyuv_flags);
    for_each_letterbox(bench, [&](const Letterbox& box) {
        const Chain ours = our_chain(box);
        bench.compare(concat(title_of(box), ", held to ", hwy::TargetName(highway_target)), ours,
                      {{"libyuv chain", checked(box, ours, libyuv_chain(box)), 1.25}});
    });
}

// libyuv's flags rise with the age of their instructions.
void run_avx2(Bench& bench) {
    run_held(bench, HWY_AVX2, libyuv::kCpuHasGFNI - 1);
}

void run_128_bits(Bench& bench) {
    run_held(bench, HWY_SSE4, (libyuv::kCpuHasAVX - 1) | libyuv::kCpuHasERMS);
}

void run_scalar(Bench& bench) {
    cv::setUseOptimized(false);
    for_each_letterbox(bench, [&](const Letterbox& box) {
        const Chain ours = our_chain(box, scalar_kernels());
        bench.compare(
            title_of(box) + ", scalar", ours,
            {{"OpenCV sample chain, unoptimised", checked(box, ours, opencv_chain(box)), 2}});
    });
    cv::setUseOptimized(true);
}

/// Both frames and tensors have 16 times the pixels, and so the work is 16 times as much.
void run_8k(Bench& bench) {
    constexpr int kTimes = 4;
    const PackedFrames frames(bench, PixelFormat::NV12);
    const PackedFrames large_frames = frames.tiled(kTimes);
    const Chain usual = our_chain({frames, 608, DataType::Int8});
    const auto as_much = [&](int) {
        for (int frame = 0; frame < kTimes * kTimes; ++frame)
            usual(frame);
    };
    for (const int side : {608, 608 * kTimes}) {
        const Letterbox box(large_frames, side, DataType::Int8);
        bench.compare(title_of(box), our_chain(box),
                      {{"16 frames of 1080p to 608x608", as_much, 0.8}});
    }
}

/// The same ten crops from a 1080p frame, and from a frame that is its first quarter.
void run_crops(Bench& bench) {
    const PackedFrames frames(bench, PixelFormat::NV12);
    InputFormat input;
    input.size = {128, 256};
    input.row_stride = 128 * sizeof(float);
    input.plane_stride = 256 * input.row_stride;
    std::vector<Rect> crops(10);
    for (int index = 0; index < 10; ++index)
        crops[index] = {index * 81, index * 21, 90 + index * 7, 220 + index * 11};

    Preprocessor preprocessor;
    const PixelSettings settings;
    cv::Mat tensor(3, input.plane_stride, CV_8U);
    const auto ours = [&](int frame, const Size& size) {
        Image image = frames.image(frame);
        image.size = size;
        for (const Rect& crop : crops)
            preprocessor.run(image, place(crop, 1, input.size, ResizeMode::Stretch), settings,
                             input, reinterpret_cast<std::byte*>(tensor.data));
    };
    cv::Mat bgr;
    cv::Mat blob;
    const auto opencv = [&](int frame) {
        cv::cvtColor(frames.mat(frame), bgr, cv::COLOR_YUV2BGR_NV12);
        for (const auto& [x, y, width, height] : crops)
            cv::dnn::blobFromImage(bgr({x, y, width, height}), blob, 1, {128, 256}, {}, true);
    };
    bench.compare("Ten crops of 1080p NV12 to 128x256 float NCHW",
                  [&](int frame) { ours(frame, kFrameSize); },
                  {{"the same from 540p",
                    [&](int frame) {
                        ours(frame, {960, 540});
                    },
                    0.8},
                   {"OpenCV sample chain", opencv}});
}

const Group kWidest("preprocess", run_widest);
const Group kAvx2("preprocess-avx2", run_avx2);
const Group k128Bits("preprocess-128", run_128_bits);
const Group kScalar("preprocess-scalar", run_scalar);
const Group k8k("preprocess-8k", run_8k);
const Group kCrops("crops", run_crops);

} // namespace

} // namespace npu::bench
