#include "match/matcher.h"
#include "support/checks.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr uint64_t kModel = 0xFEDCBA9876543210;

class Matching : public testing::Test {
protected:
    Matching() {
        Gallery gallery(kModel, "faces", 3);
        gallery.add("Ada", {2, 0, 0});
        gallery.add("李\n\"B\"", {0, 5, 0});
        bytes = gallery.to_bytes();
        matcher.emplace(folder.write("people", bytes), "match");
    }

    static Results frame_of(uint64_t model) {
        Results results;
        results.stages.push_back({"second"});
        results.stages[0].embedding_model = model;
        return results;
    }

    std::string name_of(std::vector<float> values, std::optional<uint64_t> track = {}) {
        Results results = frame_of(kModel);
        Object& face = results.objects.emplace_back().objects.emplace_back();
        face.track_id = track;
        face.embeddings = {{{9, 9, 9}, "another"}, {std::move(values), "second"}};
        matcher->name(results, 0.5F);
        return std::get<std::string>(face.attributes.at(0).value);
    }

    TemporaryFolder folder;
    std::string bytes;
    std::optional<Matcher> matcher;
};

TEST_F(Matching, GivesTheNearestNameByAngleOrUnknown) {
    EXPECT_EQ(name_of({0.1F, 0.05F, 0}), "Ada");
    EXPECT_EQ(name_of({100, 300, 0}), "李 \"B\"");
    EXPECT_EQ(name_of({1, 0, 1.7F}), "Ada");
    EXPECT_EQ(name_of({1, 0, 1.8F}), "unknown");
    EXPECT_EQ(name_of({0, 0, 0}), "unknown");
}

TEST_F(Matching, NamesAWholeFrame) {
    Results results = frame_of(kModel);
    results.embeddings = {{{4, 0, 3}, "second"}};
    matcher->name(results, 0.5F);
    EXPECT_EQ(std::get<std::string>(results.attributes.at(0).value), "Ada");
    EXPECT_NEAR(results.attributes[0].score, 0.8, 1e-3);
}

TEST_F(Matching, ATrackKeepsItsNameThroughAFewOtherReadings) {
    EXPECT_EQ(name_of({0, 0, 1}, 7), "unknown");
    EXPECT_EQ(name_of({1, 0, 0}, 7), "Ada");
    EXPECT_EQ(name_of({2, 0, 0}, 7), "Ada");
    EXPECT_EQ(name_of({3, 0, 0}, 7), "Ada");
    EXPECT_EQ(name_of({4, 0, 0}, 7), "Ada");
    // The track carries one embedding for many frames, and that is one vote.
    for (int frame = 0; frame < 30; ++frame)
        EXPECT_EQ(name_of({0, 1, 0}, 7), "Ada");
    EXPECT_EQ(name_of({0, 1, 0}, 8), "李 \"B\"");
}

TEST_F(Matching, AStrangerSoonLosesATracksNameButAFaceThatIsTurnedAwayKeepsIt) {
    for (int reading = 1; reading <= 100; ++reading) {
        for (const uint64_t track : {1, 2})
            name_of({1.F * reading, 0, 0}, track);
    }
    std::string stranger;
    for (int reading = 1; reading <= 3; ++reading) {
        stranger = name_of({0.1F * reading, 0, 1.F * reading}, 1);
        EXPECT_EQ(name_of({0.45F * reading, 0, 1.F * reading}, 2), "Ada");
    }
    EXPECT_EQ(stranger, "unknown");
}

TEST_F(Matching, RefusesAnotherModelsEmbeddings) {
    Results results = frame_of(kModel + 1);
    EXPECT_THAT(error_of([&] { matcher->name(results, 0.5F); }),
                AllOf(HasSubstr("made with the model faces"), HasSubstr("second")));
}

TEST_F(Matching, RefusesAGalleryThatIsCutAnywhere) {
    for (size_t size = 0; size < bytes.size(); ++size)
        EXPECT_THAT(error_of([&] { Gallery::read(folder.write("cut", bytes.substr(0, size))); }),
                    HasSubstr("is no gallery, or is damaged"));
}

} // namespace
} // namespace npu::test
