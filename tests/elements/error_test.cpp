// Each mistake gives one bus error, from the element concerned, with its cause and its fix.

#include <algorithm>

#include <gmock/gmock.h>

#include "base/text.h"
#include "npu/error.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

/// The source would go on for long, so an error has to stop it. It ends, so a missing error shows.
std::string bus_error_of(const std::string& line) {
    return Pipeline("videotestsrc num-buffers=100 ! " + line).only_error();
}

/// Spells a pipeline with a letter for each element.
std::string line_of(const std::string& letters, const ScriptedModel& model) {
    const std::map<char, std::string> elements{{'p', "npupreprocess"}, {'i', model.infer()},
                                               {'d', "npuyolodecode"}, {'o', "npuoverlay"},
                                               {'j', "npupublish"},    {'q', "queue"}};
    std::vector<std::string> parts;
    for (const char letter : letters)
        parts.push_back(elements.at(letter));
    return join(parts, " ! ");
}

constexpr const char* kNoInfer = "^npupreprocess: No model .* Put npuinfer";
constexpr const char* kNoPreprocess = "^npuinfer: .* without a picture .* Put npupreprocess";
constexpr const char* kNoOutputs = "^npuyolodecode: .* outputs. Put npupreprocess ! npuinfer";
constexpr const char* kNotDecoded = "^npu[a-z]+: .* not been decoded. Put npudecode";
constexpr const char* kNoResults = "^npu(overlay|publish): .* without results. Put npupreprocess";

TEST(Miswiring, ElementLeftOutOrRepeated) {
    const std::pair<const char*, const char*> cases[] = {
        {"ido", kNoPreprocess},    {"pdo", kNoInfer},      {"pio", kNotDecoded},
        {"pij", kNotDecoded},      {"p", kNoInfer},        {"i", kNoPreprocess},
        {"d", kNoOutputs},         {"o", kNoResults},      {"j", kNoResults},
        {"pidid", kNoPreprocess},  {"pidd", kNoOutputs},   {"pipid", kNotDecoded},
        {"qpqiqoqj", kNotDecoded}, {"qiqd", kNoPreprocess}};
    const ScriptedModel model;
    for (const auto& [letters, error] : cases)
        EXPECT_THAT(bus_error_of(line_of(letters, model)), ContainsRegex(error)) << letters;
}

TEST(Miswiring, EveryWrongOrder) {
    // The first element that lacks its input speaks.
    const std::pair<const char*, const char*> by_start[] = {
        {"i", kNoPreprocess}, {"d", kNoOutputs},  {"o", kNoResults},
        {"pd", kNoOutputs},   {"po", kNoResults}, {"pio", kNotDecoded}};
    const ScriptedModel model;
    std::string order = "diop";
    int tried = 0;
    do {
        for (const auto& [start, error] : by_start) {
            if (order.rfind(start, 0) != 0)
                continue;
            EXPECT_THAT(bus_error_of(line_of(order, model)), ContainsRegex(error)) << order;
            ++tried;
        }
    } while (std::next_permutation(order.begin(), order.end()));
    EXPECT_EQ(tried, 23);
}

TEST(Miswiring, FileThatIsNotDecoded) {
    const ScriptedModel model;
    const ScratchFile clip("not raw video");
    EXPECT_THAT(Pipeline("filesrc location=" + clip.path() + " !" + model.detect()).only_error(),
                ContainsRegex("^npupreprocess: .* without caps.* decodebin"));
}

TEST(Miswiring, FlipOrCropThatLosesTheResults) {
    const ScriptedModel model;
    std::vector<std::string> elements{"videoflip video-direction=horiz"};
    if (!GST_CHECK_VERSION(1, 28, 0))
        elements.emplace_back("videocrop left=64");
    for (const std::string& element : elements)
        EXPECT_THAT(bus_error_of(model.detect() + "! " + element + " ! npuoverlay"),
                    AllOf(ContainsRegex(kNoResults), HasSubstr("flips, crops")));
}

TEST(Miswiring, UnlinkedOutput) {
    const ScriptedModel model;
    // With one frame, no later push can tell the source.
    for (const char* frames : {"1", "100"}) {
        Pipeline pipeline(concat("fakesink name=out videotestsrc num-buffers=", frames, " !",
                                 model.detect(), "fakesrc num-buffers=0 ! out."));
        pipeline.set_state(GST_STATE_PLAYING);
        EXPECT_TRUE(pipeline.wait_for_message(GST_MESSAGE_ERROR));
        EXPECT_THAT(pipeline.only_error(), HasSubstr("Internal data stream error"));
    }
}

TEST(BadSettings, AreNamed) {
    const ScriptedModel model;
    const ScratchFile empty;
    const std::pair<std::string, const char*> cases[] = {
        {"npudetect", "^npuinfer: No model is set. Set model"},
        {"npudetect model=/missing/net.onnx", "^npuinfer: .*/missing/net.onnx"},
        {"npudetect model=" + empty.path(), "^npuinfer: .* is empty. Copy or download"},
        {model.detect("backend=abacus"), "^npuinfer: .*abacus.* Set backend"},
        {model.detect("labels=/missing/names.txt"), "^npuinfer: .*/missing/names.txt"},
        {model.detect("family=fastestdet"), "^npuinfer: .*1,300,6.* Correct family"},
        {"npudetect mean=1,2" + model.properties(), "^npupreprocess: .*mean"},
        {"npudetect scale=0" + model.properties(), "^npupreprocess: .* Set mean and scale"},
        {model.detect() + "classes=unicorn", "^npuyolodecode: .*unicorn.* Give labels"},
        {model.detect() + "! npupublish location=/missing/out.jsonl",
         "^npupublish: .*/missing/out.jsonl: No such file .* Set location"},
        {model.detect() + "! npupublish location=/dev/full",
         "^npupublish: .*/dev/full: No space left .* Free some space"},
    };
    for (const auto& [line, error] : cases)
        EXPECT_THAT(bus_error_of(line), ContainsRegex(error)) << line;
}

TEST(BadSettings, CanBeCorrectedForTheNextStart) {
    const ScriptedModel model;
    Pipeline pipeline("npudetect name=detect backend=scripted");
    EXPECT_FALSE(pipeline.set_state(GST_STATE_PLAYING));
    g_object_set(pipeline.element("detect"), "model", model.path().c_str(), nullptr);
    pipeline.push_numbered(1);
    ASSERT_TRUE(pipeline.wait_for_frames(1));
    EXPECT_TRUE(are_numbered(pipeline.frames(), 1));
}

TEST(BadFrames, ShorterThanTheCapsSay) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect());
    pipeline.push({}, Scene{"NV12", {160, 120}, {}}.paint());
    EXPECT_THAT(pipeline.only_error(), ContainsRegex("28800 bytes as a 320x240 NV12 .* Check"));
}

TEST(BadFrames, CropOutsideTheFrame) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect());
    Scene scene;
    scene.crop = {400, 0, 100, 100};
    pipeline.push(scene);
    EXPECT_THAT(pipeline.only_error(), ContainsRegex("crop 100x100 at 400,0 .* Correct"));
}

std::exception_ptr device_lost() {
    return std::make_exception_ptr(Error(Error::Kind::Runtime, "The device is gone. Plug it in."));
}

TEST(FailingRun, GivesOneErrorThoughEveryRequestFails) {
    ScriptedModel model;
    model.fail_from(0, device_lost());
    EXPECT_EQ(bus_error_of("queue !" + model.detect("requests=4") + "! npuoverlay"),
              "npuinfer: The device is gone. Plug it in.");
}

TEST(FailingRun, WithAForeignExceptionNamesTheModel) {
    ScriptedModel model;
    model.fail_from(0, std::make_exception_ptr(std::out_of_range("map::at")));
    EXPECT_THAT(bus_error_of(model.detect()),
                AllOf(HasSubstr(model.path()), HasSubstr("map::at"), HasSubstr("Check")));
}

TEST(FailingRun, FollowsEarlierFramesAndLastsUntilAFlush) {
    ScriptedModel model;
    model.fail_from(2, device_lost());
    Pipeline pipeline(model.detect("requests=1"));
    pipeline.push_numbered(2);
    pipeline.push({});
    ASSERT_TRUE(pipeline.wait_for_message(GST_MESSAGE_ERROR));
    EXPECT_TRUE(are_numbered(pipeline.frames(), 2));
    // Any other refusal would make a source post an error of its own.
    EXPECT_EQ(pipeline.push({}), GST_FLOW_ERROR);

    model.fail_from(0, nullptr);
    pipeline.flush();
    EXPECT_EQ(pipeline.push({}), GST_FLOW_OK);
    EXPECT_TRUE(pipeline.wait_for_frames(3));
    pipeline.only_error();
}

TEST(Flush, AfterAnErrorHeedsTheCapsThatCameMeanwhile) {
    for (const bool run_fails : {true, false}) {
        SCOPED_TRACE(run_fails ? "npuinfer" : "npuyolodecode");
        ScriptedModel model;
        model.fail_from(0, run_fails ? device_lost() : nullptr);
        // With an interval, npuinfer reads the pixels itself.
        Pipeline pipeline(model.detect("interval=2") + "name=decode classes=unicorn");
        pipeline.push({});
        ASSERT_TRUE(pipeline.wait_for_message(GST_MESSAGE_ERROR));
        const Scene next{"RGB", {240, 300}};
        pipeline.announce(next);
        gst_pad_peer_query(pipeline.source(), MiniRef<GstQuery>(gst_query_new_drain()).get());

        model.fail_from(0, nullptr);
        g_object_set(pipeline.element("decode"), "classes", "", nullptr);
        pipeline.flush();
        pipeline.push(next);
        gst_pad_peer_query(pipeline.source(), MiniRef<GstQuery>(gst_query_new_drain()).get());
        ASSERT_EQ(pipeline.frames().size(), 1U);
        EXPECT_TRUE(has_box_on(pipeline.frames()[0], next.object));
    }
}

TEST(FailingSink, GetsNoMoreFramesAndStopsTheSource) {
    ScriptedModel model;
    Pipeline pipeline(model.detect("requests=4") + "! identity error-after=1");
    model.hold();
    pipeline.push_numbered(4);
    model.release_all();
    gst_pad_peer_query(pipeline.source(), MiniRef<GstQuery>(gst_query_new_drain()).get());
    EXPECT_EQ(pipeline.push({}), GST_FLOW_ERROR);
    EXPECT_THAT(pipeline.only_error(), HasSubstr("identity: "));
}

} // namespace
} // namespace npu::test
