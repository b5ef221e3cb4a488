// Decoding ten times the usual number of candidates, against ten usual outputs that all differ.

#include <random>

#include "benchmarks/growth.h"
#include "benchmarks/harness.h"
#include "decoders/yolo/contest.h"
#include "decoders/yolo/head_decoder.h"
#include "support/synthetic_model.h"

namespace npu::bench {

namespace {

constexpr int kTimes = 10;

struct Scale {
    Size input;
    int cells;
    int candidates;
};

constexpr Scale kUsual{{416, 352}, 3003, 3000};
constexpr Scale kLarge{{2080, 704}, 30'030, 30'000};

struct Crowd {
    const char* name;
    int classes;
    int candidates_each; ///< Near each object's box.
    bool grows;          ///< It covers more ground with more candidates, and else gets denser.
    int max_detections;
    bool oriented = false;
};

/// YOLOv8's, with boxes of 7 to 22 pixels that cover their ground four times or more.
test::SyntheticModel output_for(const Crowd& crowd, const Scale& scale, int seed) {
    test::SyntheticModel model(scale.input);
    model.state("family=yolov8");
    model.state(crowd.oriented ? "task=obb" : "task=detect");
    model.can_be_tried = false;
    auto& tensor = model.add({1, 4 + crowd.classes + (crowd.oriented ? 1 : 0), scale.cells});

    std::mt19937 random(seed);
    const auto between = [&](float least, float most) {
        return std::uniform_real_distribution<float>(least, most)(random);
    };
    const Size ground = crowd.grows ? scale.input : kUsual.input;
    for (int first = 0; first < scale.candidates; first += crowd.candidates_each) {
        const float box[] = {between(0, ground.width), between(0, ground.height), between(7, 21),
                             between(7, 21)};
        const int class_id = random() % crowd.classes;
        for (int cell = first; cell < first + crowd.candidates_each; ++cell) {
            for (int field = 0; field < 4; ++field)
                tensor.set({0, field, cell}, box[field] + between(0, 1));
            tensor.set({0, 4 + class_id, cell}, between(0.3F, 1));
            if (crowd.oriented)
                tensor.set({0, 4 + crowd.classes, cell}, between(0, 1.5F));
        }
    }
    return model;
}

void compare(Bench& bench, const Crowd& crowd) {
    const auto many = output_for(crowd, kLarge, 0);
    const Outputs large = many.outputs();
    std::deque<test::SyntheticModel> few;
    std::vector<Outputs> usual;
    for (int seed = 1; seed <= kTimes; ++seed)
        usual.push_back(few.emplace_back(output_for(crowd, kUsual, seed)).outputs());

    // Without the checks of a stream's first frames, which take such floods for a misreading.
    const ModelFacts facts[] = {many.describe().facts, few[0].describe().facts};
    const auto decoder_for = [](const ModelFacts& model) {
        return yolo::HeadDecoder(model, yolo::Contest(model, yolo::Hints(model)).leader()->head);
    };
    const DecodeOptions settings{0.25F, 0.45F, crowd.max_detections};
    yolo::HeadDecoder of_large = decoder_for(facts[0]);
    yolo::HeadDecoder of_usual = decoder_for(facts[1]);
    const auto decode_large = [&](int) { of_large.decode(large, settings); };
    // The objects of all ten stay until the end, as those of the one do.
    const auto decode_usual = [&](int) {
        std::array<std::vector<Object>, kTimes> objects;
        for (int index = 0; index < kTimes; ++index)
            objects[index] = of_usual.decode(usual[index], settings).objects;
    };
    bench.compare(concat("Decode with NMS, 30,000 candidates ", crowd.name, " (",
                         of_large.decode(large, settings).objects.size(), " objects)"),
                  decode_large, {{"ten times 3,000", decode_usual, kLinearGrowth}});
}

const Group kGroup("crowds", [](Bench& bench) {
    compare(bench, {"in tens around objects of 80 classes", 80, 10, true, 300});
    compare(bench, {"of one class, scattered", 1, 1, true, 30'000});
    compare(bench, {"of one class, on the ground of 3,000", 1, 1, false, 30'000});
    compare(bench, {"of one class, scattered and oriented", 1, 1, true, 30'000, true});
});

} // namespace

} // namespace npu::bench
