#include "appliance/serve/zone_edit.h"
#include "support/checks.h"

namespace npu::appliance {
namespace {

using test::error_of;
using testing::HasSubstr;

constexpr const char* kFile = R"(# The shop.
[yard]
; Without the shed.
Area=100,100; 300,100; \
  # The far side.
  300,300; 100,300
classes = person

[gate]
line=200,300;200,100
anchor = center

# The end.
)";

class Editing : public testing::Test {
protected:
    Editing() {
        for (const ZoneRule& rule : file_.rules)
            zones_.push_back({rule.zone, rule.zone.name});
    }

    std::string edited() const { return with_zones(kFile, file_, zones_, {640, 480}); }

    const ZoneFile file_ = ZoneFile::from_text(kFile, "zones.ini");
    std::vector<DrawnZone> zones_;
};

TEST_F(Editing, LeavesWhatHasNotChanged) {
    EXPECT_EQ(edited(), kFile);
}

TEST_F(Editing, KeepsCommentsAndOtherKeys) {
    zones_[0].zone.name = "Hof] #1 <b>";
    zones_[0].zone.points = {{1, 2}, {30.5F, 2}, {3, 40}};
    zones_[1] = {{"poster", Zone::Kind::Ignored, {{0, 0}, {9, 0}, {9, 9}}}, ""};
    EXPECT_EQ(edited(), R"(# The shop.
[Hof] #1 <b>]
; Without the shed.
area = 1,2; 30.5,2; 3,40
  # The far side.
classes = person

# The end.

[poster]
ignore = 0,0; 9,0; 9,9
)");
    EXPECT_EQ(ZoneFile::from_text(edited(), "").rules[0].zone.name, "Hof] #1 <b>");
}

TEST_F(Editing, LeavesAFileThatReadsWhenAllAreDeleted) {
    zones_.clear();
    EXPECT_EQ(ZoneFile::from_text(edited(), "").size, Size({640, 480}));
}

TEST_F(Editing, RefusesANameThatWouldNotReadBack) {
    for (const char* name : {"", " a", "a]\nloiter=1s\n[b", "NPUZones"}) {
        zones_[0].zone.name = name;
        EXPECT_THAT(error_of([&] { edited(); }), HasSubstr("cannot be named")) << name;
    }
    zones_[0].zone.name = "gate";
    EXPECT_THAT(error_of([&] { edited(); }), HasSubstr("Two zones"));
}

} // namespace
} // namespace npu::appliance
