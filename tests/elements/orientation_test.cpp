// A model sees a tagged video upright, and its results lie on the frame as it is stored.

#include <algorithm>
#include <cmath>

#include "rig/pipeline.h"
#include "rig/scripted_model.h"
#include "support/turns.h"

namespace npu::test {
namespace {

const Scene kUpright{"NV12", {256, 192}, {16, 32, 96, 48}};
constexpr Turn kClockwise = kTurns[1].turn;

/// What `turn` makes the upright scene of.
Scene stored_for(const Turn& turn) {
    Scene scene = kUpright;
    scene.size = turn.of(kUpright.size);
    scene.object = turn.inverse().of(kUpright.object, kUpright.size);
    return scene;
}

void send_tag(Pipeline& pipeline, const char* orientation,
              GstTagScope scope = GST_TAG_SCOPE_STREAM) {
    GstTagList* tags = orientation ? gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, orientation, NULL)
                                   : gst_tag_list_new(GST_TAG_TITLE, "No orientation", NULL);
    gst_tag_list_set_scope(tags, scope);
    EXPECT_TRUE(pipeline.send(gst_event_new_tag(tags)));
}

/// Rows and columns are interpolated one after the other, and a turn changes which comes first.
bool differ_by_rounding(const std::vector<std::byte>& a, const std::vector<std::byte>& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](std::byte x, std::byte y) {
        return std::abs(static_cast<int>(x) - static_cast<int>(y)) <= 1;
    });
}

class Orientation : public testing::Test {
protected:
    using Input = std::vector<std::byte>;

    Input upright_input(const std::string& line) const {
        Pipeline(line).push_until_inferred(kUpright);
        return model.state().last_input;
    }

    /// Whether the model sees the upright scene in this one.
    bool is_seen_upright(Pipeline& pipeline, const Scene& scene) const {
        pipeline.pass(scene);
        return model.state().last_input == upright;
    }

    void expect_alike_in_every_turn(const std::string& line) const {
        const Input expected = upright_input(line);
        for (const auto& [tag, turn] : kTurns) {
            SCOPED_TRACE(concat(tag, " through ", line));
            const Scene scene = stored_for(turn);
            Pipeline pipeline(line);
            pipeline.announce(scene);
            send_tag(pipeline, tag);
            const Frame frame = pipeline.push_until_inferred(scene);
            EXPECT_TRUE(differ_by_rounding(model.state().last_input, expected));
            ASSERT_TRUE(has_box_on(frame, scene.object));
            const Object found = frame.objects()[0];
            for (const Object& inner : found.objects)
                EXPECT_TRUE(lies_on(inner.box, scene.object, 2.5F));
            EXPECT_EQ(found.objects.empty(), line.find("regions=objects") == std::string::npos);
        }
    }

    const ScriptedModel model{{{128, 112}, DataType::UInt8}};
    const Input upright = upright_input(model.detect());
};

TEST_F(Orientation, HoldsInEveryModeOfInference) {
    for (const char* mode : {"", "live=true", "interval=3", "requests=3"})
        expect_alike_in_every_turn(model.detect(mode));
}

TEST_F(Orientation, HoldsForEveryWayToResize) {
    for (const char* resize : {"top-left", "stretch"})
        expect_alike_in_every_turn(
            concat("npupreprocess resize=", resize, " !", model.infer(), "! npuyolodecode"));
}

TEST_F(Orientation, HoldsForTheCropsOfASecondStage) {
    const ScriptedModel first({{128, 128}, DataType::UInt8});
    expect_alike_in_every_turn(first.detect() + "! npupreprocess regions=objects margin=0.5 !" +
                               model.infer() + "! npuyolodecode");
}

TEST_F(Orientation, TilesHaveTheShapeOfTheInputOnceTheyAreTurned) {
    const ScriptedModel wide({{256, 64}, DataType::UInt8});
    Pipeline pipeline("npupreprocess regions=tiles tile-overlap=0 !" + wide.infer() +
                      "! npuyolodecode");
    pipeline.announce(stored_for(kClockwise));
    send_tag(pipeline, "rotate-90");
    pipeline.pass(stored_for(kClockwise));
    EXPECT_EQ(wide.state().finished, 3 + 1);
}

TEST_F(Orientation, ObjectsStandOnTheirFeetInZonesAndTrails) {
    const Point feet{64, 80};
    for (const auto& [tag, turn] : kTurns) {
        const Point at = turn.inverse().of(feet, kUpright.size);
        const ScratchFile zones(concat("[mat]\narea=", at.x - 8, ',', at.y - 8, ';', at.x + 8, ',',
                                       at.y - 8, ';', at.x, ',', at.y + 16));
        Pipeline pipeline(model.detect() + "! nputrack ! npuzones location=" + zones.path());
        pipeline.announce(stored_for(turn));
        send_tag(pipeline, tag);
        const Frame frame = pipeline.pass(stored_for(turn));
        EXPECT_EQ(frame.results().zones.at(0).inside, 1) << tag;
        const Point end = frame.objects().at(0).trail.back();
        EXPECT_LT(std::hypot(end.x - at.x, end.y - at.y), 3) << tag;
    }
}

TEST_F(Orientation, FollowsATagThatChangesOrGoesAway) {
    Pipeline pipeline(model.detect());
    EXPECT_TRUE(is_seen_upright(pipeline, kUpright));
    for (const auto& [tag, turn] : kTurns) {
        send_tag(pipeline, tag);
        EXPECT_TRUE(is_seen_upright(pipeline, stored_for(turn))) << tag;
    }
    for (const char* no_turn : {static_cast<const char*>(nullptr), "sideways"}) {
        send_tag(pipeline, "rotate-90");
        EXPECT_FALSE(is_seen_upright(pipeline, kUpright));
        send_tag(pipeline, no_turn);
        EXPECT_TRUE(is_seen_upright(pipeline, kUpright));
    }
}

TEST_F(Orientation, FramesInFlightKeepTheirOwnTurn) {
    ScriptedModel slow;
    slow.hold();
    Pipeline pipeline(slow.detect("requests=2"));
    pipeline.push(kUpright);
    send_tag(pipeline, "rotate-180");
    pipeline.push(kUpright);
    slow.release_all();
    ASSERT_TRUE(pipeline.finish());
    for (const Frame& frame : pipeline.frames())
        EXPECT_TRUE(has_box_on(frame, kUpright.object));
}

TEST_F(Orientation, TheStreamsTagOverridesTheGlobalOne) {
    Pipeline pipeline(model.detect());
    pipeline.announce(kUpright);
    send_tag(pipeline, "rotate-90");
    send_tag(pipeline, nullptr, GST_TAG_SCOPE_GLOBAL);
    EXPECT_TRUE(is_seen_upright(pipeline, stored_for(kClockwise)));
    send_tag(pipeline, "rotate-180", GST_TAG_SCOPE_GLOBAL);
    EXPECT_TRUE(is_seen_upright(pipeline, stored_for(kClockwise)));
    send_tag(pipeline, nullptr);
    EXPECT_TRUE(is_seen_upright(pipeline, stored_for(kTurns[2].turn)));
}

TEST_F(Orientation, OutlastsASeekButNotItsStream) {
    Pipeline pipeline(model.detect());
    pipeline.announce(kUpright);
    send_tag(pipeline, "rotate-90");
    pipeline.flush();
    EXPECT_TRUE(is_seen_upright(pipeline, stored_for(kClockwise)));
    pipeline.send(gst_event_new_stream_start("another"));
    EXPECT_TRUE(is_seen_upright(pipeline, kUpright));
}

std::string tag_at_the_end_of(const Pipeline& pipeline) {
    const MiniRef<GstEvent> event(
        gst_pad_get_sticky_event(pipeline.pad("out", "sink"), GST_EVENT_TAG, 0));
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event.get(), &tags);
    const char* value = "";
    gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &value);
    return value;
}

TEST_F(Orientation, ATurnThatVideoflipMadeIsNotMadeAgain) {
    const std::pair<const char*, const char*> flips_and_tags_left[] = {
        {"videoflip video-direction=auto", "rotate-0"},
        {"videoflip video-direction=90r", "rotate-0"},
        {"videoflip video-direction=auto ! queue ! tee ! input-selector", "rotate-0"},
        {"videoflip video-direction=180 ! videoflip video-direction=90l", "rotate-0"},
        {"videoflip video-direction=horiz ! videoflip video-direction=90l", "rotate-90"},
        {"videoflip video-direction=identity", "rotate-90"},
    };
    for (const auto& [flips, tag_left] : flips_and_tags_left) {
        Pipeline pipeline(concat(flips, " ! npudetect", model.properties(), "! npuoverlay"));
        pipeline.announce(stored_for(kClockwise));
        send_tag(pipeline, "rotate-90");
        EXPECT_TRUE(is_seen_upright(pipeline, stored_for(kClockwise))) << flips;
        EXPECT_EQ(tag_at_the_end_of(pipeline), tag_left) << flips;
    }
}

TEST_F(Orientation, ATurnBeforeTheTagOrWithoutOneStands) {
    for (const char* rest : {"", "! taginject tags=image-orientation=rotate-90"}) {
        Pipeline pipeline(concat("videoflip video-direction=90r ", rest, " !", model.detect()));
        EXPECT_TRUE(is_seen_upright(pipeline, stored_for(kTurns[*rest ? 2 : 1].turn))) << rest;
    }
}

} // namespace
} // namespace npu::test
