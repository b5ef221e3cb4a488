// Keypoints, attributes and text.

#include "results/attributes.h"
#include "support/checks.h"
#include "support/synthetic_model.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

std::vector<std::pair<float, float>> points_of(const Object& object) {
    std::vector<std::pair<float, float>> points;
    points.reserve(object.keypoints.size());
    for (const Keypoint& point : object.keypoints)
        points.emplace_back(point.at.x, point.at.y);
    return points;
}

std::vector<std::string> texts_of(const std::vector<Attribute>& attributes) {
    std::vector<std::string> texts;
    texts.reserve(attributes.size());
    for (const Attribute& attribute : attributes)
        texts.push_back(attribute.name + "=" + value_text(attribute));
    return texts;
}

SyntheticModel two_points() {
    SyntheticModel model({100, 200});
    auto& list = model.add({1, 4});
    for (int index = 0; index < 4; ++index)
        list.set({0, index}, 0.25F * (index + 1));
    model.state("family=keypoints");
    return model;
}

/// Gives what a second stage makes of a track's object, frame by frame.
class SecondStage {
public:
    explicit SecondStage(const SyntheticModel& model)
        : model_(std::make_shared<Description>(model.describe())) {}

    Object look(const SyntheticModel& model, uint64_t track) {
        Results frame;
        Object& parent =
            frame.objects.emplace_back(Object{{0, "car", 1}, {10, 20, 110, 220}, ++id_});
        parent.track_id = track;
        Outputs outputs = model.outputs();
        outputs.placement.source = {10, 20, 100, 200};
        const Region region{
            Region::Kind::Object, outputs.placement.source, "", parent.id, track, parent.box};
        frame.stages =
            decoding_.decode({model_, {0, {}, {640, 480}}, {"second"}, {{region, outputs}}}).stages;
        decoding_.refine(frame);
        return frame.objects[0];
    }

private:
    std::shared_ptr<const Description> model_;
    Decoding decoding_;
    uint64_t id_ = 0;
};

TEST(Keypoints, ComeAsPairsOrWithAllXFirst) {
    SyntheticModel model = two_points();
    EXPECT_THAT(points_of(model.decode().at(0)), ElementsAre(Pair(25, 100), Pair(75, 200)));
    model.state("point-order=x-first");
    EXPECT_THAT(points_of(model.decode().at(0)), ElementsAre(Pair(25, 150), Pair(50, 200)));
}

TEST(Keypoints, OfASecondStageBecomeThoseOfItsParent) {
    const Object parent = SecondStage(two_points()).look(two_points(), 1);
    EXPECT_THAT(points_of(parent), ElementsAre(Pair(35, 120), Pair(85, 220)));
    EXPECT_THAT(parent.objects, IsEmpty());
}

TEST(Keypoints, BySimccNeedNoSettings) {
    SyntheticModel model({24, 32});
    model.add({1, 5, 64}).set({0, 4, 21}, 0.8F);
    model.add({1, 5, 48}).set({0, 4, 40}, 0.6F);
    const Object found = model.decode().at(0);
    EXPECT_THAT(points_of(found).at(4), Pair(20, 10.5));
    EXPECT_FLOAT_EQ(found.keypoints[4].score, 0.6F);
}

TEST(Keypoints, ByHeatMapsLeanTowardTheHigherNeighbour) {
    SyntheticModel model({48, 64});
    auto& maps = model.add({1, 5, 16, 12});
    maps.set({0, 2, 7, 3}, 0.9F);
    maps.set({0, 2, 7, 4}, 0.5F);
    model.state("family=heatmaps");
    EXPECT_THAT(points_of(model.decode().at(0)).at(2), Pair(13, 28));
}

TEST(Attributes, AreChoicesOrNumbers) {
    SyntheticModel model;
    model.add({1, 1}).fill(0.2F);
    model.add({1, 1}).fill(0.37F);
    model.add({1, 3}).set({0, 2}, 4);
    model.state("heads=glasses:no,yes;age*100;mood:sad,calm,glad");
    EXPECT_THAT(texts_of(model.results().attributes),
                ElementsAre("glasses=no", "age=37", "mood=glad"));
    model.state("heads=glasses:no,yes;age*100;mood:sad,glad");
    EXPECT_THAT(error_of([&] { model.results(); }),
                AllOf(HasSubstr("mood:sad,glad"), HasSubstr("[1,3]")));
}

/// Each letter of `steps` is a class, from 'a' for the first.
SyntheticModel reader_of(std::string_view steps, float logit = 9) {
    SyntheticModel model({100, 200});
    auto& scores = model.add({1, 4, static_cast<int64_t>(steps.size())});
    scores.fill(-1);
    for (int step = 0; step < static_cast<int>(steps.size()); ++step)
        scores.set({0, steps[step] - 'a', step}, logit);
    model.state("alphabet=京A7");
    return model;
}

TEST(Text, HasRepeatsMergedUnlessABlankLiesBetween) {
    SyntheticModel model = reader_of("bbaccaddad");
    EXPECT_THAT(texts_of(model.results().attributes), ElementsAre("text=京A77"));
    model.state("blank=last");
    EXPECT_THAT(texts_of(model.results().attributes), ElementsAre("text=A京7京京"));
    model.state("family=ctc alphabet=ABCDEF");
    EXPECT_THAT(error_of([&] { model.results(); }),
                AllOf(HasSubstr("6 characters"), HasSubstr("[1,4,10]")));
}

TEST(Text, IsSettledByVoteAlongEachTrack) {
    SecondStage stage(reader_of("aaaaa"));
    const auto read = [&](const char* steps, uint64_t track, float logit = 9) {
        return texts_of(stage.look(reader_of(steps, logit), track).attributes);
    };
    EXPECT_THAT(read("aaaaa", 1), IsEmpty());
    EXPECT_THAT(read("cccca", 1, 0), ElementsAre("text=A"));
    EXPECT_THAT(read("ccdda", 1), ElementsAre("text=A7"));
    EXPECT_THAT(read("ccdda", 1), ElementsAre("text=A7"));
    EXPECT_THAT(read("ddcca", 1), ElementsAre("text=A7"));
    EXPECT_THAT(read("aaaaa", 1), ElementsAre("text=A7"));
    EXPECT_THAT(read("ddcca", 2), ElementsAre("text=7A"));
}

} // namespace
} // namespace npu::test
