// Decoding with suppression. The tensors are warm in the cache, as they are after a run on the CPU.

#include <cstdio>
#include <random>

#include <opencv2/dnn.hpp>

#include "benchmarks/harness.h"
#include "benchmarks/opencv_sample.h"
#include "benchmarks/plain_passes.h"
#include "benchmarks/raw_heads.h"
#include "infer/stage.h"
#include "preprocess/placement.h"
#include "preprocess/preprocessor.h"
#include "support/synthetic_model.h"
#include "support/vector_targets.h"

namespace npu::bench {

namespace {

using test::SyntheticModel;

constexpr int kCells = 8400;

/// Calls `run(name, is_widest)` with Highway's dispatch held to each kind of processor.
template <typename Run>
void for_each_path(Run run) {
    const std::vector<int64_t> targets = test::vector_targets();
    for (const int64_t target : targets) {
        const bool is_widest = target == targets.front();
        const bool is_scalar = target == HWY_SCALAR || target == HWY_EMU128;
        if (!is_widest && !is_scalar && target != HWY_SSE4 && target != HWY_NEON)
            continue;
        hwy::SetSupportedTargetsForTest(target);
        run(is_scalar ? "scalar" : is_widest ? hwy::TargetName(target) : "128-bit", is_widest);
    }
    hwy::SetSupportedTargetsForTest(0);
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

/// With this machine's widest vectors, and then on the paths that boards run.
void compare_on_each_path(Bench& bench, const std::string& what, test::Stream& decoder,
                          const Outputs& outputs, const std::function<void(int)>& pass,
                          const std::vector<Contender>& others = {}) {
    const size_t objects = decoder.objects(outputs).size();
    for_each_path([&](const char* path, bool is_widest) {
        std::vector<Contender> baselines{{"one pass over the scores", pass, 0.5}};
        if (is_widest)
            baselines.insert(baselines.end(), others.begin(), others.end());
        bench.compare(
            concat("Decode with NMS, ", what, ", ", path),
            [&](int) { require_objects(decoder.objects(outputs).size(), objects); }, baselines);
    });
}

void compare_on_floats(Bench& bench, const char* origin, test::Stream decoder,
                       const Outputs& outputs) {
    const cv::Mat output(4 + kClasses, kCells, CV_32F,
                         const_cast<std::byte*>(outputs.tensors[0].data));
    OpenCvDecoder sample;
    require_objects(sample.decode(output).size(), decoder.objects(outputs).size());
    compare_on_each_path(bench, concat("84x8400 float ", origin), decoder, outputs,
                         [&](int) { plain_pass(output.ptr<float>(4), kClasses * kCells); },
                         {{"OpenCV sample", [&](int) { sample.decode(output); }, 15}});
}

void generated_floats(Bench& bench) {
    SyntheticModel model;
    auto& tensor = model.add({1, 4 + kClasses, kCells});
    fill_with_noise(tensor, 0, 20, 600);
    fill_with_noise(tensor, 4, 0, 0.002F);
    for (int candidate = 0; candidate < kCandidates; ++candidate) {
        const int object = candidate / kCandidatesEach;
        const int cell = 6500 + 400 * object + candidate;
        int field = 0;
        for (const float value : {80.F + 150 * object + candidate % 3, 300.F, 100.F, 200.F})
            tensor.set({0, field++, cell}, value);
        tensor.set({0, 4 + 20 * object, cell}, 0.5F + 0.01F * candidate);
    }

    require_objects(model.decode().size());
    compare_on_floats(bench, "generated", test::Stream(model), model.outputs());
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
    compare_on_floats(bench, "from YOLOv8n", test::Stream(stage->description),
                      {{request.output(0, 0)}, model.input.size, placement, batch});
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

template <typename Value>
void pass_over_class_tensors(const SyntheticModel& model) {
    for (const int index : {1, 3, 5}) {
        const auto& bytes = model.tensors[index].bytes;
        plain_pass(reinterpret_cast<const Value*>(bytes.data()), bytes.size() / sizeof(Value));
    }
}

void pass_over_joined_scores(const SyntheticModel& model) {
    constexpr int kChannels = 4 * kBins + kClasses;
    for (const auto& tensor : model.tensors)
        plain_pass(reinterpret_cast<const int8_t*>(&tensor.bytes[4 * kBins]), kClasses,
                   tensor.bytes.size() / kChannels, kChannels);
}

void compare_on_raw_heads(Bench& bench, const char* what, DataType type, Layout layout,
                          void (*pass)(const SyntheticModel&)) {
    const SyntheticModel model = raw_heads(type, layout);
    std::vector<std::vector<float>> reals;
    std::vector<Contender> others;
    if (type == DataType::Int8 && layout == Layout::Nchw)
        others.push_back({"dequantising everything first",
                          [&](int) { require_objects(dequantise_and_decode(model, reals)); }, 20});
    test::Stream decoder(model);
    compare_on_each_path(
        bench, what, decoder, model.outputs(), [&](int) { pass(model); }, others);
}

const Group kDecode("decode", [](Bench& bench) {
    generated_floats(bench);
    real_floats(bench);
    compare_on_raw_heads(bench, "six float heads, NCHW", DataType::Float32, Layout::Nchw,
                         pass_over_class_tensors<float>);
    compare_on_raw_heads(bench, "six int8 heads, NCHW", DataType::Int8, Layout::Nchw,
                         pass_over_class_tensors<int8_t>);
    compare_on_raw_heads(bench, "six int8 heads, NHWC", DataType::Int8, Layout::Nhwc,
                         pass_over_class_tensors<int8_t>);
    compare_on_raw_heads(bench, "three int8 heads, NHWC", DataType::Int8, Layout::Joined,
                         pass_over_joined_scores);
});

} // namespace

} // namespace npu::bench
