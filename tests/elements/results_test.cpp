// The decoder's settings, the npudetect bin, and what npupublish writes.

#include <clocale>
#include <regex>

#include <gmock/gmock.h>

#include "base/text.h"
#include "meta/meta.h"
#include "rig/pipeline.h"
#include "rig/scripted_model.h"
#include "support/checks.h"
#include "support/file_size_limit.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Decode, SettingsChangeWhilePlaying) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect() + "name=decode");
    int frames = 0;
    const auto objects_with = [&](const char* property, const char* value) {
        gst_util_set_object_arg(G_OBJECT(pipeline.element("decode")), property, value);
        pipeline.push({});
        EXPECT_TRUE(pipeline.wait_for_frames(++frames));
        return pipeline.frames().at(frames - 1).objects().size();
    };
    EXPECT_EQ(objects_with("score-threshold", "0.7"), 1U);
    EXPECT_EQ(objects_with("score-threshold", "0.8"), 0U);
    EXPECT_EQ(objects_with("score-threshold", "0.7"), 1U);
    EXPECT_EQ(objects_with("classes", "1,2"), 0U);
    EXPECT_EQ(objects_with("classes", "0"), 1U);
}

TEST(Detect, PassesPropertiesToAllThreeParts) {
    const ScriptedModel model;
    const ScratchFile labels("lamp\n");
    Pipeline pipeline("npudetect name=detect pad-value=0 labels=" + labels.path() +
                      model.properties());
    pipeline.push({});
    ASSERT_TRUE(pipeline.wait_for_frames(1));
    g_object_set(pipeline.element("detect"), "score-threshold", 0.9, nullptr);
    pipeline.push({});
    ASSERT_TRUE(pipeline.finish());

    const auto frames = pipeline.frames();
    EXPECT_TRUE(has_box_on(frames.at(0), Scene().object));
    EXPECT_EQ(model.input_at(0, 0)[0], 0);
    EXPECT_EQ(frames.at(0).objects().at(0).label, "lamp");
    EXPECT_TRUE(frames.at(1).objects().empty());
}

TEST(Infer, ReportsWhatItAssumed) {
    const ScriptedModel model;
    Pipeline pipeline(model.detect());
    pipeline.run({});
    GlibError info;
    gst_message_parse_info(pipeline.messages(GST_MESSAGE_INFO).at(0).get(), info.out(), nullptr);
    EXPECT_THAT(info->message, AllOf(HasSubstr(model.path()), HasSubstr("color-order=rgb")));
}

constexpr std::string_view kFirstLine =
    R"({"version":1,"frame":0,"pts_ns":0,"width":128,"height":128,"objects":[{"class_id":0,)"
    R"("label":"class 0","score":0.75,"box":[10.0,20.0,40.0,60.0]}]})";
constexpr std::string_view kSecondLine =
    R"({"version":1,"frame":1,"pts_ns":40000000,"width":128,"height":128,"objects":[]})";

std::string both_lines() {
    return concat(kFirstLine, "\n", kSecondLine, "\n");
}

/// The rig's source is live, so each line must have the time of day.
std::string timeless(const std::string& lines) {
    const std::regex time(R"("unix_ms":\d{13},)");
    const auto count_of = [&](const std::regex& pattern) {
        return std::distance(std::sregex_iterator(lines.begin(), lines.end(), pattern), {});
    };
    EXPECT_EQ(count_of(time), count_of(std::regex("version")));
    return std::regex_replace(lines, time, "");
}

class Publish : public testing::Test {
protected:
    /// Plays the frames of the two lines above, and gives the JSON that was posted.
    std::vector<std::string> play(const std::string& settings, const std::string& infer = "") {
        Pipeline pipeline(model_.detect(infer) + "! npupublish " + settings);
        pipeline.push({"RGB", {128, 128}, {10, 20, 30, 40}});
        pipeline.push({"RGB", {128, 128}, {}});
        EXPECT_TRUE(pipeline.finish());

        std::vector<std::string> posted;
        for (const auto& message : pipeline.messages(GST_MESSAGE_ELEMENT)) {
            EXPECT_TRUE(gst_message_has_name(message.get(), "npu-results"));
            posted.emplace_back(timeless(
                gst_structure_get_string(gst_message_get_structure(message.get()), "json")));
        }
        return posted;
    }

    ScriptedModel model_;
    ScratchFile file_{"old\n"};
    std::string to_file_ = "location=" + file_.path();
};

TEST_F(Publish, ReplacesAFile) {
    EXPECT_THAT(play(to_file_), ElementsAre());
    EXPECT_EQ(timeless(file_.content()), both_lines());
}

TEST_F(Publish, Appends) {
    play(to_file_ + " append=true");
    EXPECT_EQ(timeless(file_.content()), "old\n" + both_lines());
}

TEST_F(Publish, WritesToStandardOutput) {
    testing::internal::CaptureStdout();
    play("location=-");
    EXPECT_EQ(timeless(testing::internal::GetCapturedStdout()), both_lines());
}

TEST_F(Publish, PostsMessagesWithoutAFileOrOnRequest) {
    EXPECT_THAT(play(""), ElementsAre(kFirstLine, kSecondLine));
    EXPECT_THAT(play(to_file_ + " post-messages=true"), ElementsAre(kFirstLine, kSecondLine));
    EXPECT_EQ(timeless(file_.content()), both_lines());
}

TEST_F(Publish, LabelsStayTheTextTheyAre) {
    for (const auto& [label, json] : {std::pair{R"(<b>&"%s)", R"("label":"<b>&\"%s")"},
                                      {"自行车", R"("label":"自行车")"},
                                      {"велосипед", R"("label":"велосипед")"},
                                      {"دراجة", R"("label":"دراجة")"}}) {
        const ScratchFile labels(concat(label, "\n"));
        EXPECT_THAT(play("! npuoverlay", "labels=" + labels.path()).at(0), HasSubstr(json));
    }
}

TEST_F(Publish, MarksAFrameThatWasNotInferred) {
    Pipeline pipeline(model_.detect() + "! npupublish name=publish " + to_file_ + " ! npuoverlay");
    pipeline.probe(pipeline.pad("publish", "sink"), GST_PAD_PROBE_TYPE_BUFFER, [](auto* info) {
        if (GST_BUFFER_OFFSET(info->data) == 1)
            gst::Attachment<Results>::remove_from(GST_BUFFER(info->data));
        return GST_PAD_PROBE_OK;
    });
    pipeline.push_numbered(2);
    ASSERT_TRUE(pipeline.finish());
    EXPECT_THAT(file_.content(), EndsWith("\"objects\":[],\"inferred\":false}\n"));
}

TEST_F(Publish, EmptyStreamEmptiesTheFile) {
    Pipeline pipeline("videotestsrc num-buffers=0 !" + model_.detect() + "! npupublish " +
                      to_file_);
    ASSERT_TRUE(pipeline.finish());
    EXPECT_EQ(timeless(file_.content()), "");
}

TEST_F(Publish, FailureBeforeTheFirstLineKeepsTheFile) {
    // The stream has ended by the time the decoder fails.
    Pipeline pipeline(model_.detect() + "classes=unicorn ! npupublish " + to_file_);
    pipeline.push({});
    pipeline.send(gst_event_new_eos());
    EXPECT_THAT(pipeline.only_error(), HasSubstr("unicorn"));
    EXPECT_EQ(timeless(file_.content()), "old\n");
    EXPECT_TRUE(pipeline.messages(GST_MESSAGE_EOS).empty());
}

TEST_F(Publish, DiskThatFillsLeavesWholeLines) {
    Pipeline pipeline("videotestsrc !" + model_.detect() + "! npupublish " + to_file_);
    // The first frame comes before the limit, for ORC puts videotestsrc's code into a file.
    pipeline.set_state(GST_STATE_PAUSED);
    gst_element_get_state(pipeline.bin(), nullptr, nullptr, GST_CLOCK_TIME_NONE);
    {
        const FileSizeLimit limit(1000);
        pipeline.set_state(GST_STATE_PLAYING);
        pipeline.wait_for_message(GST_MESSAGE_ERROR);
    }
    EXPECT_THAT(pipeline.only_error(),
                AllOf(HasSubstr(file_.path()), HasSubstr("Free some space")));
    EXPECT_THAT(file_.content(), AllOf(StartsWith("{\"version\""), EndsWith("]}\n")));
}

TEST_F(Publish, FlushEndsTracksAndStays) {
    const ScratchFile zones("[all]\narea=0,0; 320,0; 320,240; 0,240");
    Pipeline pipeline(model_.detect() + "! nputrack ! npuzones location=" + zones.path() +
                      " ! npupublish events-only=true " + to_file_);
    pipeline.push({});
    pipeline.push({});
    ASSERT_TRUE(pipeline.wait_for_frames(2));
    pipeline.flush();
    pipeline.push({});
    ASSERT_TRUE(pipeline.finish());
    const auto frames = pipeline.frames();
    EXPECT_EQ(frames.at(1).objects().at(0).track_id, frames[0].objects().at(0).track_id);
    EXPECT_GT(frames.at(2).objects().at(0).track_id, frames[0].objects().at(0).track_id);
    EXPECT_THAT(file_.content(),
                testing::MatchesRegex("[^\n]*enter[^\n]*\n[^\n]*leave[^\n]*enter[^\n]*\n"));
}

/// Few systems have such a locale installed, but most can compile one.
class DecimalComma {
public:
    DecimalComma() {
        const std::string command = "localedef -i de_DE -f ISO-8859-1 " + folder_.path_of("comma");
        g_spawn_command_line_sync(command.c_str(), nullptr, nullptr, nullptr, nullptr);
        g_setenv("LOCPATH", folder_.path_of("").c_str(), TRUE);
        std::setlocale(LC_NUMERIC, "comma");
        g_unsetenv("LOCPATH");
    }

    ~DecimalComma() { std::setlocale(LC_NUMERIC, "C"); }

private:
    TemporaryFolder folder_;
};

TEST_F(Publish, IgnoresADecimalComma) {
    const DecimalComma locale;
    if (std::localeconv()->decimal_point != std::string(","))
        GTEST_SKIP() << "localedef cannot make de_DE";

    Pipeline pipeline("npupreprocess mean=0.5 scale=0.004 !" + model_.infer() +
                      "! npuyolodecode ! npupublish " + to_file_);
    pipeline.run({"RGB", {128, 128}, {10, 20, 30, 40}});
    EXPECT_NEAR(model_.input_at(0, 0)[0], 39.5 * 0.004, 1e-4);
    EXPECT_EQ(timeless(file_.content()), concat(kFirstLine, "\n"));
}

} // namespace
} // namespace npu::test
