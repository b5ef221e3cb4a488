// Models that see pieces of a frame: objects, tiles and rectangles.

#include <cmath>

#include <gmock/gmock.h>

#include "meta/meta.h"
#include "results/object_memory.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Holds the default scene's bright rectangle with room to spare.
constexpr Box kAround{60, 40, 220, 180};

Object found(const char* label, const Box& box, float score = 0.9F,
             std::optional<uint64_t> track = {}) {
    Object object{{0, label, score, "first"}, box};
    object.track_id = track;
    return object;
}

/// The default scene, as an earlier model leaves it.
MiniRef<GstBuffer> frame_with(std::vector<Object> objects, const Scene& scene = {}) {
    Results results;
    results.stages.push_back({"first", true, !objects.empty() && objects[0].track_id});
    results.objects = std::move(objects);
    auto buffer = scene.paint();
    gst::add_results(buffer.get(), std::move(results), {0, 0, scene.size.width, scene.size.height});
    return buffer;
}

std::string stage(const ScriptedModel& model, const std::string& regions,
                  const std::string& settings = "stage=second") {
    return " npupreprocess " + regions + " !" + model.infer(settings) + "! npuyolodecode ";
}

std::vector<size_t> inner_counts(const Frame& frame) {
    std::vector<size_t> counts;
    for (const Object& object : frame.objects())
        counts.push_back(object.objects.size());
    return counts;
}

TEST(SecondStage, FindsInsideTheFirstStagesObjectInPixelsOfTheFrame) {
    const ScriptedModel first;
    const ScriptedModel second;
    Pipeline pipeline(first.detect("stage=first") + "!" +
                      stage(second, "regions=objects margin=0.2"));
    const auto objects = pipeline.run({}).objects();
    ASSERT_EQ(objects.size(), 1U);
    EXPECT_EQ(objects[0].stage, "first");
    ASSERT_EQ(objects[0].objects.size(), 1U);
    EXPECT_EQ(objects[0].objects[0].stage, "second");
    EXPECT_TRUE(lies_on(objects[0].objects[0].box, Scene().object, 1.5F));
}

TEST(SecondStage, TakesObjectsByClassAndSize) {
    const ScriptedModel model;
    Pipeline pipeline(stage(model, "region-classes=\"Person, traffic light\" min-size=20"));
    const Frame frame = pipeline.run(
        {}, frame_with({found("person", kAround), found("car", kAround),
                        found("traffic light", kAround), found("person", {100, 70, 119, 150})}));
    EXPECT_THAT(inner_counts(frame), ElementsAre(1, 0, 1, 0));
    EXPECT_EQ(model.state().started, 2);
}

TEST(SecondStage, TheMarginWidensTheCrop) {
    const ScriptedModel model;
    Pipeline pipeline(stage(model, "regions=objects margin=0.25"));
    const Frame frame = pipeline.run({}, frame_with({found("a", {120, 90, 160, 130})}));
    EXPECT_TRUE(lies_on(frame.objects().at(0).objects.at(0).box, {110, 80, 60, 60}, 1));
}

TEST(SecondStage, CropsFillABatch) {
    ModelOptions options;
    options.batch = 4;
    const ScriptedModel model(options);
    Pipeline pipeline(stage(model, "regions=objects"));
    std::vector<Object> objects(7, found("bright", kAround));
    objects[2].box = objects[5].box = {0, 0, 50, 50};
    EXPECT_THAT(inner_counts(pipeline.run({}, frame_with(objects))),
                ElementsAre(1, 1, 0, 1, 1, 0, 1));
    EXPECT_EQ(model.state().started, 2);
}

TEST(SecondStage, ATrackedObjectIsInferredOncePerRefreshAndKeepsItsResults) {
    const ScriptedModel model;
    Pipeline pipeline(stage(model, "regions=objects refresh=200"));
    for (int number = 0; number < 11; ++number) {
        const float shift = number;
        const Box box{kAround.x1 + shift, kAround.y1, kAround.x2 + shift, kAround.y2};
        pipeline.push({}, frame_with({found("a", box, 0.9F, 7)}));
    }
    ASSERT_TRUE(pipeline.finish());
    EXPECT_EQ(model.state().started, 3);
    const auto frames = pipeline.frames();
    for (int number = 0; number < 11; ++number) {
        Rect followed = Scene().object;
        followed.x += number % 5;
        const Object inner = frames.at(number).objects().at(0).objects.at(0);
        EXPECT_TRUE(lies_on(inner.box, followed, 1.5F)) << number;
        EXPECT_EQ(inner.predicted, number % 5 != 0) << number;
    }
}

TEST(SecondStage, ATrackThatWasLongAwayIsInferredAgain) {
    const ScriptedModel model;
    Pipeline pipeline(stage(model, "regions=objects refresh=86400000"));
    const Scene small{"NV12", {32, 32}, {8, 8, 16, 16}};
    const std::vector<Object> present{found("a", {0, 0, 32, 32}, 0.9F, 7)};
    pipeline.push(small, frame_with(present, small));
    for (uint64_t number = 0; number <= ObjectMemory<int>::kFramesForATrack; ++number)
        pipeline.push(small, frame_with({}, small));
    pipeline.push(small, frame_with(present, small));
    ASSERT_TRUE(pipeline.finish());
    EXPECT_THAT(inner_counts(pipeline.frames().back()), ElementsAre(1));
}

TEST(SecondStage, LiveResultsFindTheirObjectByItsTrack) {
    ScriptedModel model;
    Pipeline pipeline(stage(model, "regions=objects refresh=86400000", "live=true"));
    const auto objects = [] {
        return frame_with({found("dark", {0, 0, 50, 50}, 0.9F, 3), found("a", kAround, 0.8F, 4)});
    };
    model.hold();
    EXPECT_THAT(inner_counts(pipeline.pass({}, objects())), ElementsAre(0, 0));
    model.release_all();
    ASSERT_TRUE(model.wait_for_finished(2));
    std::vector<size_t> counts{0, 0};
    for (int tries = 0; tries < 5000 && counts.at(1) == 0; ++tries)
        counts = inner_counts(pipeline.pass({}, objects()));
    EXPECT_THAT(counts, ElementsAre(0, 1));
}

TEST(SecondStage, AThirdLooksInsideTheSecondsObjects) {
    ModelOptions options;
    options.class_id = 2;
    const ScriptedModel second(options);
    const ScriptedModel third;
    Pipeline pipeline(stage(second, "regions=objects") + "!" +
                      stage(third, "region-classes=\"class 2\" margin=0.1", "stage=third"));
    const auto objects = pipeline.run({}, frame_with({found("road", kAround)})).objects();
    const Object& inner = objects.at(0).objects.at(0);
    EXPECT_EQ(inner.objects.at(0).stage, "third");
    EXPECT_TRUE(lies_on(inner.objects.at(0).box, Scene().object, 1.5F));
}

TEST(SecondStage, AThirdRestsWhileTheSecondDoes) {
    ModelOptions options;
    options.class_id = 2;
    const ScriptedModel second(options);
    const ScriptedModel third;
    Pipeline pipeline(stage(second, "regions=objects refresh=200") + "!" +
                      stage(third, "region-classes=\"class 2\"", "stage=third"));
    for (int number = 0; number < 11; ++number)
        pipeline.push({}, frame_with({found("road", kAround, 0.9F, 7)}));
    ASSERT_TRUE(pipeline.finish());
    EXPECT_EQ(third.state().started, 3);
    for (const Frame& frame : pipeline.frames())
        EXPECT_EQ(frame.objects().at(0).objects.at(0).objects.size(), 1U);
}

TEST(SecondStage, NoObjectsNeedNoRun) {
    const ScriptedModel model;
    Pipeline pipeline(stage(model, "regions=objects"));
    EXPECT_TRUE(pipeline.run({}, frame_with({})).objects().empty());
    EXPECT_EQ(model.state().started, 0);
}

TEST(SecondStage, ObjectsBeyondTheLimitAreDroppedLowestScoreFirstAndCounted) {
    const ScriptedModel model(ModelOptions{{16, 16}});
    Pipeline pipeline(stage(model, "regions=objects"));
    std::vector<Object> objects(1000, found("a", kAround));
    for (int index = 0; index < 1000; ++index)
        objects[index].score = index * 7 % 1000 / 1000.0F;
    const Results results = pipeline.run({}, frame_with(objects)).results();
    ASSERT_EQ(results.objects.size(), 1000U);
    for (const Object& object : results.objects)
        EXPECT_EQ(object.objects.size(), object.score > 0.9355F) << object.score;
    EXPECT_EQ(results.stages.at(1).dropped, 1000 - 64);
}

TEST(SecondStage, OddBoxesPass) {
    for (const char* format : {"NV12", "YUY2", "RGB"}) {
        const ScriptedModel model;
        Pipeline pipeline(stage(model, "regions=objects margin=0.0"));
        const Scene scene{format};
        const std::vector<Object> objects{
            found("pixel", {101, 71, 102, 72}),  found("corner", {319, 239, 400, 400}),
            found("outside", {400, 0, 500, 50}), found("huge", {-1e30F, -1e30F, 1e30F, 1e30F}),
            found("nan", {NAN, 0, 50, NAN}),     found("endless", {0, 0, INFINITY, 10}),
            found("reversed", {90, 90, 20, 20})};
        const auto passed = pipeline.run(scene, frame_with(objects, scene)).objects();
        EXPECT_TRUE(lies_on(passed.at(0).objects.at(0).box, {101, 71, 1, 1}, 0.1F)) << format;
    }
}

TEST(TwoModels, KeepTheirResultsApartByName) {
    const ScriptedModel first;
    const ScriptedModel second;
    Pipeline pipeline(first.detect("stage=people") + "!" + second.detect("stage=cars"));
    const Results results = pipeline.run({}).results();
    EXPECT_THAT(results.objects,
                testing::UnorderedElementsAre(testing::Field(&Object::stage, "people"),
                                              testing::Field(&Object::stage, "cars")));
    EXPECT_NE(results.objects.at(0).id, results.objects.at(1).id);
    EXPECT_EQ(results.stages.at(0).name, "people");
    EXPECT_EQ(results.stages.at(1).name, "cars");
}

TEST(Tiles, FindAnObjectOnceWhereverItLies) {
    // Too small for the whole frame's view; on a seam; on a corner; larger than a tile.
    for (const Rect& object : {Rect{300, 200, 2, 2}, Rect{96, 20, 50, 30}, Rect{90, 80, 60, 60},
                               Rect{40, 40, 400, 300}, Rect{630, 470, 10, 10}}) {
        const ScriptedModel model;
        Pipeline pipeline(stage(model, "regions=tiles"));
        EXPECT_TRUE(has_box_on(pipeline.run({"NV12", {640, 480}, object}), object, 5));
    }
}

TEST(Rectangles, OnlyWhatLiesInThemIsSeen) {
    const ScriptedModel model;
    Pipeline pipeline(stage(model, "rectangles=\"left=0,0,128,128; 250,0,500,50\""));
    EXPECT_TRUE(has_box_on(pipeline.run({}), {80, 60, 48, 68}, 1));
    EXPECT_EQ(model.state().started, 2);
}

TEST(Regions, WrongSettingsNameTheirCause) {
    const std::pair<const char*, const char*> cases[] = {
        {"regions=objects", "without results"},
        {"regions=rectangles", "No rectangle is set"},
        {"regions=tiles region-classes=car", "region-classes has no use with regions=tiles"},
        {"rectangles=\"door=400,0,50,50\"", "\"door\""},
        {"tile-size=4x4", "Raise tile-size"}};
    for (const auto& [regions, text] : cases) {
        const ScriptedModel model;
        Pipeline pipeline("videotestsrc num-buffers=1 !" + stage(model, regions));
        EXPECT_THAT(pipeline.only_error(), HasSubstr(text));
    }
}

TEST(Regions, LiveObjectsWithoutTracksAreRefused) {
    const ScriptedModel model;
    Pipeline pipeline(stage(model, "regions=objects", "live=true"));
    pipeline.push({}, frame_with({found("a", kAround)}));
    EXPECT_THAT(pipeline.only_error(), HasSubstr("Put nputrack before"));
}

} // namespace
} // namespace npu::test
