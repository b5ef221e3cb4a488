// Decoding with suppression. The tensors are warm in the cache, as they are after a run on the CPU.

#include <cstdio>
#include <random>

#include <opencv2/dnn.hpp>

#include "benchmarks/harness.h"
#include "benchmarks/plain_passes.h"
#include "infer/stage.h"
#include "preprocess/placement.h"
#include "preprocess/preprocessor.h"
#include "support/synthetic_model.h"

namespace npu::bench {

namespace {

using test::SyntheticModel;

constexpr int kClasses = 80;
constexpr int kCells = 8400;
constexpr int kBins = 16;
// As YOLOv8n gives for a photo: 32 candidates, of which 4 survive.
constexpr size_t kObjects = 4;
constexpr int kCandidatesEach = 8;

void require_all_objects(size_t found) {
    if (found != kObjects)
        throw Error(Error::Kind::Runtime, "A decoder found ", found, " of ", kObjects, " objects");
}

void fill_with_noise(SyntheticModel::Tensor& tensor, int first_channel, float least, float most) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> values(least, most);
    const TensorInfo& info = tensor.info;
    for (size_t offset = first_channel * info.strides[1]; offset < tensor.bytes.size();
         offset += size_of(info.type))
        store_value(values(random), info.type, info.quantization, &tensor.bytes[offset]);
}

size_t suppress(const std::vector<cv::Rect2d>& boxes, const std::vector<float>& scores) {
    std::vector<int> kept;
    cv::dnn::NMSBoxes(boxes, scores, 0.25F, 0.45F, kept);
    return kept.size();
}

size_t decode_as_the_opencv_sample(const cv::Mat& output, cv::Mat& rows) {
    cv::transpose(output, rows);
    std::vector<cv::Rect2d> boxes;
    std::vector<float> scores;
    for (int cell = 0; cell < rows.rows; ++cell) {
        auto* row = rows.ptr<float>(cell);
        double score = 0;
        cv::Point class_id;
        cv::minMaxLoc(cv::Mat(1, kClasses, CV_32F, row + 4), nullptr, &score, nullptr, &class_id);
        if (score < 0.25)
            continue;
        boxes.emplace_back(row[0] - row[2] / 2, row[1] - row[3] / 2, row[2], row[3]);
        scores.push_back(static_cast<float>(score));
    }
    return suppress(boxes, scores);
}

void compare_on_floats(Bench& bench, const char* origin, const Outputs& outputs) {
    YoloDecoder decoder;
    const cv::Mat output(4 + kClasses, kCells, CV_32F,
                         const_cast<std::byte*>(outputs.tensors[0].data));
    cv::Mat rows;
    bench.compare(concat("Decode with NMS, 84x8400 float ", origin, " (objects: ours ",
                         decoder.decode(outputs, {}).size(), ", OpenCV's ",
                         decode_as_the_opencv_sample(output, rows), ")"),
                  [&](int) { decoder.decode(outputs, {}); },
                  {{"OpenCV sample", [&](int) { decode_as_the_opencv_sample(output, rows); }, 15},
                   {"one pass over the scores",
                    [&](int) { plain_pass(output.ptr<float>(4), kClasses * kCells); }}});
}

void generated_floats(Bench& bench) {
    SyntheticModel model;
    auto& tensor = model.add({1, 4 + kClasses, kCells});
    fill_with_noise(tensor, 0, 20, 600);
    fill_with_noise(tensor, 4, 0, 0.002F);
    for (int candidate = 0; candidate < kCandidatesEach * static_cast<int>(kObjects); ++candidate) {
        const int object = candidate / kCandidatesEach;
        const int cell = 6500 + 400 * object + candidate;
        int field = 0;
        for (const float value : {80.F + 150 * object + candidate % 3, 300.F, 100.F, 200.F})
            tensor.set({0, field++, cell}, value);
        tensor.set({0, 4 + 20 * object, cell}, 0.5F + 0.01F * candidate);
    }

    require_all_objects(model.decode().size());
    compare_on_floats(bench, "generated", model.outputs());
}

void real_floats(Bench& bench) {
    const char* data = std::getenv("GST_NPU_TEST_DATA");
    if (!data) {
        std::puts("Decode of a real YOLOv8n output: skipped, as GST_NPU_TEST_DATA is unset");
        return;
    }
    StageSettings settings;
    settings.model = concat(data, "/cpu/yolov8n_int8.onnx");
    const auto stage = open_stage(settings);
    const auto frames = bench.frames(PixelFormat::NV12);
    const Rect whole{0, 0, kFrameSize.width, kFrameSize.height};
    const Description& model = *stage->description;
    const Placement placement = place(whole, 1, model.input.size, model.pixels.resize);

    const auto batch = stage->pool->try_batch();
    Request& request = batch->request();
    fill_padding(placement.target, model.pixels, model.input, request.input(0));
    Preprocessor().run(frames[0].image(), placement, model.pixels, model.input, request.input(0));
    request.run(1);
    compare_on_floats(bench, "from YOLOv8n",
                      {stage->description, {request.output(0, 0)}, placement, batch});
}

/// As the vendors' samples do: every tensor to float, then the best class of each cell. It is
/// spared their sigmoid on every score.
size_t dequantise_and_decode(const SyntheticModel& model, std::vector<std::vector<float>>& reals) {
    reals.resize(model.tensors.size());
    for (size_t index = 0; index < reals.size(); ++index) {
        const auto& tensor = model.tensors[index];
        const auto* stored = reinterpret_cast<const int8_t*>(tensor.bytes.data());
        const float scale = tensor.info.quantization.scale;
        reals[index].resize(tensor.bytes.size());
        std::transform(stored, stored + tensor.bytes.size(), reals[index].begin(),
                       [scale](int8_t value) { return value * scale; });
    }

    std::vector<cv::Rect2d> boxes;
    std::vector<float> scores;
    for (int level = 0; level < 3; ++level) {
        const int stride = 8 << level;
        const int side = 640 / stride;
        const int cells = side * side;
        for (int cell = 0; cell < cells; ++cell) {
            float best = -INFINITY;
            for (int id = 0; id < kClasses; ++id)
                best = std::max(best, reals[2 * level + 1][id * cells + cell]);
            if (best < std::log(0.25F / 0.75F))
                continue;
            double sides[4] = {};
            for (int edge = 0; edge < 4; ++edge) {
                double total = 0;
                for (int bin = 0; bin < kBins; ++bin) {
                    const float weight =
                        std::exp(reals[2 * level][(edge * kBins + bin) * cells + cell]);
                    total += weight;
                    sides[edge] += weight * bin;
                }
                sides[edge] *= stride / total;
            }
            const int row = cell / side;
            boxes.emplace_back((cell % side + 0.5) * stride - sides[0],
                               (row + 0.5) * stride - sides[1], sides[0] + sides[2],
                               sides[1] + sides[3]);
            scores.push_back(1 / (1 + std::exp(-best)));
        }
    }
    return suppress(boxes, scores);
}

void raw_int8_heads(Bench& bench) {
    SyntheticModel model;
    for (const int side : {80, 40, 20}) {
        fill_with_noise(model.add({1, 4 * kBins, side, side}, DataType::Int8, {0.12F}), 0, -3, 0);
        fill_with_noise(model.add({1, kClasses, side, side}, DataType::Int8, {0.2F}), 0, -20, -6);
    }
    for (int candidate = 0; candidate < kCandidatesEach * static_cast<int>(kObjects); ++candidate) {
        const int object = candidate / kCandidatesEach;
        const int down = candidate % kCandidatesEach / 3;
        const int right = candidate % kCandidatesEach % 3;
        const int column = 4 + 10 * object + right;
        int edge = 0;
        for (const int bin : {2 + right, 4 + down, 4 - right, 6 - down})
            model.tensors[2].set({0, kBins * edge++ + bin, 20 + down, column}, 8);
        model.tensors[3].set({0, 20 * object, 20 + down, column}, 0.2F * (candidate % 8));
    }

    const Outputs outputs = model.outputs();
    YoloDecoder decoder;
    std::vector<std::vector<float>> reals;
    const auto pass_over_classes = [&](int) {
        for (const int index : {1, 3, 5}) {
            const auto& bytes = model.tensors[index].bytes;
            plain_pass(reinterpret_cast<const int8_t*>(bytes.data()), bytes.size());
        }
    };
    bench.compare("Decode with NMS, six int8 heads, 640x640, 80 classes",
                  [&](int) { require_all_objects(decoder.decode(outputs, {}).size()); },
                  {{"dequantising everything first",
                    [&](int) { require_all_objects(dequantise_and_decode(model, reals)); }, 20},
                   {"one pass over the class tensors", pass_over_classes, 1 / 3.0}});
}

const Group kDecode("decode", [](Bench& bench) {
    generated_floats(bench);
    real_floats(bench);
    raw_int8_heads(bench);
});

} // namespace

} // namespace npu::bench
