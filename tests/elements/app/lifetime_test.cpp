// Pipelines, networks and frames that are stopped, destroyed, moved or forked at awkward moments.

#include <utility>

#include <sys/wait.h>
#include <unistd.h>

#include "npu/network.h"
#include "npu/pipeline.h"
#include "rig/scene.h"
#include "rig/scripted_model.h"

// NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move)

namespace npu::test {
namespace {

using testing::HasSubstr;

constexpr const char* kEndless = "videotestsrc name=camera ! appsink sync=false";
/// Only turns a hang into a failure.
constexpr unsigned kPatienceSeconds = 50;

const uint8_t kPixels[8 * 8] = {};

Image small_image() {
    return image_of(PixelFormat::GRAY8, {8, 8}, kPixels);
}

Network network_of(const ScriptedModel& model) {
    NetworkOptions options;
    options.backend = "scripted";
    return Network(model.path(), options);
}

/// Holds each of two threads until the other has come.
class Meeting {
public:
    void attend() {
        arrivals_.change([](int& count) { ++count; });
        EXPECT_TRUE(arrivals_.wait_until([](int count) { return count >= 2; }));
    }

private:
    Monitor<int> arrivals_;
};

enum class Callback { Frame, Message };

void call_once_from(Callback kind, npu::Pipeline& pipeline, std::function<void()> action) {
    auto once = [action = std::move(action)](const auto&) mutable {
        if (const auto first = std::exchange(action, nullptr))
            first();
    };
    if (kind == Callback::Frame) {
        pipeline.on_frame(once);
        return;
    }
    pipeline.on_message(once);
    pipeline.on_frame([](const npu::Frame&) {});
}

class InACallback : public testing::TestWithParam<Callback> {};

TEST_P(InACallback, TwoPipelinesMayEachStopBoth) {
    npu::Pipeline first(kEndless);
    npu::Pipeline second(kEndless);
    Meeting meeting;
    std::mutex programs_own;
    for (npu::Pipeline* pipeline : {&first, &second}) {
        call_once_from(GetParam(), *pipeline, [&] {
            meeting.attend();
            const std::lock_guard lock(programs_own);
            first.stop();
            second.stop();
        });
    }
    first.start();
    second.start();
    EXPECT_TRUE(first.wait());
    EXPECT_TRUE(second.wait());
}

TEST_P(InACallback, OnlyOneOfTwoPipelinesMayWaitForTheOther) {
    npu::Pipeline pipelines[] = {npu::Pipeline(kEndless), npu::Pipeline(kEndless)};
    std::string outcomes[2];
    Meeting meeting;
    for (const int index : {0, 1}) {
        call_once_from(GetParam(), pipelines[index], [&, index] {
            meeting.attend();
            pipelines[1 - index].stop();
            outcomes[index] = error_of([&] { pipelines[1 - index].wait(); });
        });
    }
    pipelines[0].start();
    pipelines[1].wait();
    pipelines[0].wait();
    EXPECT_THAT(outcomes, testing::UnorderedElementsAre(HasSubstr("cannot wait"),
                                                        HasSubstr("nothing was thrown")));
}

TEST_P(InACallback, APipelineMayBeDestroyed) {
    const ScriptedModel model;
    auto pipeline =
        std::make_unique<npu::Pipeline>("videotestsrc !" + model.detect() + "! appsink");
    Meeting meeting;
    Monitor<bool> is_freed;
    const auto note_end = [](Monitor<bool>* flag) { flag->change([](bool& is) { is = true; }); };
    pipeline->on_message([capture = std::shared_ptr<void>(&is_freed, note_end)](GstMessage*) {});
    call_once_from(GetParam(), *pipeline, [&] {
        meeting.attend();
        pipeline.reset();
    });
    pipeline->start();
    meeting.attend();
    EXPECT_TRUE(is_freed.wait_until([](bool is) { return is; }));
    EXPECT_TRUE(model.wait_until_unloaded());
}

/// The main thread goes on using one pipeline, and would end the process with 0 if it got away.
void exit_among_static_pipelines(Callback kind) {
    alarm(kPatienceSeconds);
    static npu::Pipeline earlier(kEndless);
    static npu::Pipeline exiting(kEndless);
    static npu::Pipeline later(kEndless);
    call_once_from(kind, exiting, [] { std::exit(7); });
    later.start();
    exiting.start();
    while (earlier.pull())
        continue;
    _exit(0);
}

TEST_P(InACallback, ExitEndsTheProcessWithItsStatus) {
    testing::GTEST_FLAG(death_test_style) = "threadsafe";
    EXPECT_EXIT(exit_among_static_pipelines(GetParam()), testing::ExitedWithCode(7), "");
}

INSTANTIATE_TEST_SUITE_P(OfFramesAndOfMessages, InACallback,
                         testing::Values(Callback::Frame, Callback::Message));

std::vector<std::string> errors_of_each_method(npu::Pipeline& pipeline) {
    pipeline.stop();
    return {error_of([&] { pipeline.on_frame([](const npu::Frame&) {}); }),
            error_of([&] { pipeline.on_message([](GstMessage*) {}); }),
            error_of([&] { pipeline.start(); }),
            error_of([&] { pipeline.push(small_image()); }),
            error_of([&] { pipeline.pull(); }),
            error_of([&] { pipeline.set("camera", "pattern", "ball"); }),
            error_of([&] { pipeline.end(); }),
            error_of([&] { pipeline.wait(); }),
            error_of([&] { pipeline.element(); })};
}

std::vector<std::string> errors_of_each_method(Network& network) {
    return {error_of([&] { network.run(small_image()); }), error_of([&] { network.warnings(); })};
}

TEST(MovedFrom, PipelineThrowsUntilItGetsAnother) {
    npu::Pipeline pipeline(kEndless);
    npu::Pipeline taker(std::move(pipeline));
    EXPECT_THAT(errors_of_each_method(pipeline), testing::Each(HasSubstr("moved from")));
    EXPECT_TRUE(taker.pull());
    pipeline = std::move(taker);
    EXPECT_TRUE(pipeline.pull());
}

TEST(MovedFrom, NetworkThrowsUntilItGetsAnother) {
    const ScriptedModel model;
    Network network = network_of(model);
    Network taker(std::move(network));
    EXPECT_THAT(errors_of_each_method(network), testing::Each(HasSubstr("moved from")));
    network = std::move(taker);
    EXPECT_TRUE(network.run(small_image()).inferred());
}

TEST(MovedFrom, FrameThrows) {
    npu::Frame frame(Scene().paint().get(), Scene().caps().get());
    const npu::Frame taker(std::move(frame));
    EXPECT_THAT(std::vector({error_of([&] { frame.results(); }), error_of([&] { frame.size(); }),
                             error_of([&] { frame.pts(); }), error_of([&] { frame.image(); }),
                             error_of([&] { frame.buffer(); })}),
                testing::Each(HasSubstr("moved from")));
    EXPECT_EQ(taker.size(), Scene().size);
}

/// Whether the child of a fork() gets through `checks` with no failure.
bool passes_in_a_child(const std::function<void()>& checks) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        alarm(kPatienceSeconds);
        checks();
        std::fflush(nullptr);
        _exit(testing::Test::HasFailure() ? 1 : 0);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

TEST(AfterFork, APipelineThrowsInTheChildAndPlaysOnInTheParent) {
    auto pipeline = std::make_unique<npu::Pipeline>(kEndless);
    npu::Pipeline assigned(kEndless);
    assigned.start();
    pipeline->start();
    EXPECT_TRUE(passes_in_a_child([&] {
        EXPECT_THAT(errors_of_each_method(*pipeline), testing::Each(HasSubstr("fork()")));
        EXPECT_THAT(error_of([] { npu::Pipeline(kEndless).wait(); }), HasSubstr("fork()"));
        *pipeline = std::move(assigned);
        pipeline.reset();
    }));
    EXPECT_TRUE(pipeline->pull());
}

TEST(AfterFork, ANetworkThrowsInTheChildAndRunsOnInTheParent) {
    const ScriptedModel model;
    auto network = std::make_unique<Network>(network_of(model));
    EXPECT_TRUE(passes_in_a_child([&] {
        EXPECT_THAT(errors_of_each_method(*network), testing::Each(HasSubstr("fork()")));
        EXPECT_THAT(error_of([&] { network_of(model); }), HasSubstr("fork()"));
        network.reset();
        EXPECT_EQ(model.state().models, 1);
    }));
    EXPECT_TRUE(network->run(small_image()).inferred());
}

TEST(AfterFork, AFrameCanBeReadButKeepsItsBuffer) {
    const auto buffer = Scene().paint();
    auto frame = std::make_unique<npu::Frame>(buffer.get(), Scene().caps().get());
    EXPECT_TRUE(passes_in_a_child([&] {
        EXPECT_EQ(frame->image().size, Scene().size);
        frame.reset();
        EXPECT_FALSE(gst_buffer_is_writable(buffer.get()));
    }));
    frame.reset();
    EXPECT_TRUE(gst_buffer_is_writable(buffer.get()));
}

void start_only_in_a_child() {
    npu::Pipeline pipeline(kEndless);
    _exit(passes_in_a_child([&] { EXPECT_TRUE(pipeline.pull()); }) ? 0 : 1);
}

TEST(AfterFork, ADaemonMayStartWhatItsParentOnlyMade) {
    testing::GTEST_FLAG(death_test_style) = "threadsafe";
    EXPECT_EXIT(start_only_in_a_child(), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace npu::test

// NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
