#include <random>

#include <opencv2/imgproc.hpp>

#include "benchmarks/harness.h"
#include "benchmarks/plain_passes.h"
#include "draw/color.h"
#include "draw/overlay.h"
#include "support/synthetic_model.h"

namespace npu::bench {

namespace {

/// The kernel has no branch on the values, so noise costs what a picture does.
void decode(Bench& bench, int classes, Size size) {
    test::SyntheticModel model(size);
    auto& bytes =
        model.add({1, classes, size.height, size.width}, DataType::Int32, {1 / 4096.F}).bytes;
    auto* values = reinterpret_cast<int32_t*>(bytes.data());
    const size_t count = bytes.size() / sizeof(int32_t);
    std::minstd_rand random(1);
    std::generate_n(values, count, [&] { return static_cast<int32_t>(random() % 65536) - 32768; });

    const Outputs outputs = model.outputs();
    test::Stream decoder(model, "", &segmentation_decoder());
    bench.compare(
        concat("Segmentation decode, ", classes, 'x', size.height, 'x', size.width, " int32"),
        [&](int) { decoder.decode(outputs); },
        {{"One plain pass", [&](int) { plain_pass(values, count); }, 0.5}});
}

/// Bands of a frame's own brightness, which have more edges than a network's map. None of them is
/// background, so every pixel is blended.
Results map_of(const Image& nv12, Size size) {
    auto map = std::make_shared<ClassMap>();
    map->size = size;
    map->ids.resize(size.width * size.height);
    cv::Mat ids(size.height, size.width, CV_8UC1, map->ids.data());
    const cv::Mat luma(nv12.size.height, nv12.size.width, CV_8UC1, nv12.planes[0].data,
                       nv12.planes[0].stride);
    cv::Mat coarse;
    cv::resize(luma, coarse, {64, 36}, 0, 0, cv::INTER_AREA);
    cv::resize(coarse, ids, ids.size(), 0, 0, cv::INTER_CUBIC);
    ids /= 32;

    Results results;
    results.segmentations.push_back({map, {0, 0, kFrameSize.width, kFrameSize.height}});
    return results;
}

/// It is given the map already in colour, and keeps all its buffers.
class OpenCvBlend {
public:
    static cv::Mat in_colour(const ClassMap& map) {
        cv::Mat3b colours(map.size.height, map.size.width);
        std::transform(map.ids.begin(), map.ids.end(), colours.begin(), [](int id) {
            const draw::Color color = draw::class_color(id, ColorModel::Rgb);
            return cv::Vec3b(color.blue, color.green, color.red);
        });
        return colours;
    }

    void operator()(const Image& nv12, const cv::Mat& colours) {
        const cv::Size size(nv12.size.width, nv12.size.height);
        const cv::Mat luma(size, CV_8UC1, nv12.planes[0].data, nv12.planes[0].stride);
        const cv::Mat chroma(size / 2, CV_8UC2, nv12.planes[1].data, nv12.planes[1].stride);
        cv::cvtColorTwoPlane(luma, chroma, bgr_, cv::COLOR_YUV2BGR_NV12);
        cv::resize(colours, scaled_, size, 0, 0, cv::INTER_NEAREST);
        cv::addWeighted(bgr_, 0.5, scaled_, 0.5, 0, bgr_);
        // OpenCV cannot write NV12, so it is spared the interleaving of chroma.
        cv::cvtColor(bgr_, i420_, cv::COLOR_BGR2YUV_I420);
    }

private:
    cv::Mat bgr_;
    cv::Mat scaled_;
    cv::Mat i420_;
};

void blend(Bench& bench, Size map_size) {
    const auto ours = bench.frames(PixelFormat::NV12);
    const auto theirs = bench.frames(PixelFormat::NV12);
    std::vector<Results> results(kFrameCount);
    std::vector<cv::Mat> colours(kFrameCount);
    for (int frame = 0; frame < kFrameCount; ++frame) {
        results[frame] = map_of(ours[frame].image(), map_size);
        colours[frame] = OpenCvBlend::in_colour(*results[frame].segmentations[0].map);
    }

    Overlay overlay;
    OpenCvBlend opencv;
    bench.compare(concat("Blending a class map of ", map_size, " on 1080p NV12"),
                  [&](int frame) {
                      overlay.draw(ours[frame].image(), {0, 0, kFrameSize.width, kFrameSize.height},
                                   results[frame]);
                  },
                  {{"OpenCV by way of BGR",
                    [&](int frame) { opencv(theirs[frame].image(), colours[frame]); }, 4}});
}

void run(Bench& bench) {
    decode(bench, 11, {224, 224});
    decode(bench, 33, {1024, 512});
    blend(bench, {224, 224});
    blend(bench, {1024, 512});
}

const Group kGroup("segmentation", run);

} // namespace

} // namespace npu::bench
