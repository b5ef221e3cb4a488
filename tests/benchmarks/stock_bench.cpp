// The decoders of the vendors' zoos, aligned crops, and galleries.

#include <opencv2/core.hpp>

#include "benchmarks/harness.h"
#include "benchmarks/plain_passes.h"
#include "match/gallery.h"
#include "model/input_format.h"
#include "preprocess/preprocessor.h"
#include "preprocess/warp.h"
#include "support/synthetic_model.h"

namespace npu::bench {

namespace {

using test::SyntheticModel;

/// `scores` are the numbers of those outputs.
void compare(Bench& bench, const char* what, const SyntheticModel& model,
             const std::vector<int>& scores) {
    test::Stream decoder(model);
    const Outputs outputs = model.outputs();
    if (decoder.objects(outputs).size() != 1)
        throw std::runtime_error(concat(what, " does not give its one object"));
    const auto pass = [&](int) {
        for (const int index : scores) {
            const auto& [info, bytes] = model.tensors[index];
            if (info.type == DataType::Int8)
                plain_pass(reinterpret_cast<const int8_t*>(bytes.data()), bytes.size() / 4 * 4);
            else
                plain_pass(reinterpret_cast<const float*>(bytes.data()), bytes.size() / 16 * 4);
        }
    };
    bench.compare(concat("Decode one object, ", what), [&](int) { decoder.objects(outputs); },
                  {{"one pass over the scores", pass, 0.5}});
}

void ssd(Bench& bench) {
    SyntheticModel model({480, 360});
    model.state("priors=83,66,6,6,0.5,20,20,30,30,40,40");
    model.add({1, 16434, 4});
    auto& scores = model.add({1, 16434, 4});
    for (int row = 0; row < 16434; ++row)
        scores.set({0, row, row == 9000 ? 1 : 0}, 1);
    compare(bench, "SSD, 16434x4 float", model, {1});
}

void densebox(Bench& bench) {
    SyntheticModel model({640, 360});
    model.state("family=densebox");
    model.add({1, 96, 160, 4}, DataType::Int8, {1, 0}).set({0, 50, 50, 2}, 40);
    model.tensors[0].set({0, 50, 50, 3}, 40);
    model.add({1, 96, 160, 2}, DataType::Int8, {0.0625F, 0}).set({0, 50, 50, 1}, 5);
    compare(bench, "DenseBox, 15360x2 int8", model, {1});
}

void scrfd(Bench& bench) {
    SyntheticModel model;
    for (const int values : {1, 4, 10}) {
        for (const int rows : {12800, 3200, 800})
            model.add({rows, values}).fill(values == 1 ? 0.01F : 1);
    }
    model.tensors[1].set({1650, 0}, 0.9F);
    compare(bench, "SCRFD, 16800 float", model, {0, 1, 2});
}

void nanodet(Bench& bench) {
    SyntheticModel model({320, 320});
    for (const int values : {80, 32}) {
        for (const int rows : {1600, 400, 100})
            model.add({1, rows, values}).fill(0.01F);
    }
    model.tensors[1].set({0, 210, 7}, 0.9F);
    compare(bench, "NanoDet, 2100x80 float", model, {0, 1, 2});
}

void mobiledet(Bench& bench) {
    SyntheticModel model({896, 896});
    for (int cells = 112; cells >= 7; cells /= 2) {
        model.add({1, cells, cells, 9}, DataType::Int8, {0.125F, 0}).fill(-8);
        model.add({1, cells, cells, 36}, DataType::Int8, {0.125F, 0});
    }
    model.tensors[2].set({0, 20, 20, 3}, 3);
    compare(bench, "MobileDet, 150381 int8", model, {0, 2, 4, 6, 8});
}

void crops(Bench& bench) {
    const auto frames = bench.frames(PixelFormat::NV12);
    const Rect frame{0, 0, kFrameSize.width, kFrameSize.height};
    const Rect all{0, 0, 112, 112};
    const InputFormat input = input_format_of(
        TensorInfo::dense("", DataType::Int8, {1, 3, 112, 112}, {1 / 128.F, 0}), {});
    const PixelSettings pixels{ColorOrder::Rgb,
                               {127.5F, 127.5F, 127.5F},
                               {1 / 128.F, 1 / 128.F, 1 / 128.F},
                               ResizeMode::Stretch};
    std::vector<std::byte> tensor(size_t{3} * 112 * 112);
    Preprocessor preprocessor;
    Warper warper;
    // As with real objects, no two crops in a row have one size.
    const auto plain = [&](int index) {
        preprocessor.run(frames[index].image(), {{800, 400, 200 + index, 200 + index}, all}, pixels,
                         input, tensor.data());
    };
    const auto aligned = [&](int index) {
        const Quad corners{{{860, 360}, {1033, 460}, {933, 633}, {760, 533}}};
        preprocessor.run(warper.run(frames[index].image(), frame, corners, all.size()), {all, all},
                         pixels, input, tensor.data());
    };
    bench.compare("Align a face of 200 pixels, NV12 to 112x112 int8", aligned,
                  {{"a plain crop", plain, 0.5}});
}

void gallery(Bench& bench) {
    cv::Mat examples(10'000, 128, CV_32F);
    cv::randn(examples, 0, 1);
    Gallery gallery(1, "", examples.cols);
    for (int row = 0; row < examples.rows; ++row)
        gallery.add("", examples.row(row));
    const auto by_opencv = [&](int row) {
        const cv::Mat products = examples * examples.row(row).t();
        cv::minMaxLoc(products, nullptr);
    };
    bench.compare("Match against 10,000 examples of 128 values",
                  [&](int row) { gallery.nearest(examples.row(row)); },
                  {{"OpenCV's product", by_opencv, 1}});
}

const Group kStock("stock", [](Bench& bench) {
    for (const auto run : {ssd, densebox, scrfd, nanodet, mobiledet, crops, gallery})
        run(bench);
});

} // namespace

} // namespace npu::bench
