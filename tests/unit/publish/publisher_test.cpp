#include <gmock/gmock.h>

#include "publish/publisher.h"
#include "support/file_size_limit.h"
#include "support/scratch_file.h"

namespace npu::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class Events : public testing::Test {
protected:
    Results frame_with(size_t events) {
        Results results;
        results.events.resize(events);
        log_->record(results, {8, 6});
        return results;
    }

    Publisher::Parts to_file() const {
        Publisher::Parts parts;
        parts.file =
            std::make_shared<ResultsFile>(file_.path(), true, ResultsFile::OnFullDisk::Warn);
        return parts;
    }

    std::shared_ptr<EventLog> log_ = std::make_shared<EventLog>();
    EventFeed feed_;
    ScratchFile file_;
};

TEST_F(Events, AFrameThatWaitedInAQueueStillBringsItsOwn) {
    const Results first = frame_with(EventLog::kCapacity + 1);
    const Results second = frame_with(EventLog::kCapacity);
    EXPECT_THAT(feed_.take_up_to(first), SizeIs(EventLog::kCapacity + 1));
    EXPECT_THAT(feed_.take_up_to(second), SizeIs(EventLog::kCapacity));
    EXPECT_THAT(feed_.take_up_to(first), IsEmpty());
    EXPECT_EQ(feed_.take_lost(), 0);
}

TEST_F(Events, ThoseOfDroppedFramesBeyondTheLimitAreTold) {
    frame_with(EventLog::kCapacity + 3);
    const Results next = frame_with(0);
    Publisher publisher({});
    publisher.publish({0, 0, {8, 6}, &next}, false, {});
    EXPECT_THAT(publisher.look_after(), ElementsAre(HasSubstr("3 events are lost")));
}

TEST_F(Events, ThoseOfTwoElementsComeInTheirOrder) {
    const auto other_log = std::make_shared<EventLog>();
    std::vector<uint64_t> ids;
    Results last;
    for (int frame = 0; frame < 3; ++frame) {
        last = frame_with(1);
        last.events.emplace_back();
        other_log->record(last, {8, 6});
        ids.insert(ids.end(), {last.events[0].id, last.events[1].id});
    }
    std::vector<uint64_t> taken;
    for (const Event& event : feed_.take_up_to(last))
        taken.push_back(event.id);
    EXPECT_EQ(taken, ids);
}

TEST_F(Events, ANewRunPublishesOnlyThoseThatTheFileLacks) {
    const Results written = frame_with(2);
    const Results unwritten = frame_with(1);
    Publisher(to_file()).publish({0, 0, {8, 6}, &written}, false, {});

    Publisher next(to_file());
    next.follow(log_, 0);
    const std::vector<std::string> lines = next.publish_rest(false, {});
    ASSERT_THAT(lines, SizeIs(1));
    EXPECT_TRUE(has_event(lines[0], unwritten.events[0].id));
    EXPECT_FALSE(has_event(lines[0], written.events[1].id));
}

TEST_F(Events, TheyCountAsWrittenOnlyWhenTheDiskHasTakenThem) {
    Publisher publisher(to_file());
    const Results results = frame_with(2);
    {
        const FileSizeLimit limit(10);
        publisher.publish({0, 0, {8, 6}, &results}, false, {});
        const auto warnings = publisher.look_after();
        ASSERT_THAT(warnings, ElementsAre(HasSubstr("New lines wait")));
    }
    EXPECT_EQ(publisher.written_of(*log_), 0);
    EXPECT_THAT(file_.content(), IsEmpty());
    EXPECT_THAT(publisher.look_after(), ElementsAre(HasSubstr("0 lines were dropped")));
    EXPECT_EQ(publisher.written_of(*log_), 2);
    EXPECT_THAT(file_.content(), Not(IsEmpty()));
}

} // namespace
} // namespace npu::test
