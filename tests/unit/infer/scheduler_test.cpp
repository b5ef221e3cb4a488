// The scheduler alone, with a clock that only the tests move.

#include "infer/scheduler.h"

#include <future>

#include "elements/rig/monitor.h"
#include "infer/runner.h"
#include "support/checks.h"
#include "support/synthetic_model.h"

namespace npu::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

struct World {
    TimeSource::Clock::time_point now{1h};
    TimeSource::Clock::time_point latest_deadline{};
    std::vector<int> runs; ///< The slots of each that has begun.
    size_t runs_allowed = SIZE_MAX;
};

using SharedWorld = std::shared_ptr<Monitor<World>>;

class SteppedTime : public TimeSource {
public:
    explicit SteppedTime(SharedWorld world) : world_(std::move(world)) {}

    Clock::time_point now() const override { return world_->get().now; }

    /// Waking early is allowed, and the caller then looks at the clock again.
    void wait_until(std::condition_variable& condition, std::unique_lock<std::mutex>& lock,
                    Clock::time_point deadline) const override {
        world_->change([&](World& world) { world.latest_deadline = deadline; });
        condition.wait_for(lock, 1ms);
    }

private:
    SharedWorld world_;
};

class GatedRequest : public Request {
public:
    GatedRequest(const Signature& signature, SharedWorld world)
        : signature_(signature), world_(std::move(world)), memory_(signature.input.byte_size()) {}

    std::byte* input(int /*slot*/) override { return memory_.data(); }
    TensorView output(size_t index, int /*slot*/) const override {
        return {&signature_.outputs[index], memory_.data()};
    }

    void run(int slots) override {
        size_t number = 0;
        world_->change([&](World& world) {
            number = world.runs.size();
            world.runs.push_back(slots);
        });
        world_->wait_until([&](const World& world) { return number < world.runs_allowed; });
    }

private:
    const Signature& signature_;
    SharedWorld world_;
    std::vector<std::byte> memory_;
};

class GatedModel : public Model {
public:
    GatedModel(Signature signature, SharedWorld world)
        : signature_(std::move(signature)), world_(std::move(world)) {}

    const Signature& signature() const override { return signature_; }
    std::string runtime() const override { return "a gate"; }
    std::unique_ptr<Request> create_request() override {
        return std::make_unique<GatedRequest>(signature_, world_);
    }

private:
    Signature signature_;
    SharedWorld world_;
};

class Scheduling : public testing::Test {
protected:
    void TearDown() override { allow_runs(SIZE_MAX); }

    std::shared_ptr<Dispatcher> load(int requests, int batch = 1) const {
        SyntheticModel model({8, 8});
        model.add({1, 4});
        model.signature.batch = batch;
        const auto description = std::make_shared<Description>(model.describe());
        const auto pool = std::make_shared<RequestPool>(
            std::make_unique<GatedModel>(description->signature, world), requests, requests + 3);
        return std::make_shared<Dispatcher>(
            std::make_shared<Stage>(Stage{description, pool, requests, ""}),
            std::make_shared<SteppedTime>(world));
    }

    static bool push(Scheduler& scheduler) {
        std::array<uint8_t, 3> pixel{};
        const Image image{PixelFormat::RGB, {1, 1}, {Plane{pixel.data(), 3}}, {}};
        const Job job(std::make_shared<JobSettings>());
        const auto no_payload = [] { return Scheduler::Payload(nullptr, [](void*) {}); };
        return scheduler.push({job, whole_picture(image), nullptr, {}, false, no_payload, {}});
    }

    void step(TimeSource::Clock::duration time) const {
        world->change([&](World& state) { state.now += time; });
    }
    void allow_runs(size_t count) const {
        world->change([&](World& state) { state.runs_allowed = count; });
    }
    bool wait_for_runs(size_t count) const {
        return world->wait_until([&](const World& state) { return state.runs.size() >= count; });
    }
    /// Until a thread has looked at the clock as it stands now, and gone back to waiting.
    bool wait_for_sleeper() const {
        world->change([](World& state) { state.latest_deadline = {}; });
        return world->wait_until(
            [](const World& state) { return state.latest_deadline > state.now; });
    }

    SharedWorld world = std::make_shared<Monitor<World>>();
};

TEST_F(Scheduling, APartialBatchRunsWhenItsTimeIsUp) {
    Scheduler scheduler(load(1, 4), {"", false, 1, 100ms});
    push(scheduler);
    push(scheduler);
    auto popped = std::async(std::launch::async, [&] { return scheduler.pop(); });
    step(99ms);
    EXPECT_TRUE(wait_for_sleeper() && wait_for_sleeper());
    EXPECT_THAT(world->get().runs, ElementsAre());

    step(1ms);
    EXPECT_EQ(popped.get().value().latency, 100ms);
    EXPECT_THAT(world->get().runs, ElementsAre(2));
}

TEST_F(Scheduling, AFullBatchDoesNotWaitForTheClock) {
    Scheduler scheduler(load(1, 2), {"", false, 1, 1h});
    push(scheduler);
    push(scheduler);
    for (const uint64_t number : {0, 1})
        EXPECT_EQ(scheduler.pop().value().outputs->source.number, number);
    EXPECT_THAT(world->get().runs, ElementsAre(2));
}

TEST_F(Scheduling, AFramesTimesAreThoseOfItsRun) {
    Scheduler scheduler(load(1), {});
    allow_runs(0);
    push(scheduler);
    ASSERT_TRUE(wait_for_runs(1));
    step(30ms);
    allow_runs(1);
    const auto item = scheduler.pop().value();
    EXPECT_EQ(item.outputs->report.infer_time, 30ms);
    EXPECT_EQ(item.latency, 30ms);
}

TEST_F(Scheduling, AnIntervalLeavesFramesUninferred) {
    Scheduler scheduler(load(1), {"", false, 3});
    std::vector<bool> inferred;
    for (int frame = 0; frame < 5; ++frame) {
        push(scheduler);
        inferred.push_back(scheduler.pop().value().outputs->report.inferred);
    }
    EXPECT_THAT(inferred, ElementsAre(true, false, false, true, false));
}

TEST_F(Scheduling, ALiveFrameLeavesAtOnceAndALaterOneHasItsOutputs) {
    Scheduler scheduler(load(1), {"", true});
    allow_runs(0);
    const auto pass = [&] {
        push(scheduler);
        return scheduler.pop().value().outputs;
    };
    for (int frame = 0; frame < 3; ++frame)
        EXPECT_FALSE(pass()->report.inferred);
    ASSERT_TRUE(wait_for_runs(1));
    EXPECT_THAT(world->get().runs, ElementsAre(1));

    allow_runs(1);
    auto outputs = pass();
    while (!outputs->report.inferred)
        outputs = pass();
    EXPECT_EQ(outputs->report.late_from.value().number, 0U);
}

TEST_F(Scheduling, AResetCancelsTheRunsThatHaveNotBegun) {
    const auto model = load(1);
    Scheduler first(model, {});
    Scheduler second(model, {});
    allow_runs(0);
    push(first);
    ASSERT_TRUE(wait_for_runs(1));
    push(second);
    second.interrupt();
    EXPECT_FALSE(second.pop());
    second.reset();

    allow_runs(SIZE_MAX);
    push(second);
    EXPECT_EQ(second.pop().value().outputs->source.number, 1U);
    EXPECT_THAT(world->get().runs, ElementsAre(1, 1));
}

TEST_F(Scheduling, AStreamThatWasRefusedKeepsItsPlaceForASecond) {
    const auto model = load(1);
    Lane patient(model);
    Lane greedy(model);
    std::vector<Slot> all;
    while (model->stage().pool->available() > 0)
        all.push_back(greedy.try_slot().value());
    EXPECT_FALSE(patient.try_slot());

    all.pop_back();
    step(1s);
    EXPECT_FALSE(greedy.try_slot());
    step(1ms);
    EXPECT_TRUE(greedy.try_slot());
}

} // namespace
} // namespace npu::test
