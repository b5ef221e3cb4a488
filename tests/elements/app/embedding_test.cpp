#include <atomic>
#include <future>
#include <thread>
#include <utility>

#include "npu/network.h"
#include "npu/pipeline.h"
#include "rig/scene.h"
#include "rig/scripted_model.h"

namespace npu::test {

namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

constexpr const char* kCamera = "videotestsrc pattern=ball is-live=true ! ";
constexpr const char* kSink = " ! appsink sync=false";

/// A scene in a program's own memory.
class Picture {
public:
    explicit Picture(const Scene& scene, PixelFormat format = PixelFormat::NV12) {
        const auto buffer = scene.paint();
        bytes_.resize(gst_buffer_get_size(buffer.get()));
        gst_buffer_extract(buffer.get(), 0, bytes_.data(), bytes_.size());
        image_ = image_of(format, scene.size, bytes_.data());
    }

    const Image& image() const { return image_; }

private:
    std::vector<uint8_t> bytes_;
    Image image_;
};

testing::AssertionResult shows(const Results& results, const Rect& object, float tolerance = 3) {
    if (results.objects.size() != 1)
        return testing::AssertionFailure() << results.objects.size() << " objects";
    return lies_on(results.objects[0].box, object, tolerance);
}

int count_frames(npu::Pipeline& pipeline) {
    int count = 0;
    while (pipeline.pull())
        ++count;
    return count;
}

std::string recorder(const ScratchFile& file) {
    return " ! videoconvert ! jpegenc ! qtmux ! filesink location=" + file.path();
}

/// A QuickTime file is unreadable unless its end was written.
int frames_recorded_in(const ScratchFile& file) {
    npu::Pipeline reader("filesrc location=" + file.path() + " ! qtdemux" + kSink);
    return count_frames(reader);
}

TEST(Embedding, PullsEachPushedFrameWithItsOwnResults) {
    const ScriptedModel model;
    npu::Pipeline pipeline("appsrc caps=video/x-raw,framerate=25/1 !" + model.detect() + kSink);
    for (int number = 0; number < 12; ++number)
        ASSERT_TRUE(pipeline.push(Picture(Scene::numbered(number)).image()));
    pipeline.end();
    EXPECT_FALSE(pipeline.push(Picture(Scene()).image()));
    EXPECT_TRUE(pipeline.wait());

    for (int number = 0; number < 12; ++number) {
        const npu::Frame frame = pipeline.pull().value();
        EXPECT_TRUE(shows(frame.results(), Scene::numbered(number).object));
        EXPECT_EQ(frame.pts(), number * 40ms);
    }
    EXPECT_FALSE(pipeline.pull());
}

TEST(Embedding, FollowsTheFormatAndSizeOfPushedFrames) {
    const ScriptedModel model;
    npu::Pipeline pipeline("appsrc !" + model.detect() + kSink);
    Scene scene;
    for (const FormatInfo& format : pixel_formats()) {
        scene.format = format.name;
        scene.size.height -= 2;
        pipeline.push(Picture(scene, format.format).image(), 7s);
        const npu::Frame frame = pipeline.pull().value();
        EXPECT_TRUE(shows(frame.results(), scene.object)) << format.name;
        EXPECT_EQ(frame.size(), scene.size);
        EXPECT_EQ(frame.image().format, format.format);
        EXPECT_EQ(frame.pts(), 7s);
    }
}

TEST(Embedding, KeepsOddSizesPaddedRowsAndColorimetry) {
    std::vector<uint8_t> bytes(8 * 3 + 2 * 4 * 2);
    for (size_t index = 0; index < bytes.size(); ++index)
        bytes[index] = index;
    Image image = image_of(PixelFormat::I420, {5, 3}, bytes.data(), 8);
    image.colorimetry = {kBt709.kr, kBt709.kb, true};

    std::optional<npu::Frame> frame;
    {
        npu::Pipeline pipeline(std::string("appsrc") + kSink);
        pipeline.push(image);
        frame = pipeline.pull();
    }
    const auto& [y, u, v] = info_of(PixelFormat::I420).components;
    const Image& copy = frame.value().image();
    EXPECT_EQ(*copy.sample(y, 4, 2), 2 * 8 + 4);
    EXPECT_EQ(*copy.sample(u, 4, 2), 24 + 4 + 2);
    EXPECT_EQ(*copy.sample(v, 4, 2), 32 + 4 + 2);
    EXPECT_EQ(copy.colorimetry, image.colorimetry);
    EXPECT_FALSE(frame->results().inferred());
}

TEST(Embedding, RefusesImagesThatCannotBeRead) {
    const uint8_t pixels[12] = {};
    const auto refusal = [](Size size, const void* data, int stride) {
        return error_of([&] { image_of(PixelFormat::RGB, size, data, stride); });
    };
    EXPECT_THAT(refusal({2, 2}, nullptr, 0), HasSubstr("null"));
    EXPECT_THAT(refusal({2, 2}, pixels, 2), HasSubstr("a row takes 6 bytes"));
    EXPECT_THAT(refusal({0, 2}, pixels, 0), HasSubstr("1 to 16384"));
    EXPECT_THAT(refusal({INT_MAX, 2}, pixels, 0), HasSubstr("1 to 16384"));
}

TEST(Embedding, CallsBackFromTheLastOfOurElementsWhereThereIsNoAppsink) {
    const ScriptedModel model;
    npu::Pipeline pipeline("appsrc !" + model.detect() + "! queue ! fakesink");
    int frames = 0;
    pipeline.on_frame([&](const npu::Frame& frame) {
        EXPECT_TRUE(shows(frame.results(), Scene::numbered(frames++).object));
    });
    for (int number = 0; number < 5; ++number)
        pipeline.push(Picture(Scene::numbered(number)).image());
    pipeline.end();
    pipeline.wait();
    EXPECT_EQ(frames, 5);
}

TEST(Embedding, ReadsResultsFromAScaledBuffer) {
    if (!gst_registry_check_feature_version(gst_registry_get(), "videoscale", 1, 18, 0))
        GTEST_SKIP() << "videoscale drops the results";
    const ScriptedModel model;
    npu::Pipeline pipeline("appsrc !" + model.detect() +
                           "! videoscale ! video/x-raw,width=160,height=120" + kSink);
    pipeline.push(Picture(Scene()).image());
    const auto results = results_of(pipeline.pull().value().buffer());
    ASSERT_TRUE(results);
    EXPECT_TRUE(shows(*results, {40, 30, 60, 50}));
    EXPECT_FALSE(results_of(Scene().paint().get()));
}

TEST(Embedding, ShowsOnlyTheVisiblePartOfACroppedFrame) {
    Scene scene;
    scene.crop = Rect{80, 60, 200, 150};
    const npu::Frame frame(scene.paint().get(), scene.caps().get());
    EXPECT_EQ(frame.image().size, scene.crop->size());
    EXPECT_GT(*frame.image().sample({}, 0, 0), 200);
    EXPECT_LT(*frame.image().sample({}, 120, 0), 100);
}

TEST(Embedding, ChangesPropertiesWhilePlaying) {
    const ScriptedModel model;
    npu::Pipeline pipeline("appsrc ! npudetect name=detector" + model.properties() + kSink);
    const auto objects = [&] {
        pipeline.push(Picture(Scene()).image());
        return pipeline.pull().value().results().objects.size();
    };
    EXPECT_EQ(objects(), 1U);
    pipeline.set("detector", "score-threshold", 0.9);
    EXPECT_EQ(objects(), 0U);

    const auto refusal = [&](const char* element, const char* property, const char* value) {
        return error_of([&] { pipeline.set(element, property, value); });
    };
    EXPECT_THAT(refusal("detector", "score-threshold", "7"), HasSubstr("cannot be \"7\""));
    EXPECT_THAT(refusal("detector", "score-threshold", "0,5"), HasSubstr("cannot be \"0,5\""));
    EXPECT_THAT(refusal("detector", "treshold", "1"), HasSubstr("score-threshold"));
    EXPECT_THAT(refusal("detector", "requests", "1"), HasSubstr("before the start"));
    EXPECT_THAT(refusal("nobody", "model", "a"), HasSubstr("detector"));
    EXPECT_EQ(objects(), 0U);
}

TEST(Embedding, SetsALargeNumberWithAllItsDigits) {
    npu::Pipeline pipeline("fakesrc ! queue name=queue ! fakesink");
    pipeline.set("queue", "max-size-time", 600e9 + 1);
    guint64 time = 0;
    g_object_get(pipeline.element("queue"), "max-size-time", &time, nullptr);
    EXPECT_EQ(time, 600'000'000'001U);
}

TEST(Embedding, ThrowsWhatIsWrongWithTheLine) {
    const auto failure = [](const std::string& line) {
        return error_of([&] { npu::Pipeline(line).pull(); });
    };
    const ScriptedModel model;
    EXPECT_THAT(failure("nosuchsrc ! appsink"), HasSubstr("nosuchsrc"));
    EXPECT_THAT(failure("videotestsrc"), HasSubstr("a source and a sink"));
    EXPECT_THAT(failure("videotestsrc ! fakesink"), HasSubstr("no appsink"));
    EXPECT_THAT(failure("fakesrc ! appsink name=a fakesrc ! appsink name=b"), HasSubstr("a, b"));
    EXPECT_THAT(failure("videotestsrc ! npudetect name=finder model=absent.onnx ! appsink"),
                AllOf(HasSubstr("finder: "), HasSubstr("absent.onnx")));
    npu::Pipeline undecoded("videotestsrc ! npupreprocess ! npuinfer" + model.properties() + kSink);
    EXPECT_THAT(error_of([&] { undecoded.pull().value().results(); }), HasSubstr("npudecode"));
}

TEST(Embedding, AFailingModelWakesAPusherAndClosesTheRecording) {
    if (!gst_registry_check_feature_version(gst_registry_get(), "jpegenc", 1, 14, 0))
        GTEST_SKIP() << "there is no jpegenc";
    ScriptedModel model;
    const ScratchFile file;
    model.fail_from(6, std::make_exception_ptr(Error(Error::Kind::Runtime, "It melted.")));
    npu::Pipeline pipeline("appsrc caps=video/x-raw,framerate=25/1 !" + model.detect("requests=1") +
                           recorder(file));
    const Picture picture{Scene()};
    const auto push_for_ever = [&] {
        while (pipeline.push(picture.image()))
            continue;
    };
    EXPECT_THAT(error_of(push_for_ever), HasSubstr("It melted."));
    EXPECT_THAT(error_of([&] { pipeline.wait(); }), HasSubstr("It melted."));
    EXPECT_EQ(frames_recorded_in(file), 6);
}

TEST(Embedding, RethrowsACallbacksException) {
    const ScriptedModel model;
    npu::Pipeline pipeline(kCamera + model.detect() + kSink);
    pipeline.on_frame([](const npu::Frame&) { throw std::out_of_range("mine"); });
    EXPECT_THROW(pipeline.wait(), std::out_of_range);
}

TEST(Embedding, StopsFromItsOwnCallbackAndLeavesAWholeRecording) {
    if (!gst_registry_check_feature_version(gst_registry_get(), "jpegenc", 1, 14, 0))
        GTEST_SKIP() << "there is no jpegenc";
    const ScriptedModel model;
    const ScratchFile file;
    npu::Pipeline pipeline(kCamera + model.detect() + recorder(file));
    int frames = 0;
    pipeline.on_frame([&](const npu::Frame&) {
        if (++frames == 3)
            pipeline.stop();
    });
    pipeline.wait();
    EXPECT_EQ(frames, 3);
    EXPECT_GE(frames_recorded_in(file), 3);
}

TEST(Embedding, PassesOnTheLastMessagesAtAStopButNotAtDestruction) {
    for (const bool stops : {true, false}) {
        int ends = 0;
        {
            npu::Pipeline pipeline(std::string("videotestsrc") + kSink);
            pipeline.on_message(
                [&](GstMessage* message) { ends += message->type == GST_MESSAGE_EOS ? 1 : 0; });
            pipeline.pull();
            if (stops)
                pipeline.stop();
        }
        EXPECT_EQ(ends, stops ? 1 : 0);
    }
}

TEST(Embedding, ACallbackStillReachesItsOwnPipelineWhileThatIsReplaced) {
    npu::Pipeline pipeline("videotestsrc name=old ! appsink sync=false");
    std::promise<void> entered;
    std::string failure = "It was not called.";
    pipeline.on_frame([&, is_first = true](const npu::Frame&) mutable {
        if (!std::exchange(is_first, false))
            return;
        entered.set_value();
        std::this_thread::sleep_for(100ms);
        failure = "It reached the new one.";
        pipeline.set("old", "pattern", "ball");
        failure = "";
    });
    npu::Pipeline next("fakesrc ! fakesink");
    pipeline.start();
    entered.get_future().wait();
    pipeline = std::move(next);
    EXPECT_EQ(failure, "");
}

TEST(Embedding, StopsFromAProbeThatItKnowsNothingOf) {
    npu::Pipeline pipeline("videotestsrc ! fakesink name=sink");
    const Ref<GstPad> pad(gst_element_get_static_pad(pipeline.element("sink"), "sink"));
    const auto stop = [](GstPad*, GstPadProbeInfo*, gpointer data) {
        static_cast<npu::Pipeline*>(data)->stop();
        return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, stop, &pipeline, nullptr);
    EXPECT_TRUE(pipeline.wait(50s));
}

TEST(Embedding, StopsFromManyThreadsAtAnyMoment) {
    const ScriptedModel model;
    for (int round = 0; round < 30; ++round) {
        npu::Pipeline pipeline("videotestsrc !" + model.detect() + kSink);
        const auto stop_soon = [&] {
            std::this_thread::sleep_for(round * 300us);
            pipeline.stop();
        };
        auto reader = std::async(std::launch::async, [&] { count_frames(pipeline); });
        auto stopper = std::async(std::launch::async, stop_soon);
        stop_soon();
        stopper.get();
        reader.get();
        EXPECT_TRUE(pipeline.wait(0ms));
    }
}

TEST(Embedding, StopsThoughTheModelHangsAndSaysSo) {
    ScriptedModel model;
    model.hold();
    npu::Pipeline pipeline("videotestsrc !" + model.detect() + kSink);
    EXPECT_FALSE(pipeline.pull(20ms));
    ASSERT_TRUE(model.wait_for_started(1));
    EXPECT_FALSE(pipeline.wait(0ms));
    pipeline.stop();
    EXPECT_THAT(error_of([&] { pipeline.wait(); }), HasSubstr("cut off"));
    model.release_all();
}

TEST(Embedding, HoldsBackTheSourceUntilFramesArePulled) {
    const ScriptedModel model;
    npu::Pipeline pipeline("videotestsrc num-buffers=40 !" + model.detect() + kSink);
    EXPECT_FALSE(pipeline.wait(200ms));
    EXPECT_LT(model.state().started, 20);
    EXPECT_EQ(count_frames(pipeline), 40);
}

TEST(Embedding, KeepsOnlyTheNewestFramesIfTheAppsinkDrops) {
    npu::Pipeline pipeline("videotestsrc num-buffers=31 ! appsink sync=0 max-buffers=1 drop=1");
    pipeline.wait();
    EXPECT_EQ(pipeline.pull().value().pts(), 1s);
    EXPECT_FALSE(pipeline.pull());
}

TEST(Embedding, RunsANetworkOnAnImage) {
    const ScriptedModel model;
    NetworkOptions options;
    options.backend = "scripted";
    const Picture picture{Scene()};
    EXPECT_TRUE(shows(Network(model.path(), options).run(picture.image()), Scene().object));

    options.score_threshold = 0.9F;
    EXPECT_TRUE(Network(model.path(), options).run(picture.image()).objects.empty());
    options.score_threshold = 25;
    EXPECT_THAT(error_of([&] { return Network(model.path(), options); }),
                HasSubstr("score-threshold is \"25\""));
}

} // namespace

} // namespace npu::test
