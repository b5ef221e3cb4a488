#include <gmock/gmock.h>

#include "appliance/common/log.h"
#include "appliance/counts.h"
#include "appliance/recording/ring.h"
#include "base/file.h"
#include "support/checks.h"

namespace npu::test {
namespace {

using appliance::Ring;
using appliance::StateFile;

TEST(Log, MasksEveryValueOfAnAddressAndNothingElse) {
    for (const auto& [text, expected] : {
             std::pair{"at rtsp://u:p@h/s?a=1&loginpas=2 now",
                       "at rtsp://***@h/s?a=***&loginpas=*** now"},
             {"http://h/s;sig=1;b=2", "http://h/s;sig=***"},
             {"http://h/s?bare&a=1&other", "http://h/s?***&a=***&***"},
             {"URI 'rtsp:/u:p@h/s' or rtsp//u:p@h", "URI '***@h/s' or ***@h"},
             {"GET /s?auth=1 HTTP/1.1", "GET /s?auth=*** HTTP/1.1"},
             {"rtsp://h:554/s, width=640 & more", "rtsp://h:554/s, width=640 & more"},
         })
        EXPECT_EQ(appliance::redacted(text), expected);
}

TEST(StateFile, ATornWriteLeavesTheTextBefore) {
    const TemporaryFolder folder;
    const std::string path = folder.path_of("state");
    for (const char* text : {"first", "second, which is longer", "third"}) {
        StateFile(path).write(text);
        EXPECT_EQ(StateFile(path).take_earlier_text(), text);
    }
    std::string torn = read_text_file(path + ".b", "copy");
    folder.write("state.b", torn.replace(torn.find("third"), 2, "fi"));
    EXPECT_EQ(StateFile(path).take_earlier_text(), "second, which is longer");
}

TEST(StateFile, WhatCannotBeReadIsSetAside) {
    const TemporaryFolder folder;
    folder.write("state.a", "gst-npu-state 2\n");
    StateFile(folder.path_of("state")).write("new");
    EXPECT_EQ(read_text_file(folder.path_of("state.a.unread"), "copy"), "gst-npu-state 2\n");
}

TEST(Counts, StayWithTheirZonesWhenElementsAndZonesComeAndGo) {
    const TemporaryFolder folder;
    const auto zones = [&](const std::string& name) {
        return std::make_shared<const ZoneFile>(
            ZoneFile::read(folder.write("zones", "[" + name + "]\narea=0,0; 99,0; 99,99; 0,99")));
    };
    // Each call is a run of the service, in which one object enters each area.
    const auto entries = [&](const std::vector<std::shared_ptr<const ZoneFile>>& files) {
        appliance::Counts counts(folder.path_of("counts"));
        std::vector<uint64_t> totals;
        for (const auto& tally : counts.tallies_for(files)) {
            Results results;
            results.objects = {{{0, "person", 1}, {10, 10, 20, 20}}};
            results.objects[0].track_id = 1;
            tally->begin_stream(*files[totals.size()], std::chrono::seconds(1));
            tally->count(results, {{100, 100}});
            EXPECT_EQ(results.zones[0].out, results.zones[0].in - 1);
            totals.push_back(results.zones[0].in);
        }
        return totals;
    };
    using testing::ElementsAre;
    EXPECT_THAT(entries({zones("hall")}), ElementsAre(1));
    EXPECT_THAT(entries({zones("yard"), zones("hall")}), ElementsAre(1, 2));
    EXPECT_THAT(entries({zones("hlal")}), ElementsAre(1));
    EXPECT_THAT(entries({zones("hall"), zones("yard")}), ElementsAre(3, 2));
}

TEST(Ring, RemembersShortClipsAndTheirOrderWhateverTheClockSays) {
    const TemporaryFolder folder;
    const auto series = *appliance::Series::in(folder.path_of("clip%d"));
    folder.write("clip0", "whole");
    folder.write("clip1", "whole");
    folder.write("clip7", "not the ring's");
    const auto record_a_quarter = [&] {
        Ring ring(series, Ring::Numbers::Reused);
        ring.open(2);
        const int number = ring.free_number();
        std::filesystem::last_write_time(folder.write(concat("clip", number), "short"), {});
        ring.note(number, 0.25);
        ring.trim_to(2);
        std::vector<int> numbers = series.numbers_in_use();
        std::sort(numbers.begin(), numbers.end());
        return numbers;
    };
    for (int count = 0; count < 2; ++count)
        record_a_quarter();
    using testing::ElementsAre;
    EXPECT_THAT(record_a_quarter(), ElementsAre(0, 1, 2, 3, 4, 7));
    EXPECT_THAT(record_a_quarter(), ElementsAre(1, 2, 3, 4, 5, 7));
    for (int count = 0; count < 4; ++count)
        record_a_quarter();
    EXPECT_THAT(record_a_quarter(), ElementsAre(0, 1, 3, 4, 5, 6, 7, 8, 9));
}

} // namespace
} // namespace npu::test
