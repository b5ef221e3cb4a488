#include <atomic>
#include <cmath>
#include <future>

#include <fcntl.h>
#include <gmock/gmock.h>

#include "publish/broker.h"
#include "publish/json_line.h"
#include "publish/line_file.h"
#include "publish/outbox.h"
#include "support/checks.h"
#include "support/file_size_limit.h"
#include "support/scratch_file.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

std::string json_of(const Results& results) {
    return to_json({0, 0, {768, 576}, &results});
}

TEST(JsonLine, RoundsScoresAndBoxes) {
    Results results;
    results.objects = {{{16, "dog", 0.85504F}, {132.84F, 206.56F, 325.7F, 543.1F}}};
    EXPECT_EQ(json_of(results),
              R"({"version":1,"frame":0,"pts_ns":0,"width":768,"height":576,"objects":[)"
              R"({"class_id":16,"label":"dog","score":0.855,"box":[132.8,206.6,325.7,543.1]}]})");
}

TEST(JsonLine, FrameWithoutTimeOrResults) {
    EXPECT_EQ(to_json({7, std::nullopt, {2, 1}, nullptr}),
              R"({"version":1,"frame":7,"pts_ns":null,"width":2,"height":1,"objects":[],)"
              R"("inferred":false})");
}

TEST(JsonLine, KeepsEveryDigitOfATime) {
    EXPECT_THAT(to_json({0, 1'700'000'000'123'456'789, {}, nullptr}),
                HasSubstr(R"("pts_ns":1700000000123456789,)"));
}

TEST(JsonLine, ClassesAndEmbeddingStayValidJsonOnOneLine) {
    Results results;
    results.classes = {{3, "a\n\"b\"\\", 0.5F}};
    results.embeddings = {{{0.1F, -2, NAN}}};
    EXPECT_THAT(json_of(results),
                EndsWith(R"("objects":[],"classes":[{"class_id":3,"label":"a\n\"b\"\\",)"
                         R"("score":0.5}],"embedding":[0.1,-2.0,null]})"));
}

Object dog() {
    return {{16, "dog", 0.5F, "yolo"}, {1, 2, 3, 4}};
}

Segmentation diagonal() {
    return {std::make_shared<ClassMap>(ClassMap{{2, 2}, {1, 0, 0, 1}, nullptr, 0}), {0, 0, 4, 4}};
}

TEST(JsonLine, OneStageWithNothingToTellIsNotNamed) {
    Results results;
    results.objects = {dog()};
    results.stages = {{"yolo"}};
    EXPECT_THAT(json_of(results), EndsWith(R"("score":0.5,"box":[1.0,2.0,3.0,4.0]}]})"));
}

TEST(JsonLine, ShapesAndTrackOfAnObject) {
    Results results;
    Object& object = results.objects.emplace_back(dog());
    object.track_id = 7;
    object.predicted = true;
    object.corners = Quad{{{1, 2}, {3, 2}, {3, 4}, {1.04F, 4}}};
    object.keypoints = {{{1.26F, 2}, 0.9F}};
    object.mask = diagonal();
    object.stays = {{"lawn", std::chrono::seconds(2)}};
    EXPECT_THAT(json_of(results),
                EndsWith(R"(4.0],"track_id":7,"predicted":true,)"
                         R"("corners":[[1.0,2.0],[3.0,2.0],[3.0,4.0],[1.0,4.0]],)"
                         R"("keypoints":[[1.3,2.0,0.9]],)"
                         R"("stays":[{"zone":"lawn","dwell_ns":2000000000}]}]})"));
    EXPECT_THAT(to_json({0, 0, {8, 8}, &results, true}),
                HasSubstr(R"("mask":{"width":2,"height":2,"box":[0.0,0.0,4.0,4.0],)"
                          R"("runs":[1,1,0,2,1,1]})"));
}

TEST(JsonLine, SeveralStagesSignTheirResults) {
    Results results;
    results.stages = {{"yolo"}, {"b\xFF", false}};
    results.embeddings = {{{3}, "b"}};
    Object& object = results.objects.emplace_back(dog());
    object.objects = {{{0, "nose", 1, "b"}, {1, 2, 2, 3}}};
    object.classes = {{2, "pug", 1, "b"}};
    object.embeddings = {{{1, 2}, "b"}};
    EXPECT_THAT(
        json_of(results),
        EndsWith(
            R"("score":0.5,"stage":"yolo","box":[1.0,2.0,3.0,4.0],"objects":[)"
            R"({"class_id":0,"label":"nose","score":1.0,"stage":"b","box":[1.0,2.0,2.0,3.0]}],)"
            R"("classes":[{"class_id":2,"label":"pug","score":1.0,"stage":"b"}],)"
            R"("embeddings":[{"stage":"b","values":[1.0,2.0]}]}],)"
            R"("embedding":[3.0],"embeddings":[{"stage":"b","values":[3.0]}],)"
            R"("stages":[{"name":"yolo"},{"name":"b�","inferred":false}]})"));
}

TEST(JsonLine, SkippedLateAndDropped) {
    Results results;
    StageReport& stage = results.stages.emplace_back(StageReport{"yolo", false});
    EXPECT_THAT(json_of(results), EndsWith(R"("objects":[],"inferred":false})"));
    stage.inferred = true;
    stage.dropped = 3;
    EXPECT_THAT(json_of(results), EndsWith(R"([],"stages":[{"name":"yolo","dropped":3}]})"));
    stage.dropped = 0;
    stage.late_from = SourceFrame{4, 160, {8, 6}};
    EXPECT_THAT(json_of(results), EndsWith(R"([],"stages":[{"name":"yolo","source":)"
                                           R"({"frame":4,"pts_ns":160,"width":8,"height":6}}]})"));
}

TEST(JsonLine, HistogramsZonesAndEvents) {
    Results results;
    results.histograms = {{"y", {5, 0}}};
    results.zones = {{"lawn", Zone::Kind::Area, {{0, 0}, {2, 0}, {0, 2}}, 1, 3, 2},
                     {"gate", Zone::Kind::Line, {{0, 0}, {2, 0}}, 0, 1, 0}};
    results.events = {{Event::Kind::Leave, "lawn", 7, 16, "dog", false, std::chrono::seconds(1)},
                      {Event::Kind::Cross, "gate", 7, 16, "dog", true},
                      {Event::Kind::Frozen}};
    const std::string ending =
        R"("zones":[{"name":"lawn","type":"area","points":[[0.0,0.0],[2.0,0.0],[0.0,2.0]],)"
        R"("inside":1,"in":3,"out":2},)"
        R"({"name":"gate","type":"line","points":[[0.0,0.0],[2.0,0.0]],"in":1,"out":0}],)"
        R"("events":[{"type":"leave","zone":"lawn","track_id":7,"class_id":16,"label":"dog",)"
        R"("dwell_ns":1000000000},{"type":"cross","zone":"gate","track_id":7,"class_id":16,)"
        R"("label":"dog","direction":"in"},{"type":"frozen"}]})";
    EXPECT_THAT(json_of(results),
                EndsWith(R"("objects":[],"histograms":[{"channel":"y","bins":[5,0]}],)" + ending));
    EXPECT_THAT(to_json({0, 0, {8, 6}, &results, false, true, 1234}),
                EndsWith(R"("height":6,"unix_ms":1234,)" + ending));
}

TEST(LineFile, KeepsOldLinesUntilTheFirstNewOne) {
    const ScratchFile scratch("a longer old line\n");
    LineFile file(scratch.path(), false);
    EXPECT_EQ(scratch.content(), "a longer old line\n");
    file.write_line("one");
    file.write_line("two");
    EXPECT_EQ(scratch.content(), "one\ntwo\n");
}

TEST(LineFile, AppendsAfterTheLastWholeLineAndKeepsOthersText) {
    for (const auto& [before, after] :
         {std::pair{"", "one\ntwo\n"},
          {"old\n", "old\none\ntwo\n"},
          {"old\nol", "old\nol\none\ntwo\n"},
          {"old\n{\"version\":1,\"frame\":7,\"pt", "old\none\ntwo\n"},
          {R"({"version":1,"frame":7})", "{\"version\":1,\"frame\":7}\none\ntwo\n"}}) {
        const ScratchFile scratch(before);
        LineFile file(scratch.path(), true);
        file.write_line("one");
        file.write_line("two");
        EXPECT_EQ(scratch.content(), after);
    }
}

TEST(LineFile, TakesBackALineThatDoesNotFit) {
    const ScratchFile scratch;
    LineFile file(scratch.path(), false);
    file.write_line("one");
    std::string error;
    {
        const FileSizeLimit limit(6);
        error = error_of([&] { file.write_line("two"); });
    }
    EXPECT_THAT(error, AllOf(HasSubstr(scratch.path()), HasSubstr("lines so far are whole")));
    EXPECT_EQ(scratch.content(), "one\n");
}

TEST(LineFile, FollowsEachWayToRotateALog) {
    namespace fs = std::filesystem;
    const ScratchFile log;
    const ScratchFile rotated;
    LineFile file(log.path(), false);
    file.write_line("first");

    fs::rename(log.path(), rotated.path());
    file.write_line("moved");
    std::ofstream(log.path()).close();
    file.write_line("replaced");
    EXPECT_EQ(rotated.content(), "first\nmoved\n");
    EXPECT_EQ(log.content(), "replaced\n");

    fs::resize_file(log.path(), 0);
    file.write_line("emptied");
    EXPECT_EQ(log.content(), "emptied\n");

    fs::remove(log.path());
    file.write_line("deleted");
    EXPECT_EQ(log.content(), "deleted\n");
}

TEST(LineFile, KeepsAMovedLogUntilItsSuccessorCanBeWritten) {
    namespace fs = std::filesystem;
    const ScratchFile log;
    const ScratchFile rotated;
    LineFile file(log.path(), false);
    // Not even root can write to a folder.
    const auto rotate_badly = [&] {
        fs::rename(log.path(), rotated.path());
        fs::create_directory(log.path());
    };

    rotate_badly();
    file.write_line("kept");
    EXPECT_EQ(rotated.content(), "kept\n");
    fs::remove(log.path());
    std::ofstream(log.path()).close();
    file.write_line("followed");
    EXPECT_EQ(log.content(), "followed\n");

    rotate_badly();
    fs::remove(rotated.path());
    EXPECT_THAT(error_of([&] { file.write_line("nowhere to go"); }), HasSubstr("Cannot write to"));
}

/// A LineFile for a standard output that is a pipe.
class Piped : public testing::Test {
protected:
    void SetUp() override {
        int ends[2];
        ASSERT_EQ(pipe2(ends, O_CLOEXEC), 0);
        reader_.reset(fdopen(ends[0], "r"));
        // Some parents, such as Node.js, share a pipe that does not block.
        fcntl(ends[1], F_SETFL, O_NONBLOCK);
        const int original = dup(STDOUT_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        file_.emplace("-", false, [this](auto) { return !is_interrupted_; });
        dup2(original, STDOUT_FILENO);
        close(original);
        close(ends[1]);
    }

    std::future<std::string> read_to_the_end() {
        return std::async(std::launch::async, [this] {
            std::string text;
            for (int byte = 0; (byte = std::fgetc(reader_.get())) != EOF;)
                text += static_cast<char>(byte);
            return text;
        });
    }

    Handle<FILE, fclose> reader_;
    std::atomic<bool> is_interrupted_{false};
    std::optional<LineFile> file_;
};

TEST_F(Piped, ReaderThatLeftIsAnErrorAndNotASignal) {
    reader_.reset();
    EXPECT_THAT(error_of([&] { file_->write_line("one"); }),
                AllOf(HasSubstr("standard output"), HasSubstr("Keep its reader running")));
}

TEST_F(Piped, SlowReaderIsWaitedFor) {
    auto received = read_to_the_end();
    const std::string line(1 << 20, 'x');
    EXPECT_NO_THROW(file_->write_line(line));
    file_.reset();
    EXPECT_EQ(received.get().size(), line.size() + 1);
}

TEST_F(Piped, AnotherWriterThatHasStalledCanBeLeftBehind) {
    is_interrupted_ = true;
    flockfile(stdout);
    auto writing = std::async(std::launch::async, [this] { file_->write_line("one"); });
    const auto status = writing.wait_for(std::chrono::seconds(50));
    funlockfile(stdout);
    EXPECT_EQ(status, std::future_status::ready);
}

TEST_F(Piped, LineThatAFlushInterruptsIsFinishedLater) {
    const std::string line(2 << 20, 'x');
    is_interrupted_ = true;
    file_->write_line(line);
    file_->write_line("flushed");
    is_interrupted_ = false;
    auto received = read_to_the_end();
    file_->write_line("next");
    file_.reset();
    EXPECT_TRUE(received.get() == line + "\nnext\n");
}

std::vector<uint64_t> numbers_in(Outbox& outbox) {
    std::vector<uint64_t> numbers;
    while (const auto message = outbox.take_oldest())
        numbers.push_back(message->number);
    return numbers;
}

TEST(Outbox, DropsTheOldestAndEventsLast) {
    Outbox outbox(4);
    for (uint64_t number = 0; number < 10; ++number)
        outbox.put({number, number == 1 || number == 8, "text"});
    EXPECT_THAT(numbers_in(outbox), ElementsAre(1, 7, 8, 9));
    for (const uint64_t number : {10, 11, 13, 14, 12})
        outbox.put({number, true, "text"});
    EXPECT_THAT(numbers_in(outbox), ElementsAre(11, 12, 13, 14));
    EXPECT_EQ(outbox.dropped(), 7);
}

TEST(Outbox, IsBoundedInBytesToo) {
    Outbox outbox(100);
    for (const uint64_t number : {0, 1, 2})
        outbox.put({number, false, std::string(Outbox::kMaxBytes / 2, 'x')});
    outbox.put({3, true, std::string(Outbox::kMaxBytes + 1, 'x')});
    EXPECT_THAT(numbers_in(outbox), ElementsAre(1, 2));
    EXPECT_EQ(outbox.dropped(), 2);
}

TEST(Broker, ReadsAddresses) {
    for (const auto& [url, expected] : {std::pair{"hub", "hub 1883 0"},
                                        {" hub:1 ", "hub 1 0"},
                                        {"MQTTS://hub/", "hub 8883 1"},
                                        {"mqtt://[::1]", "::1 1883 0"},
                                        {"mqtts://[::1]:7", "::1 7 1"}}) {
        const Broker broker = Broker::from(url, "");
        EXPECT_EQ(concat(broker.host, ' ', broker.port, ' ', broker.uses_tls), expected);
    }
}

TEST(Broker, ReadsAPasswordAsItIs) {
    const ScratchFile file("\xEF\xBB\xBF[MQTT]\r\nUsername = cam\r\npassword=\" a #;\\n\"\r\n");
    const Broker broker = Broker::from("hub", file.path());
    EXPECT_EQ(broker.username, "cam");
    EXPECT_EQ(broker.password, " a #;\\n");
}

TEST(Broker, ErrorsNameTheCauseAndNoPassword) {
    const TemporaryFolder folder;
    folder.write("a.pem", "-----BEGIN CERTIFICATE-----");
    folder.write("a.der", "0");
    const std::tuple<const char*, const char*, const char*> cases[] = {
        {"mqtt://cam:secret@hub", "[mqtt]", "in the credentials file"},
        {"http://hub", "[mqtt]", "Use one of mqtt, mqtts"},
        {"mqtt://", "[mqtt]", "mqtt://HOST:PORT"},
        {"mqtt://hub/cameras", "[mqtt]", "set topic"},
        {"hub:65536", "[mqtt]", "The port of broker"},
        {"hub", "cam:secret", "Line 1 of"},
        {"hub", "[login]\npassword=secret", "named [mqtt]"},
        {"hub", "[mqtt]\npassword=secret", "Add its username"},
        {"hub", "[mqtt]\nusername=a\npassword=secret # new", "Line 3 of"},
        {"hub", "[mqtt]\nusername=a\npassword=\"secret\"\t; new", "seems to end in a comment"},
        {"hub", "[mqtt]\npass=secret", "has the key pass"},
        {"hub", "[mqtt]\nca-file=a.pem", "Begin broker with mqtts://"},
        {"mqtts://hub", "[mqtt]\nca-file=b.pem", "b.pem: No such file"},
        {"mqtts://hub", "[mqtt]\nca-file=a.der", "not in PEM format"},
        {"mqtts://hub", "[mqtt]\ncert-file=a.pem", "both cert-file and key-file"},
    };
    for (const auto& [url, text, expected] : cases) {
        const std::string error = error_of(
            [&, url = url, text = text] { Broker::from(url, folder.write("login", text)); });
        EXPECT_THAT(error, AllOf(HasSubstr(expected), testing::Not(HasSubstr("secret"))));
    }
}

} // namespace
} // namespace npu::test
