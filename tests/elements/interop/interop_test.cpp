// npuexport and npuimport with region-of-interest metadata, and what holds for every kind.

#include "meta/meta.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

using Region = GstVideoRegionOfInterestMeta;

const Scene kScene;
constexpr Rect kWhole{0, 0, 320, 240};

std::map<int, Region*> regions_of(const Frame& frame) {
    std::map<int, Region*> by_id;
    gpointer state = nullptr;
    while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
               frame.buffer.get(), &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))
        by_id[reinterpret_cast<Region*>(meta)->id] = reinterpret_cast<Region*>(meta);
    return by_id;
}

Rect rect_of(const Region* region) {
    return {static_cast<int>(region->x), static_cast<int>(region->y), static_cast<int>(region->w),
            static_cast<int>(region->h)};
}

Region* add_region(GstBuffer* buffer, const char* label, const Rect& rect) {
    return gst_buffer_add_video_region_of_interest_meta(buffer, label, rect.x, rect.y, rect.width,
                                                        rect.height);
}

/// A tracked, classified car with a plate in it, and a sliver at the frame's edge.
MiniRef<GstBuffer> street() {
    Object car{{2, "car", 0.75F}, {80.4F, 59.6F, 200.2F, 160}};
    car.track_id = 7;
    car.keypoints = {{{100, 100}}};
    car.classes = {{4, "red", 0.5F}};
    car.objects = {{{0, "车牌", 0.625F}, {120, 130, 160, 150}}};
    Results results;
    results.objects = {car, {{9, "pole", 0.25F}, {319.7F, 10, 320, 50}}};
    auto buffer = kScene.paint();
    gst::add_results(buffer.get(), results, kWhole);
    return buffer;
}

/// Leaves a frame with only what npuexport gave it.
void forget_results_before(Pipeline& pipeline, const char* element) {
    pipeline.probe(pipeline.pad(element, "sink"), GST_PAD_PROBE_TYPE_BUFFER,
                   [](GstPadProbeInfo* info) {
                       gst::Attachment<Results>::remove_from(GST_BUFFER(info->data));
                       return GST_PAD_PROBE_OK;
                   });
}

TEST(Export, MirrorsObjectsAsRegions) {
    const Frame frame = Pipeline("npuexport meta=roi").run(kScene, street());
    const auto regions = regions_of(frame);
    ASSERT_EQ(regions.size(), 3U);
    Region* car = regions.at(1);
    EXPECT_STREQ(g_quark_to_string(car->roi_type), "car");
    EXPECT_EQ(rect_of(car), (Rect{80, 60, 120, 100}));
    const auto text_of = [&](const char* name) {
        return std::string(GlibString(gst_structure_to_string(
                                          gst_video_region_of_interest_meta_get_param(car, name)))
                               .get());
    };
    EXPECT_EQ(text_of("detection"),
              "detection, confidence=(double)0.75, label_id=(int)2, label=(string)car;");
    EXPECT_EQ(text_of("object_id"), "object_id, id=(int)7;");
    EXPECT_EQ(regions.at(2)->parent_id, 1);
    EXPECT_EQ(rect_of(regions.at(3)), (Rect{319, 10, 1, 40}));
    EXPECT_EQ(frame.objects().size(), 2U);
}

TEST(Export, GivesStoredPixelsUnderACrop) {
    Scene scene;
    scene.crop = Rect{40, 20, 240, 200};
    const ScriptedModel model;
    const Frame frame = Pipeline(model.detect() + "! npuexport meta=roi").run(scene);
    EXPECT_TRUE(lies_on(to_box(rect_of(regions_of(frame).at(1))), scene.object, 3));
}

TEST(Export, LeavesTheOtherBranchOfATeeAlone) {
    Pipeline pipeline("tee name=t ! npuexport ! fakesink name=out t. ! fakesink name=other");
    EXPECT_EQ(regions_of(pipeline.run(kScene, street())).size(), 3U);
    EXPECT_TRUE(regions_of(pipeline.frames("other").at(0)).empty());
}

TEST(Import, NumbersPlainRegionsByTheLabelFile) {
    const ScratchFile labels("\xef\xbb\xbfperson\r\nface\r\n");
    auto buffer = kScene.paint();
    add_region(buffer.get(), "face", {10, 20, 30, 40});
    add_region(buffer.get(), "\xff", {300, 200, 500, 500});
    add_region(buffer.get(), "outside", {1000, 0, 10, 10});
    const Frame frame =
        Pipeline("npuimport labels=" + labels.path()).run(kScene, std::move(buffer));

    std::map<int, Object> by_class;
    for (const Object& object : frame.objects())
        by_class[object.class_id] = object;
    ASSERT_EQ(by_class.size(), 2U);
    EXPECT_TRUE(lies_on(by_class.at(1).box, {10, 20, 30, 40}, 0));
    EXPECT_EQ(by_class.at(1).score, 1);
    EXPECT_EQ(by_class.at(2).label, "\uFFFD");
    EXPECT_TRUE(lies_on(by_class.at(2).box, {300, 200, 20, 40}, 0));
    EXPECT_TRUE(regions_of(frame).empty());
}

TEST(Import, FeedsTheOverlayAlsoAfterAnEmptyFirstFrame) {
    Pipeline pipeline("npuimport ! npuoverlay show-labels=false show-scores=false");
    pipeline.push(kScene);
    auto buffer = kScene.paint();
    add_region(buffer.get(), "face", kScene.object);
    pipeline.push(kScene, std::move(buffer));
    ASSERT_TRUE(pipeline.finish());
    EXPECT_TRUE(pipeline.frames().at(0).objects().empty());
    EXPECT_TRUE(lies_on(pipeline.frames().at(1).drawn_area(), kScene.object, 4));
}

TEST(Import, SurvivesRegionsThatAreEachOthersParents) {
    auto buffer = kScene.paint();
    for (const int id : {1, 2}) {
        Region* region = add_region(buffer.get(), "a", {10 * id, 10, 50, 50});
        region->id = id;
        region->parent_id = 3 - id;
    }
    const auto objects = Pipeline("npuimport").run(kScene, std::move(buffer)).objects();
    ASSERT_EQ(objects.size(), 1U);
    EXPECT_EQ(objects[0].objects.size(), 1U);
}

MiniRef<GstBuffer> with_tracked_region(const char* label, const Rect& rect) {
    auto buffer = kScene.paint();
    gst_video_region_of_interest_meta_add_param(
        add_region(buffer.get(), label, rect),
        gst_structure_new("object_id", "id", G_TYPE_INT, 7, nullptr));
    return buffer;
}

TEST(Import, ZonesCountForeignTracksAfterOurDetectorAndAnEmptyFrame) {
    const ScratchFile zones("[gate]\nline=160,0; 160,240\nclasses=van\n");
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "! npuimport ! npuzones location=" + zones.path());
    pipeline.push(kScene);
    for (const int x : {100, 200})
        pipeline.push(kScene, with_tracked_region("van", {x, 190, 20, 20}));
    ASSERT_TRUE(pipeline.finish());
    const auto results = gst::results_in(pipeline.frames().at(2).buffer.get(), kWhole);
    ASSERT_EQ(results->events.size(), 1U);
    EXPECT_EQ(results->events[0].kind, Event::Kind::Cross);
}

TEST(Import, ObjectsCountAsInferredAndTrackedForALiveSecondModel) {
    const ScriptedModel model;
    Pipeline pipeline("npuimport ! npupreprocess regions=objects ! npuinfer live=true" +
                      model.properties() + "! npuyolodecode");
    const Frame frame = pipeline.run(kScene, with_tracked_region("van", kScene.object));
    EXPECT_TRUE(gst::results_in(frame.buffer.get(), kWhole)->inferred());
}

TEST(Import, OurTrackerStillFollowsTheObjects) {
    auto buffer = kScene.paint();
    add_region(buffer.get(), "face", kScene.object);
    Pipeline pipeline("npuimport ! nputrack min-hits=1");
    EXPECT_TRUE(pipeline.run(kScene, std::move(buffer)).objects().at(0).track_id);
}

// Quarks are never freed, and a reader of number plates has no end of labels.
TEST(Import, KeepsNoClassLabelForEver) {
    auto buffer = kScene.paint();
    gst_video_region_of_interest_meta_add_param(
        add_region(buffer.get(), "plate", kScene.object),
        gst_structure_new("text", "label", G_TYPE_STRING, "AB 1234", nullptr));
    const auto objects = Pipeline("npuimport").run(kScene, std::move(buffer)).objects();
    EXPECT_EQ(objects.at(0).classes.at(0).label, "AB 1234");
    EXPECT_EQ(g_quark_try_string("AB 1234"), 0U);
}

class EachKind : public testing::TestWithParam<std::string> {
protected:
    static std::string there_and_back() {
        return "npuexport meta=" + GetParam() + " ! npuimport name=back meta=" + GetParam();
    }
};

TEST_P(EachKind, CarriesTracksClassesAndInnerObjects) {
    Pipeline pipeline(there_and_back());
    forget_results_before(pipeline, "back");
    const auto objects = pipeline.run(kScene, street()).objects();
    ASSERT_EQ(objects.size(), 2U);
    const Object& car = objects[0];
    EXPECT_TRUE(lies_on(car.box, {80, 60, 120, 100}, 0));
    EXPECT_EQ(car.score, 0.75F);
    EXPECT_EQ(car.track_id, 7U);
    EXPECT_EQ(car.classes.at(0).label, "red");
    EXPECT_EQ(car.objects.at(0).label, "车牌");
    EXPECT_NE(car.class_id, objects[1].class_id);
}

TEST_P(EachKind, RoundTripDoublesNothingAndLosesNothing) {
    const auto objects = Pipeline(there_and_back()).run(kScene, street()).objects();
    ASSERT_EQ(objects.size(), 2U);
    const Object& car = objects[0];
    EXPECT_EQ(car.box.x1, 80.4F);
    EXPECT_EQ(car.class_id, 2);
    EXPECT_EQ(car.keypoints.size(), 1U);
    EXPECT_EQ(car.classes.size(), 1U);
    EXPECT_EQ(car.objects.size(), 1U);
}

#ifdef NPU_HAS_ANALYTICS
INSTANTIATE_TEST_SUITE_P(Interop, EachKind, testing::Values("roi", "analytics", "auto"));
#else
INSTANTIATE_TEST_SUITE_P(Interop, EachKind, testing::Values("roi", "auto"));

TEST(Export, SaysWhatAnalyticsNeeds) {
    EXPECT_NE(Pipeline("videotestsrc ! npuexport meta=analytics").only_error().find("1.24"),
              std::string::npos);
}
#endif

} // namespace
} // namespace npu::test
