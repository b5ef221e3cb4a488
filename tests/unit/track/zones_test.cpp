#include <cmath>
#include <random>

#include "stream.h"
#include "support/scratch_file.h"
#include "track/zone_counter.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

ZoneFile zones_in(std::string_view text) {
    return ZoneFile::read(ScratchFile(text).path());
}

constexpr const char* kYard = "[yard]\narea=100,100; 300,100; 300,300; 100,300\n";
constexpr const char* kGate = "[gate]\nline=200,300; 200,100\n";

class Counting : public Stream {
protected:
    void use(std::string_view text) { counter_ = ZoneCounter(zones_in(text), 1s); }

    /// Gives the events, as text.
    std::vector<std::string> see(std::vector<Object> objects) {
        last_ = results_of(std::move(objects));
        last_.stages[0].inferred = is_inferred_;
        last_.stages[0].tracked = true;
        last_.stages[0].object_labels = labels_;
        wait(stamp_.period);
        counter_.count(last_, stamp_);

        std::vector<std::string> events;
        for (const Event& event : last_.events) {
            const char* way = event.inwards ? "in " : "out ";
            events.push_back(event.kind == Event::Kind::Enter ? concat("enter ", event.zone)
                             : event.kind == Event::Kind::Cross
                                 ? concat(way, event.zone)
                                 : concat(event.kind == Event::Kind::Leave ? "leave " : "loiter ",
                                          event.zone, " after ", event.dwell / 1ms));
        }
        return events;
    }

    /// Track 7 goes through these points, one a frame.
    std::vector<std::string> go(const std::vector<Point>& path) {
        std::vector<std::string> events;
        for (const auto& [x, y] : path) {
            Object object = person(x, y);
            object.track_id = 7;
            object.predicted = is_predicted_;
            for (const std::string& event : see({object}))
                events.push_back(event);
        }
        return events;
    }

    ZoneCounter counter_{zones_in(kYard), 1s};
    Results last_;
    bool is_inferred_ = true;
    bool is_predicted_ = false;
    std::shared_ptr<const std::vector<std::string>> labels_ =
        std::make_shared<std::vector<std::string>>(std::vector<std::string>{"person", "hot dog"});
};

TEST_F(Counting, TellsOfAVisitToAnArea) {
    EXPECT_THAT(go({{50, 200}, {150, 200}}), ElementsAre("enter yard"));
    EXPECT_EQ(last_.events.at(0).track_id, 7);
    EXPECT_EQ(last_.events.at(0).label, "person");
    EXPECT_THAT(go({{200, 200}, {250, 200}}), IsEmpty());
    EXPECT_EQ(last_.objects.at(0).stays.at(0).dwell, 80ms);
    EXPECT_EQ(last_.zones.at(0).inside, 1);

    EXPECT_THAT(go({{350, 200}}), ElementsAre("leave yard after 120"));
    EXPECT_THAT(last_.objects.at(0).stays, IsEmpty());
    const Zone& yard = last_.zones.at(0);
    EXPECT_EQ(concat(yard.inside, yard.in, yard.out), "011");
}

TEST_F(Counting, KnowsTheNotchOfAConcaveArea) {
    use("[u]\narea=100,100; 150,100; 150,250; 250,250; 250,100; 300,100; 300,300; 100,300");
    EXPECT_THAT(go({{200, 100}, {200, 200}}), IsEmpty());
    EXPECT_THAT(go({{200, 280}}), ElementsAre("enter u"));
}

TEST_F(Counting, TellsTheDirectionOfACrossing) {
    use(kGate);
    EXPECT_THAT(go({{50, 200}, {400, 200}, {190, 150}, {200, 150}, {210, 150}}),
                ElementsAre("in gate", "out gate", "in gate"));
    EXPECT_EQ(concat(last_.zones.at(0).in, last_.zones.at(0).out), "21");
}

TEST_F(Counting, GoingAroundALineIsNoCrossing) {
    use(kGate);
    EXPECT_THAT(go({{150, 200}, {150, 350}, {202, 350}, {202, 200}, {250, 200}}), IsEmpty());
}

TEST_F(Counting, TremblingOnABorderGivesNoEvents) {
    use(concat(kYard, "[edge]\nline=100,0; 100,400"));
    EXPECT_THAT(go({{97, 200}, {103, 200}, {97, 200}, {103, 200}, {97, 200}}),
                ElementsAre("enter yard"));
}

TEST_F(Counting, OnlyNewResultsMoveAnObject) {
    use(concat(kYard, kGate));
    go({{150, 200}});
    is_predicted_ = true;
    is_inferred_ = false;
    EXPECT_THAT(go(std::vector<Point>(50, {350, 200})), IsEmpty());
    EXPECT_EQ(last_.objects.at(0).stays.at(0).dwell, 2s);

    is_inferred_ = true; // As with results that come late.
    EXPECT_THAT(go({{180, 200}}), IsEmpty());
    EXPECT_THAT(go({{250, 200}}), ElementsAre("in gate"));
}

TEST_F(Counting, VanishedObjectLeavesAfterAWhile) {
    go({{200, 200}, {200, 200}});
    wait(900ms);
    EXPECT_THAT(see({}), IsEmpty());
    wait(100ms);
    EXPECT_THAT(see({}), ElementsAre("leave yard after 40"));
    EXPECT_EQ(last_.zones.at(0).inside, 0);
}

TEST_F(Counting, ObjectStaysUntilItsModelMissesIt) {
    go({{200, 200}});
    wait(60s);
    go({{200, 200}});
    is_inferred_ = false;
    wait(60s);
    EXPECT_THAT(see({}), IsEmpty());
    is_inferred_ = true;
    EXPECT_THAT(see({}), ElementsAre("leave yard after 60040"));
}

TEST_F(Counting, SeekEmptiesAreasAndCrossesNoLine) {
    use(concat(kYard, kGate));
    go({{150, 200}});
    counter_.cut();
    EXPECT_THAT(go({{250, 200}}), ElementsAre("leave yard after 0", "enter yard"));
}

TEST_F(Counting, AreaMayEndOnTheLastRow) {
    use("[floor]\narea=0,400; 639,400; 639,479; 0,479");
    EXPECT_THAT(go({{200, 480}}), ElementsAre("enter floor"));
}

TEST_F(Counting, ChoosesByAnchorAndClass) {
    const std::string area = "]\narea=0,100; 640,100; 640,180; 0,180\nanchor=center\n";
    use("[feet]\narea=0,100; 640,100; 640,180; 0,180\n[label" + area + "classes=Hot-Dog, Person\n" +
        "[number" + area + "classes=0\n[other" + area + "classes=hot dog,1");
    EXPECT_THAT(go({{200, 200}}), ElementsAre("enter label", "enter number"));
}

TEST_F(Counting, PointsFollowTheFrameIfTheFileGivesASize) {
    use("[npuzones]\nsize=1x1\n[gate]\nline=0.5,1; 0.5,0");
    go({{300, 200}});
    EXPECT_EQ(last_.zones.at(0).points.at(0).x, 320);
    stamp_.size = {320, 240};
    EXPECT_THAT(go({{150, 100}}), IsEmpty());
    EXPECT_THAT(go({{170, 100}}), ElementsAre("in gate"));
}

TEST_F(Counting, VisitCountsOnlyFromItsLeastStay) {
    use(concat(kYard, "min-stay=100ms"));
    EXPECT_THAT(go({{150, 200}, {200, 200}, {250, 200}}), IsEmpty());
    EXPECT_THAT(last_.objects.at(0).stays, IsEmpty());
    EXPECT_THAT(counter_.leaves_owed(), IsEmpty());
    EXPECT_THAT(go({{350, 200}, {250, 200}, {250, 200}, {250, 200}}), IsEmpty());
    EXPECT_THAT(go({{250, 200}, {350, 200}}), ElementsAre("enter yard", "leave yard after 160"));

    go({{250, 200}});
    wait(2s);
    EXPECT_THAT(see({}), IsEmpty());
    const Zone& yard = last_.zones.at(0);
    EXPECT_EQ(concat(yard.inside, yard.in, yard.out), "011");
}

TEST_F(Counting, TellsOfLoiteringOnceForEachStay) {
    use(concat(kYard, "loiter=1s"));
    std::vector<Point> visit(100, {200, 200});
    visit.push_back({350, 200});
    for (int round = 0; round < 2; ++round)
        EXPECT_THAT(go(visit),
                    ElementsAre("enter yard", "loiter yard after 1000", "leave yard after 4000"));
}

constexpr const char* kPoster = "[poster]\nignore=180,150; 220,150; 220,250; 180,250\n";

TEST_F(Counting, IgnoredObjectIsRemovedAndCountsNowhere) {
    use(concat(kYard, kGate, kPoster));
    EXPECT_THAT(go({{185, 200}, {215, 200}}), IsEmpty());
    EXPECT_THAT(last_.objects, IsEmpty());
    use(concat(kYard, kPoster, "classes=hot dog"));
    EXPECT_THAT(go({{185, 200}}), ElementsAre("enter yard"));
    EXPECT_EQ(last_.objects.size(), 1);
}

TEST_F(Counting, StayGoesOnThroughAnIgnoredRegion) {
    use(concat(kYard, kPoster));
    go({{150, 200}});
    EXPECT_THAT(go(std::vector<Point>(50, {200, 200})), IsEmpty());
    EXPECT_THAT(go({{250, 200}, {350, 200}}), ElementsAre("leave yard after 2080"));
}

TEST_F(Counting, IgnoringNeedsNoTracks) {
    use(kPoster);
    Results untracked = results_of({person(200), person(400)});
    counter_.count(untracked, stamp_);
    ASSERT_EQ(untracked.objects.size(), 1);
    EXPECT_EQ(untracked.objects[0].box.x1, 380);
}

TEST_F(Counting, CrossingBeforeTheIdCounts) {
    use(kGate);
    Object object = person(250);
    object.track_id = 7;
    object.came_from = person(150).box;
    EXPECT_THAT(see({object}), ElementsAre("in gate"));

    object.box = person(150).box; // As when the id moves to another object.
    object.came_from = object.box;
    EXPECT_THAT(see({object}), IsEmpty());
}

TEST_F(Counting, CrossingWhileHiddenCounts) {
    use(kGate);
    go({{150, 200}});
    wait(8s);
    see({});
    EXPECT_THAT(go({{250, 200}}), ElementsAre("in gate"));
    wait(61s);
    see({});
    EXPECT_THAT(go({{150, 200}}), IsEmpty());
}

TEST_F(Counting, RefusesWhatCouldNeverCount) {
    Results untracked = results_of({});
    EXPECT_THAT(error_of([&] { counter_.count(untracked, stamp_); }), HasSubstr("Put nputrack"));
    use(concat(kYard, "classes=persn"));
    EXPECT_THAT(error_of([&] { see({}); }),
                AllOf(HasSubstr("classes in [yard] of /"), HasSubstr("persn")));
    for (const char* number : {"2", "-1"}) {
        use(concat(kYard, "classes=0,", number));
        EXPECT_THAT(error_of([&] { see({}); }), HasSubstr(concat('"', number, "\", which no")));
    }
    use("[far]\nline=1000,0; 1000,900");
    EXPECT_THAT(error_of([&] { see({}); }), HasSubstr("outside the 640x480 frame"));
}

TEST(ZoneFile, ReadsWhatPeopleType) {
    for (const char* text : {
             "\xEF\xBB\xBF# The way in\r\n\r\n[Tür & <b>]\r\nline=10,20; 30.5,40\r\n",
             "  [ Tür & <b> ]  \n\tLINE = \"10, 20 ; 30.5, 40;\"",
             "; The way in\n[Tür & <b>]\nline=(10, 20), (30.5, 40)",
             "[Tür & <b>]\nline=[[10,20],[30.5,40]]",
             "[NpuZones]\nversion=1.0\n\u00A0[Tür & <b>]\nline =\u00A0“10,\u00A020; 30.5,40”",
             "[Tür & <b>]\nline=\"10,20; \\\n  30.5,40\"",
         }) {
        const Zone zone = zones_in(text).rules.at(0).zone;
        EXPECT_EQ(concat(zone.name, zone.points.at(0).x, zone.points.at(1).x), "Tür & <b>1030.5");
    }
}

TEST(ZoneFile, TakesClassesInQuotationMarks) {
    for (const char* classes : {R"("a", "b c")", R"("a, b c")", "‘a’; ‘b c’"})
        EXPECT_THAT(zones_in(concat(kYard, "classes=", classes)).rules.at(0).classes,
                    ElementsAre("a", "b c"));
}

TEST(ZoneFile, TimesHaveUnits) {
    for (const char* time : {"90s", "90 Seconds", "1.5min", "90000 ms", "\"0.025h\""})
        EXPECT_EQ(zones_in(concat(kYard, "Min_Stay = ", time)).rules.at(0).min_stay, 90s) << time;
    EXPECT_FALSE(zones_in(concat(kYard, "loiter=0")).rules.at(0).loiter);
}

TEST(ZoneFile, ErrorsNameTheFileAndTheKey) {
    std::string many_points = "[a]\narea=";
    std::string many_zones;
    for (int index = 0; index < 300; ++index) {
        many_points += concat(index, ',', index * index, ';');
        many_zones += concat('[', index, "]\nline=0,0;9,9\n");
    }
    const std::pair<std::string, const char*> cases[] = {
        {"", "has no zones"},
        {"line=1,2;3,4", "Line 1 of"},
        {"[a]\nline 1,2;3,4", "Line 2 of"},
        {"[a]\nline=1,2;\n  3,4", "a space and a backslash"},
        {"[a]\nline=1,2;3,4\n[a]\nline=5,6;7,8", "repeats [a]"},
        {"[a]\nline=1,2;3,4\n[a ]\nline=5,6;7,8", "repeats [a]"},
        {"[a]\nline=1,2;3,4\nLine=5,6;7,8", "Line 3 of"},
        {"[ ]\nline=1,2;3,4", "Line 1 of"},
        {"[a]\npolygon=1,2;3,4", "has the key polygon. It takes area, line"},
        {"[a]\nclasses=car", "needs either area or line"},
        {"[a]\nline=1,2", "line in [a] of"},
        {"[a]\nline=1,2;3,x", "line in [a] of"},
        {"[a] # The door\nline=1,2;3,4", "seems to end in a comment"},
        {"[a]\nline=1,2;3,4\nclasses=2 # Cars", "seems to end in a comment"},
        {"[a]\nline=1,2;3,nan", "not a number"},
        {"[a]\nline=1,5,2,5;3,5,4,5", "full stop for decimals"},
        {"[a]\narea=1,1;2,2;3,3", "encloses nothing"},
        {"[a]\nignore=1,1;2,2", "encloses nothing"},
        {concat(kYard, "ignore=true"), "as in ignore=x,y"},
        {concat(kYard, "min-stay=5"), "with its unit"},
        {concat(kYard, "min-stay=1,5s"), "with its unit"},
        {concat(kYard, "loiter=-5s"), "with its unit"},
        {concat(kYard, "loiter=99999999999999999999h"), "up to a year"},
        {concat(kYard, "min-stay=5s\nloiter=2s"), "shorter than min-stay"},
        {concat(kGate, "loiter=5s"), "only for an area"},
        {"[a]\nline=1,2;3,4\nanchor=top", "anchor in [a] of"},
        {"[a]\nline=0.1,0.2;0.3,0.4", "size=1x1"},
        {"[npuzones]\nsize=640", "size in [npuzones] of"},
        {"[npuzones]\nversion=2", "reads version 1"},
        {many_points, "up to 256 points"},
        {many_zones, "more than 256 sections"},
    };
    for (const auto& [text, expected] : cases) {
        const ScratchFile file(text);
        EXPECT_THAT(error_of([&] { ZoneFile::read(file.path()); }),
                    AllOf(HasSubstr(file.path()), HasSubstr(expected)));
    }
}

} // namespace
} // namespace npu::test
