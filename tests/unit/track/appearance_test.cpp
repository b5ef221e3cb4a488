#include <cmath>

#include "stream.h"
#include "track/scout.h"

namespace npu::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The embeddings of two different people have the similarity `common`.
Object dressed(Object object, int who, float common = 0.4F) {
    std::vector<float> values(8);
    values[0] = 3 * std::sqrt(common);
    values.at(1 + who) = 3 * std::sqrt(1 - common);
    object.embeddings = {{values}};
    return object;
}

using Appearance = Tracking;

TEST_F(Appearance, IdSurvivesAnOcclusionOfSeconds) {
    const uint64_t id = id_of(dressed(person(200), 0));
    miss(6s);
    EXPECT_EQ(id_of(dressed(person(200), 1)), 0);
    EXPECT_EQ(id_of(dressed(person(400), 0)), id);
    miss(8100ms);
    EXPECT_EQ(id_of(dressed(person(400), 0)), 0);
}

TEST_F(Appearance, DoubleFarAwayIsAnother) {
    id_of(dressed(person(100), 0));
    miss(1s);
    EXPECT_EQ(id_of(dressed(person(500), 0)), 0);
}

TEST_F(Appearance, WhoeverLeftTheFrameComesBackAsANewVisitor) {
    for (int x = 520; x <= 620; x += 4)
        see({dressed(person(x), 0)});
    miss(3s);
    EXPECT_EQ(id_of(dressed(person(600), 0)), 0);
}

TEST_F(Appearance, PeopleWhoMeetAndTurnBackKeepTheirIds) {
    const auto at = [&](float apart) {
        return see({dressed(person(300 - apart), 0), dressed(person(300 + apart, 200, 0.89F), 1)});
    };
    const auto left = at(90).at(0).track_id;
    for (int step = -14; step <= 14; ++step)
        EXPECT_EQ(at(6 * std::abs(step)).at(0).track_id, left) << step;
}

TEST_F(Appearance, IdThatMovesToAnotherObjectBeginsANewPath) {
    const auto first = see({dressed(person(200), 0), dressed(person(260, 200, 0.8F), 1)});
    const auto swapped = see({dressed(person(260), 0), dressed(person(200, 200, 0.8F), 1)});
    EXPECT_EQ(swapped.at(0).track_id, first.at(0).track_id);
    EXPECT_EQ(swapped.at(0).came_from.value_or(Box()).x1, 240);
}

TEST_F(Appearance, ObjectsThatAllLookAlikeAreFollowedByTheirBoxes) {
    const auto pair = [&](float x) {
        return see({dressed(person(x), 0, 1), dressed(person(x, 400, 0.8F), 1, 1)});
    };
    const auto id = pair(100).at(0).track_id;
    for (int x = 101; x < 400; ++x)
        ASSERT_EQ(pair(x).at(0).track_id, id);
    miss(3s);
    EXPECT_FALSE(pair(380).at(0).track_id);
}

TEST_F(Appearance, UselessEmbeddingsDoNoHarm) {
    const uint64_t id = id_of(dressed(person(200), 0));
    for (const std::vector<float>& values :
         {std::vector<float>{}, {0, 0}, {NAN, 1}, {INFINITY, 1}, {1, 2, 3}}) {
        Object object = person(200);
        object.embeddings = {{values}};
        EXPECT_EQ(id_of(object), id);
    }
}

TEST_F(Appearance, ObjectKeepsItsLastEmbedding) {
    const Object first = dressed(person(200), 0);
    see({first});
    EXPECT_EQ(see({person(200)}).at(0).embeddings.at(0).values, first.embeddings[0].values);
}

class Scouting : public Stream {
protected:
    /// The places in `objects` of those in doubt.
    std::vector<uint64_t> doubts(std::vector<Object> objects) {
        for (size_t index = 0; index < objects.size(); ++index)
            objects[index].id = index;
        wait(stamp_.period);
        std::vector<uint64_t> found;
        for (const auto& [id, lead] :
             scout_.find(results_of(objects), {0, stamp_.pts_ns, stamp_.size}, {})) {
            if (lead.is_in_doubt)
                found.push_back(id);
        }
        return found;
    }

    void settle(const std::vector<Object>& objects) {
        for (int frame = 0; frame < 3; ++frame)
            doubts(objects);
        ASSERT_THAT(doubts(objects), IsEmpty());
    }

    Scout scout_;
};

TEST_F(Scouting, DoubtsOnlyWhatIsNewOrBackOrHasARival) {
    EXPECT_THAT(doubts({person(100), person(500, 200, 0.1F)}), ElementsAre(0));
    settle({person(100)});
    EXPECT_THAT(doubts({person(100), person(300)}), ElementsAre(1));
    settle({person(100), person(300)});
    doubts({person(300)});
    EXPECT_THAT(doubts({person(100), person(300)}), ElementsAre(0));

    for (int x = 100; x < 290; x += 5)
        doubts({person(x), person(300), person(500)});
    EXPECT_THAT(doubts({person(290), person(300), person(500)}), ElementsAre(0, 1));
}

TEST_F(Scouting, SpendsNoIds) {
    const auto next_id = [&] {
        Results results = results_of({person(100)});
        Tracker().track(results, stamp_, {});
        return results.objects.at(0).track_id.value_or(0);
    };
    const uint64_t before = next_id();
    settle({person(100)});
    EXPECT_EQ(next_id(), before + 1);
}

} // namespace
} // namespace npu::test
