#include <atomic>
#include <future>

#include <fcntl.h>
#include <gmock/gmock.h>

#include "publish/line_file.h"
#include "support/checks.h"
#include "support/file_size_limit.h"
#include "support/scratch_file.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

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

TEST(LineFile, MendsWhatAPowerCutPaddedWithZeros) {
    const std::string torn = R"({"version":1,"frame":7,"pt)";
    const std::string whole = R"({"version":1,"frame":7})";
    for (const size_t count : {1, 4096, 5 << 20}) {
        const std::string zeros(count, '\0');
        for (const auto& [tail, kept] : {std::pair{zeros, std::string()},
                                         {torn + zeros, ""},
                                         {whole + zeros, whole + "\n"},
                                         {"note" + zeros, "note\n"}}) {
            const ScratchFile scratch("old\n" + tail);
            LineFile(scratch.path(), true).write_line("one");
            EXPECT_EQ(scratch.content().substr(0, 100), "old\n" + kept + "one\n");
        }
    }
}

TEST(LineFile, KeepsTheLatestLinesOfAllItsWritersWithinALimit) {
    const TemporaryFolder folder;
    std::filesystem::create_symlink("log", folder.path_of("link"));
    LineFile one(folder.path_of("log"), true);
    LineFile other(folder.path_of("link"), true);
    for (int number = 0; number < 9; ++number)
        (number % 3 == 0 ? one : other).write_line(std::to_string(number), {}, {4, 3});
    for (const auto& [name, text] :
         {std::pair{"log", "8\n"}, {"log.1", "6\n7\n"}, {"log.2", "4\n5\n"}})
        EXPECT_EQ(read_text_file(folder.path_of(name), "log"), text);
    EXPECT_FALSE(file_exists(folder.path_of("log.3")));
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
        file_.emplace("-", false);
        dup2(original, STDOUT_FILENO);
        close(original);
        close(ends[1]);
    }

    void write_line(const std::string& text) {
        file_->write_line(text, [this](auto) { return !is_interrupted_; });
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
    EXPECT_THAT(error_of([&] { write_line("one"); }),
                AllOf(HasSubstr("standard output"), HasSubstr("Keep its reader running")));
}

TEST_F(Piped, SlowReaderIsWaitedFor) {
    auto received = read_to_the_end();
    const std::string line(1 << 20, 'x');
    EXPECT_NO_THROW(write_line(line));
    file_.reset();
    EXPECT_EQ(received.get().size(), line.size() + 1);
}

TEST_F(Piped, AnotherWriterThatHasStalledCanBeLeftBehind) {
    is_interrupted_ = true;
    flockfile(stdout);
    auto writing = std::async(std::launch::async, [this] { write_line("one"); });
    const auto status = writing.wait_for(std::chrono::seconds(50));
    funlockfile(stdout);
    EXPECT_EQ(status, std::future_status::ready);
}

TEST_F(Piped, LineThatAFlushInterruptsIsFinishedLater) {
    const std::string line(2 << 20, 'x');
    is_interrupted_ = true;
    write_line(line);
    write_line("flushed");
    is_interrupted_ = false;
    auto received = read_to_the_end();
    write_line("next");
    file_.reset();
    EXPECT_TRUE(received.get() == line + "\nnext\n");
}

} // namespace
} // namespace npu::test
