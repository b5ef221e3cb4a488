#include <utime.h>

#include "base/file.h"
#include "clips/clip_cutter.h"
#include "clips/clip_folder.h"
#include "clips/event_choice.h"
#include "support/checks.h"

namespace npu::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

/// A frame of 100 bytes each second, and a key frame each fourth.
class Cutting : public testing::Test, ClipCutter::Sink {
protected:
    void use(size_t max_bytes) { cutter_.emplace(ClipCutter::Settings{3s, 2s, max_bytes}, sink_); }
    void SetUp() override { use(10'000); }

    void play_until(int second) {
        for (; next_ <= second; ++next_)
            cutter_->add({next_ * 1s, next_ % 4 == 0, 100});
    }

    std::string event_at(int second) {
        play_until(second);
        return cutter_->cover(second * 1s, concat("at ", second));
    }

    void begin(const std::string& name) override { clips_.push_back(name + ":"); }
    void write(const ClipCutter::Packet& packet) override {
        clips_.back() += concat(' ', packet.time / 1s);
    }
    void end() override { clips_.back() += '.'; }

    ClipCutter::Sink& sink_ = *this;
    std::optional<ClipCutter> cutter_;
    int next_ = 0;
    std::vector<std::string> clips_;
};

TEST_F(Cutting, BeginsAtTheLastKeyFrameThatGivesTheSecondsBefore) {
    event_at(10);
    event_at(23);
    play_until(40);
    EXPECT_THAT(clips_, ElementsAre("at 10: 4 5 6 7 8 9 10 11 12.", "at 23: 20 21 22 23 24 25."));
}

TEST_F(Cutting, JoinsEventsWhoseClipsWouldOverlap) {
    EXPECT_EQ(event_at(7), "at 7");
    EXPECT_EQ(event_at(12), "at 7");
    EXPECT_EQ(event_at(18), "at 18");
    cutter_->finish();
    EXPECT_THAT(clips_,
                ElementsAre("at 7: 4 5 6 7 8 9 10 11 12 13 14.", "at 18: 12 13 14 15 16 17 18."));
}

TEST_F(Cutting, NamesNoClipBeforeAKeyFrame) {
    next_ = 1;
    EXPECT_EQ(event_at(3), "");
    EXPECT_EQ(event_at(4), "at 4");
}

TEST_F(Cutting, BeginsLaterWhereMemoryIsShort) {
    use(500);
    event_at(10);
    play_until(20);
    EXPECT_THAT(clips_, ElementsAre("at 10: 8 9 10 11 12."));
}

TEST_F(Cutting, EndsAClipWhenTimeJumpsBack) {
    event_at(11);
    next_ = 0;
    event_at(1);
    EXPECT_THAT(clips_, ElementsAre("at 11: 8 9 10 11.", "at 1: 0 1"));
}

TEST_F(Cutting, EndlessEventsGiveSeveralClips) {
    for (int second = 0; second < 700; ++second)
        event_at(second);
    EXPECT_EQ(clips_.size(), 3);
}

class Folder : public testing::Test {
protected:
    std::string add(int number, std::chrono::seconds age) {
        const std::string path =
            temporary_.write(ClipFolder::name_for(number, ".mp4"), std::string(100, 'x'));
        const utimbuf times{0, static_cast<time_t>(time(nullptr) - age.count())};
        utime(path.c_str(), &times);
        return path;
    }

    TemporaryFolder temporary_;
    ClipFolder folder_{temporary_.path_of("."), 350, 24h};
};

TEST_F(Folder, GivesUpTheOldestOfItsOwnFiles) {
    const std::string foreign = temporary_.write("holiday.mp4", std::string(1000, 'x'));
    const std::string paths[] = {add(1, 30s), add(2, 20s), add(3, 10s)};
    EXPECT_EQ(folder_.make_room(50, ""), 50);
    EXPECT_EQ(folder_.make_room(51, ClipFolder::name_for(1, ".mp4")), 150);
    EXPECT_TRUE(file_exists(foreign) && file_exists(paths[0]) && file_exists(paths[2]));
    EXPECT_FALSE(file_exists(paths[1]));
}

TEST_F(Folder, RemovesOldFilesButNotThoseFromBeforeTheClockWasSet) {
    const std::string paths[] = {add(1, 25h), add(2, 23h), add(3, 1s * time(nullptr) - 1h)};
    folder_.make_room(0, "");
    EXPECT_FALSE(file_exists(paths[0]));
    EXPECT_TRUE(file_exists(paths[1]) && file_exists(paths[2]));
}

TEST_F(Folder, KnowsItsNames) {
    EXPECT_EQ(ClipFolder::name_for(1'798'693'022'000'042, ".jpg"), "20261231-045702-000042.jpg");
    EXPECT_TRUE(ClipFolder::is_own("20261231-045702-000042.jpg"));
    for (const char* name : {"", "../20261231-045702-000042.jpg", "20261231-045702-000042.jpg/..",
                             "20261231-045702-000042.conf"})
        EXPECT_FALSE(ClipFolder::is_own(name)) << name;
}

TEST(ChosenEvents, MatchTypeZoneAndClass) {
    const EventChoice choice("Cross, covered", "West Road", "person,2");
    using Kind = Event::Kind;
    EXPECT_TRUE(choice.wants({Kind::Cross, "west road", 1, 0, "person"}));
    EXPECT_TRUE(choice.wants({Kind::Cross, "west road", 1, 2, "car"}));
    EXPECT_TRUE(choice.wants({Kind::Covered}));
    EXPECT_FALSE(choice.wants({Kind::Enter, "west road", 1, 0, "person"}));
    EXPECT_FALSE(choice.wants({Kind::Cross, "yard", 1, 0, "person"}));
    EXPECT_FALSE(choice.wants({Kind::Cross, "west road", 1, 1, "bicycle"}));
    EXPECT_THAT(error_of([] { EventChoice("entry", "", ""); }), HasSubstr("enter, leave"));
}

} // namespace
} // namespace npu::test
