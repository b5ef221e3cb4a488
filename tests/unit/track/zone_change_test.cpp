#include "stream.h"
#include "support/checks.h"
#include "track/tally.h"

namespace npu::test {
namespace {

using testing::HasSubstr;

constexpr const char* kYard = "[yard]\narea=100,100; 300,100; 300,300; 100,300\n";
constexpr const char* kGate = "[gate]\nline=200,300; 200,100\n";

class Changing : public Stream {
protected:
    Changing() {
        tally_.begin_stream(zones_in(concat(kYard, kGate)), 1s);
        go(150);
        go(250);
    }

    static ZoneFile zones_in(const std::string& text) { return ZoneFile::from_text(text, "z.ini"); }

    /// Returns the counts.
    std::string go(float x) {
        Results results = results_of({person(x)});
        results.objects[0].track_id = 7;
        results.stages[0].tracked = true;
        wait(stamp_.period);
        tally_.count(results, stamp_);
        std::string text;
        for (const Zone& zone : results.zones)
            text += concat(zone.name, ' ', zone.inside, zone.in, zone.out, ';');
        return text;
    }

    Tally tally_;
};

TEST_F(Changing, OtherZonesKeepTheirCountsAndThoseInside) {
    tally_.change_zones(zones_in(concat("[new]\nline=280,300; 280,100\n", kGate, kYard)));
    EXPECT_EQ(go(250), "new 000;gate 010;yard 110;");
    EXPECT_EQ(go(350), "new 010;gate 010;yard 011;");
    EXPECT_EQ(tally_.log()->end(), 4);
}

TEST_F(Changing, LineThatIsMovedOverAnObjectIsNotCrossed) {
    go(150);
    go(250);
    tally_.change_zones(zones_in("[gate]\nline=290,300; 290,100\n"));
    EXPECT_EQ(go(250), "gate 021;");
}

TEST_F(Changing, ThoseInAnAreaThatGoesLeaveItAndItsCountsWait) {
    tally_.change_zones(zones_in(kGate));
    EXPECT_EQ(tally_.log()->between(2, 9).at(0).kind, Event::Kind::Leave);
    go(350);
    tally_.change_zones(zones_in(kYard));
    EXPECT_EQ(go(350), "yard 011;");
}

TEST_F(Changing, ZonesThatDoNotFitChangeNothing) {
    EXPECT_THAT(error_of([&] { tally_.change_zones(zones_in("[far]\nline=900,0; 900,9\n")); }),
                HasSubstr("lies outside"));
    EXPECT_EQ(go(250), "yard 110;gate 010;");
}

} // namespace
} // namespace npu::test
