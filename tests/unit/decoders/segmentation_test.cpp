#include <random>

#include <nlohmann/json.hpp>

#include "decoders/segmentation/argmax.h"
#include "decoders/segmentation/seg_decoder.h"
#include "publish/json_line.h"
#include "support/checks.h"
#include "support/synthetic_model.h"
#include "support/vector_targets.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr DataType kAllTypes[] = {DataType::UInt8,    DataType::Int8,   DataType::Int16,
                                  DataType::Int32,    DataType::Int64,  DataType::Float16,
                                  DataType::BFloat16, DataType::Float32};

Stream stream_of(const SyntheticModel& model, const std::string& options = "") {
    return Stream(model, options, &segmentation_decoder());
}

std::vector<uint8_t> plain_argmax(const PixelMap& map) {
    std::vector<uint8_t> ids;
    for (int y = 0; y < map.size.height; ++y) {
        for (int x = 0; x < map.size.width; ++x) {
            const auto score = [&](int channel) {
                return map.tensor.at_byte(map.offset(x, y) + channel * map.channel_stride);
            };
            int best = 0;
            for (int channel = 1; channel < map.channels; ++channel)
                best = score(channel) > score(best) ? channel : best;
            ids.push_back(best);
        }
    }
    return ids;
}

void compare_on_every_target(const PixelMap& map) {
    const auto expected = plain_argmax(map);
    for (const int64_t target : test::vector_targets()) {
        hwy::SetSupportedTargetsForTest(target);
        std::vector<uint8_t> ids(expected.size());
        argmax(map, ids.data());
        EXPECT_EQ(ids, expected) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
}

TEST(Argmax, MatchesThePlainLoopForEveryTypeAndLayout) {
    struct Case {
        Dims shape;
        int row_alignment;
    };
    // Longer than a stretch, with padded rows, narrower than a vector, channels last, and full.
    const Case cases[] = {{{1, 13, 32, 140}, 1},
                          {{1, 2, 16, 70}, 32},
                          {{1, 6, 2, 9}, 32},
                          {{1, 8, 35, 7}, 1},
                          {{1, 256, 4, 18}, 1}};
    const Size input{70, 16};
    std::mt19937 random(1);
    for (const DataType type : kAllTypes) {
        for (const auto& [shape, row_alignment] : cases) {
            SCOPED_TRACE(concat(name_of(type), to_string(shape)));
            SyntheticModel model(input);
            const int zero_point = type == DataType::UInt8 ? 128 : 0;
            auto& tensor = model.add(shape, type, {1, zero_point}, row_alignment);
            // Few values for few classes, so that there are ties. They lie on both sides of zero.
            const int reach = shape[1] > 100 ? 120 : 5;
            for (int64_t i = 0; i < tensor.info.element_count(); ++i)
                tensor.set({0, i / shape[3] / shape[2], i / shape[3] % shape[2], i % shape[3]},
                           std::uniform_int_distribution(-reach, reach / 2)(random));
            const auto map = PixelMap::of({&tensor.info, tensor.bytes.data()}, input, false);
            ASSERT_TRUE(map);
            compare_on_every_target(*map);
            compare_on_every_target(map->window({1, 1, map->size.width - 2, 1}));
        }
    }
}

TEST(Argmax, TellsApartIntegersThatAFloatCannot) {
    SyntheticModel model({64, 2});
    auto& tensor = model.add({1, 2, 2, 64}, DataType::Int32);
    std::vector<int32_t> values(128, 1 << 30);
    values.resize(256, (1 << 30) + 1);
    std::memcpy(tensor.bytes.data(), values.data(), tensor.bytes.size());
    EXPECT_THAT(stream_of(model).map(model.outputs()).map->ids, Each(1));
}

/// A model with one output of 2x2 cells and one channel.
SyntheticModel one_channel(std::array<float, 4> values, DataType type = DataType::Float32,
                           Quantization quantization = {}) {
    SyntheticModel model({16, 16});
    auto& tensor = model.add({1, 1, 2, 2}, type, quantization, 32);
    for (int index = 0; index < 4; ++index)
        tensor.set({0, 0, index / 2, index % 2}, values[index]);
    return model;
}

ClassMap map_of(const SyntheticModel& model, const std::string& options = "") {
    return *stream_of(model, options).map(model.outputs()).map;
}

TEST(OneChannel, ProbabilitiesAndLogitsMeetTheSameThreshold) {
    for (const auto& model : {one_channel({0.1F, 0.4F, 0.6F, 0.9F}),
                              one_channel({0.1F, 0.4F, 0.6F, 0.9F}, DataType::Float16),
                              one_channel({0.1F, 0.4F, 0.6F, 1}, DataType::UInt8, {1 / 255.F}),
                              one_channel({-2, -0.4F, 0.4F, 2}),
                              one_channel({-2, -0.4F, 0.4F, 2}, DataType::Int32, {1 / 4096.F})}) {
        EXPECT_THAT(map_of(model).ids, ElementsAre(0, 0, 1, 1));
        EXPECT_THAT(map_of(model, "threshold=0.8").ids, ElementsAre(0, 0, 0, 1));
        EXPECT_THAT(map_of(model, "threshold=0.3").ids, ElementsAre(0, 1, 1, 1));
        EXPECT_THAT(*map_of(model).labels, ElementsAre("background", "foreground"));
    }
}

TEST(OneChannel, TheModelinfoOverridesTheValues) {
    auto model = one_channel({0.1F, 0.2F, 0.3F, 0.4F});
    model.state("scores=logits");
    model.stated.labels = {{"person"}, "test"};
    EXPECT_THAT(map_of(model).ids, Each(1));
    EXPECT_THAT(*map_of(model).labels, ElementsAre("background", "person"));
}

TEST(OneChannel, WholeNumbersAreClasses) {
    for (const DataType type : kAllTypes)
        EXPECT_THAT(map_of(one_channel({0, 1, 20, 3}, type)).ids, ElementsAre(0, 1, 20, 3));

    auto model = one_channel({0, 1, 2, 3});
    model.stated.labels = {{"a", "b", "c"}, "test"};
    EXPECT_THAT(error_of([&] { map_of(model); }), AllOf(HasSubstr("gave 3"), HasSubstr("0 to 2")));
    EXPECT_THAT(error_of([&] { map_of(one_channel({0, 1, 2, 300})); }), HasSubstr("gave 300"));
}

TEST(OneChannel, AnEmptyFirstFrameSettlesNothing) {
    for (const float later : {0.7F, 7.F}) {
        auto model = one_channel({0, 0, 0, 0});
        const Outputs outputs = model.outputs();
        Stream decoder = stream_of(model);
        EXPECT_THAT(decoder.map(outputs).map->ids, Each(0));
        model.tensors[0].set({0, 0, 1, 1}, later);
        EXPECT_THAT(decoder.map(outputs).map->ids, ElementsAre(0, 0, 0, std::lround(later)));
    }
}

TEST(OneChannel, LogitsThatFirstLookedLikeProbabilitiesAreNoticed) {
    auto model = one_channel({0.1F, 0.2F, 0.3F, 0.4F});
    const Outputs outputs = model.outputs();
    Stream decoder = stream_of(model);
    decoder.map(outputs);
    model.tensors[0].set({0, 0, 1, 1}, 3.8F);
    EXPECT_THAT(decoder.map(outputs).map->ids, Each(1));
}

TEST(OneChannel, BytesHoldProbabilitiesUpTo255) {
    auto model = one_channel({3, 120, 130, 255}, DataType::UInt8);
    model.state("scores=probabilities");
    EXPECT_THAT(map_of(model).ids, ElementsAre(0, 0, 1, 1));
}

TEST(SegOutputs, ABlankSideOutputIsNotTakenForTheClasses) {
    auto model = one_channel({0, 0, 0, 0});
    model.add({1, 3, 16, 16});
    EXPECT_THAT(error_of([&] { map_of(model); }), HasSubstr("several maps"));
}

TEST(SegOutputs, AMapOfClassesIsPreferredToItsScores) {
    auto model = one_channel({2.5, 3.5, 1.25, 9.75});
    model.add({1, 2, 2, 1}).set({0, 1, 0, 0}, 2);
    EXPECT_THAT(map_of(model).ids, ElementsAre(0, 0, 2, 0));
}

TEST(SegOutputs, SeveralMapsNeedAChoice) {
    SyntheticModel model({16, 16});
    model.add({1, 10});
    model.add({1, 3, 16, 16});
    EXPECT_EQ(map_of(model).size, (Size{16, 16}));
    model.add({1, 3, 8, 8});
    EXPECT_THAT(error_of([&] { map_of(model); }), HasSubstr("one of 1, 2"));
    EXPECT_EQ(map_of(model, "output=2").size, (Size{8, 8}));
    for (const int output : {0, 3})
        EXPECT_THAT(error_of([&] { map_of(model, concat("output=", output)); }),
                    HasSubstr("not a map"));
}

TEST(SegOutputs, OtherModelsAreRefusedByName) {
    const auto error_for = [](const Dims& shape, const Statements& stated = {}) {
        SyntheticModel model({64, 64});
        model.stated = stated;
        model.add(shape);
        return error_of([&] { map_of(model); });
    };
    EXPECT_THAT(error_for({1, 1000}), HasSubstr("gives [1,1000]"));
    EXPECT_THAT(error_for({1, 144, 8, 8}), HasSubstr("npuyolodecode"));
    EXPECT_THAT(error_for({1, 300, 8, 8}), HasSubstr("at most 256"));
    Statements stated;
    stated.settings.set("family", "segmentation");
    EXPECT_EQ(error_for({1, 144, 8, 8}, stated), "(nothing was thrown)");
    stated.labels = {{"a", "b"}, "test"};
    EXPECT_THAT(error_for({1, 3, 8, 8}, stated), HasSubstr("2 names, but the model has 3"));
}

TEST(SegDecoder, ReusesAMapOnlyOnceItIsLetGo) {
    const auto model = one_channel({0, 1, 2, 3});
    const Outputs outputs = model.outputs();
    Stream decoder = stream_of(model);
    const auto kept = decoder.map(outputs).map;
    const uint8_t* dropped = decoder.map(outputs).map->ids.data();
    const std::vector<uint8_t> takes_freed_memory(4);
    EXPECT_NE(dropped, kept->ids.data());
    EXPECT_EQ(decoder.map(outputs).map->ids.data(), dropped);
}

/// A 320x180 picture in a 32x32 input has the rows 7 to 25, which cut through cells of 4x4. The
/// padding is class 2, and the picture's left quarter class 1.
Results letterboxed() {
    SyntheticModel model({32, 32});
    model.stated.labels = {{"road", "car", "padding"}, "test"};
    auto& scores = model.add({1, 3, 8, 8});
    for (int y = 0; y < 8; ++y) {
        for (int x = 0; x < 8; ++x)
            scores.set({0, y == 0 || y == 7 ? 2 : x < 2, y, x}, 1);
    }
    Outputs outputs = model.outputs();
    outputs.placement = {{0, 0, 320, 180}, {0, 7, 32, 18}};
    Results results;
    results.segmentations.push_back(stream_of(model).map(outputs));
    return results;
}

nlohmann::json published(const Results& results, Size size, bool with_masks = false) {
    return nlohmann::json::parse(to_json({0, 0, size, &results, with_masks}))["segmentations"];
}

TEST(SegResults, TheLetterboxIsRemovedFromSharesAndRuns) {
    EXPECT_EQ(published(letterboxed(), {320, 180}, true), R"([{
        "classes": [{"class_id": 0, "label": "road", "share": 0.75},
                    {"class_id": 1, "label": "car", "share": 0.25}],
        "mask": {"width": 8, "height": 6, "box": [0, -30, 320, 210],
                 "runs": [1,2,0,6, 1,2,0,6, 1,2,0,6, 1,2,0,6, 1,2,0,6, 1,2,0,6]}}])"_json);
    EXPECT_FALSE(published(letterboxed(), {320, 180})[0].contains("mask"));
}

TEST(SegResults, FollowACropAndJoinThoseOfAnotherModel) {
    Results results = letterboxed();
    results.move_into({50, 50}, {0.5F, 0.5F, -10, 0});
    results.add_earlier(letterboxed());
    const auto json = published(results, {50, 50});
    EXPECT_EQ(json[0]["classes"], R"([{"class_id": 1, "label": "car", "share": 1}])"_json);
    EXPECT_EQ(json[1]["classes"], R"([{"class_id": 1, "label": "car", "share": 0.6},
                                      {"class_id": 0, "label": "road", "share": 0.4}])"_json);
}

} // namespace
} // namespace npu::test
