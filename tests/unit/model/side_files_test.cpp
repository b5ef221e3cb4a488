#include "base/file.h"
#include "base/shared_library.h"
#include "decoders/registry.h"
#include "model/labels.h"
#include "model/modelinfo.h"
#include "support/checks.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> labels_in(std::string_view content, int class_count = 3) {
    return fit_labels(read_labels(TemporaryFolder().write("labels.txt", content)), class_count);
}

std::vector<std::string> yaml_labels_in(std::string_view content) {
    return read_labels(TemporaryFolder().write("data.yaml", content)).names;
}

TEST(Labels, ReadTheSameHoweverTheyWereSaved) {
    for (const char* content : {
             "cat\nhot dog\n7up\n",
             "cat\nhot dog\n7up",
             "\uFEFFcat\r\nhot dog\r\n7up\r\n\r\n\r\n",
             "cat\rhot dog\r7up\r",
             "\n  cat \n\n\thot dog\n7up  \n",
             "0 cat\n1 hot dog\n2 7up\n",
             "1: cat\n2: hot dog\n3: 7up\n",
             "0,\"cat\"\n1,\"hot dog\"\n2,\"7up\"\n",
             "0\tcat\n1\thot dog\n2\t7up\n",
             "cat;hot dog;7up;\n",
             "\"cat\", \"hot dog\", \"7up\"",
             "“cat”\n‘hot dog’\n„7up“\n",
             "“cat”, “hot dog”, “7up”",
             "cat\u00A0\n\uFEFFhot dog\n\u200B7up\n\u00A0\n",
             "# Of the second training\ncat\nhot dog\n7up\n",
             "# Id and name\n0 cat,\n1 hot dog,\n2 7up\n",
             "cat;;\r\nhot dog;;\r\n7up;;\r\n;;\r\n",
             "  \"cat\",\n  \"hot dog\",\n  \"7up\"\n",
         })
        EXPECT_THAT(labels_in(content), ElementsAre("cat", "hot dog", "7up")) << content;
}

TEST(Labels, ComeAsPythonAndJsonWriteThem) {
    for (const char* content : {
             "['cat', 'hot dog', '7up']\n",
             "[cat, hot dog, 7up]",
             "[\n  \"cat\",\n  \"hot\\u0020dog\",\n  \"7up\",\n]\n",
             "{0: 'cat',\n 1: 'hot dog',\n 2: '7up'}",
             R"({"2":"7up","0":"cat","1":"hot dog"})",
             R"({"1": "cat", "2": "hot dog", "3": "7up"})",
             R"({"hot dog": 1, "7up": 2, "cat": 0})",
         })
        EXPECT_THAT(labels_in(content), ElementsAre("cat", "hot dog", "7up")) << content;
}

TEST(Labels, ComeAsYamlWritesThem) {
    if (!file_exists(module_path("formats/libyaml-parser.so")))
        GTEST_SKIP() << "built without libyaml";
    for (const char* content : {
             "# Mine\r\nnames: # Three\r\n  0: cat\r\n\r\n  2: '7up'\r\n  1: hot dog # Food\r\n",
             "names:\n- cat\n- \"hot dog\"\n- 7up\nnc: 3\ndownload: |\n  names: [x]\n",
             "cat\nhot dog\n7up\n",
         })
        EXPECT_THAT(yaml_labels_in(content), ElementsAre("cat", "hot dog", "7up")) << content;
    EXPECT_THAT(
        labels_in(
            "nc: 3\nnames: ['cat', 'hot dog',\n        7up]  # All\n\nroboflow:\n  version: 1\n"),
        ElementsAre("cat", "hot dog", "7up"));
    EXPECT_THAT(labels_in("names: ['it''s', 'a\\b', c#]"), ElementsAre("it's", "a\\b", "c#"));

    EXPECT_THAT(error_of([] { yaml_labels_in("names: {1: a, 2: b, 3: c}"); }), HasSubstr("from 0"));
    for (const char* names : {"names: [a, b, c", "names: ['a]"})
        EXPECT_THAT(error_of([&] { yaml_labels_in(names); }), HasSubstr("not valid YAML")) << names;
    for (const char* names : {"names: [[a], b]", "names:\n- a: b"})
        EXPECT_THAT(error_of([&] { yaml_labels_in(names); }), HasSubstr("no plain list")) << names;
}

TEST(Labels, KeepNamesThatLookLikeSyntax) {
    for (const std::vector<std::string>& names : std::vector<std::vector<std::string>>{
             {"# 1", "C#", "# of items"},
             {"Date:", "Names:", "total"},
             {"names: first", "names: last"},
             {"[", "]"},
             {"[unknown]", "# 1"},
             {"[unknown]"},
             {"[left, right]"},
             {"\"a\" or \"b\"", "c"},
             {"\u00A0", "cat"},
         }) {
        const std::string text = join(names, "\n");
        EXPECT_EQ(labels_in(text, names.size()), names);
        // An end-to-end detector does not tell how many classes it has.
        if (names.size() > 1) {
            EXPECT_EQ(read_labels(TemporaryFolder().write("labels.txt", text)).names, names);
        }
    }
    EXPECT_THAT(labels_in(R"("a\b", c: d)", 2), ElementsAre("a\\b", "c: d"));
}

TEST(Labels, KeepNumbersAndCommasThatBelongToTheName) {
    EXPECT_THAT(labels_in("0\n1\n2\n"), ElementsAre("0", "1", "2"));
    EXPECT_THAT(labels_in("1 euro\n2 euro\n5 euro\n"), ElementsAre("1 euro", "2 euro", "5 euro"));
    EXPECT_THAT(labels_in("tabby, tabby cat\n", 1), ElementsAre("tabby, tabby cat"));
    EXPECT_THAT(labels_in("\"a, b\", \"c\"", 2), ElementsAre("a, b", "c"));
    EXPECT_THAT(labels_in(",\n;\n#\n"), ElementsAre(",", ";", "#"));
    EXPECT_THAT(labels_in("[a]\n#1\n[c]\n"), ElementsAre("[a]", "#1", "[c]"));
}

TEST(Labels, StayTheTextTheyAre) {
    EXPECT_THAT(labels_in("猫\nقطة\n<b>&\"%s\n"), ElementsAre("猫", "قطة", "<b>&\"%s"));
}

TEST(Labels, AWrongCountGivesBothCounts) {
    EXPECT_THAT(error_of([] { labels_in("a\nb\n"); }),
                AllOf(HasSubstr("labels.txt has 2 names"), HasSubstr("3 classes")));
    EXPECT_THAT(error_of([] { labels_in("id,name\n0,a\n1,b\n2,c\n"); }),
                HasSubstr(R"(from "id,name" to "2,c")"));
}

TEST(Labels, BadFilesNameTheCause) {
    EXPECT_THAT(error_of([] { labels_in("a\r\nb\r\nv\xE9lo\r\n"); }), HasSubstr("Line 3 "));
    EXPECT_THAT(error_of([] { labels_in({"\xFF\xFEx\0\n\0", 6}); }), HasSubstr("as UTF-8"));
    EXPECT_THAT(error_of([] { labels_in("{0: a, 1: b, 3: c}"); }), HasSubstr(R"("c" with "3")"));
    EXPECT_THAT(error_of([] { labels_in("{0: a, 1: b, 1: c}"); }), HasSubstr("each number once"));
    EXPECT_THAT(error_of([] { labels_in(" \n\n"); }), HasSubstr("is empty"));
    EXPECT_THAT(error_of([] { labels_in(std::string(kMaxTextFileSize + 1, 'a')); }),
                HasSubstr("larger than 4 MiB"));
    EXPECT_THAT(error_of([] { read_labels("/nonexistent.txt"); }), HasSubstr("No such file"));
    EXPECT_THAT(error_of([] { read_labels("/"); }), HasSubstr("folder"));
}

TEST(Names, AreTheSameWithAccentsApart) {
    EXPECT_TRUE(same_name("Vélo cargo", "ve\u0301lo\u00A0cargo"));
    EXPECT_FALSE(same_name("Δ", "δ"));
    EXPECT_FALSE(same_name("x²", "x2"));
    EXPECT_FALSE(same_name("vélo", "velo"));
    EXPECT_TRUE(same_name("V\xE9lo", "v\xE9lo"));
}

TEST(Values, LoseOnlyAPairOfQuotationMarks) {
    EXPECT_EQ(unquote(R"("pass";word")"), R"(pass";word)");
    EXPECT_EQ(unquote(R"("a", b, "c")"), R"("a", b, "c")");
}

class ModelInfoTest : public testing::Test {
protected:
    Statements read(std::string_view content) const {
        folder.write("net.onnx.modelinfo", content);
        return read();
    }

    Statements read() const {
        Signature signature;
        signature.input =
            TensorInfo::dense("images", DataType::Float32, {1, 3, kDynamic, kDynamic});
        signature.outputs = {TensorInfo::dense("heads", DataType::Float32, {1, 4, 8, 8})};
        return ModelInfo(folder.path_of("net.onnx"))
            .statements(signature, keys_of(built_in_decoders()));
    }

    TemporaryFolder folder;
};

TEST_F(ModelInfoTest, IsOptional) {
    EXPECT_THAT(read().settings.all(), IsEmpty());
}

TEST_F(ModelInfoTest, PrefersTheModelsWholeName) {
    folder.write("net.modelinfo", "[modelinfo]\nfamily=yolov6\n");
    EXPECT_EQ(read().settings.text("family"), "yolov6");
    EXPECT_EQ(read("[modelinfo]\nfamily=yolox\n").settings.text("family"), "yolox");
}

TEST_F(ModelInfoTest, ReadsUpstreamsFile) {
    const Statements stated = read("[modelinfo]\nversion=1.0\ngroup-id=yolo-v8-out\n"
                                   "[x]\nid=in\ndir=input\ntype=float32\ndims=1,3,384,640\n"
                                   "ranges=-1.0,1.0\n"
                                   "[output0]\nid=yolo-v8-out\ndir=output\ntype=float32\n"
                                   "dims=1,84,8400\ndims-order=col-major\n");
    EXPECT_EQ(stated.settings.text("family"), "yolov8");
    EXPECT_EQ(stated.settings.text("input-size"), "640x384");
    EXPECT_THAT(stated.settings.numbers("mean"), ElementsAre(FloatNear(127.5F, 1e-3F)));
    EXPECT_THAT(stated.settings.numbers("scale"), ElementsAre(FloatNear(2 / 255.F, 1e-7F)));
    EXPECT_THAT(stated.warnings, IsEmpty());
}

TEST_F(ModelInfoTest, ReadsEveryKeyAsPeopleTypeIt) {
    const Statements stated =
        read("\xEF\xBB\xBF# mine\r\n[ModelInfo]\r\n  Family = \"YOLOv11\" \r\n"
             "names=a\\;b; 猫 ;\r\nclass_count=2\r\nanchors=10,13, 16.5 30\r\n"
             "Scores=Probabilities\r\ncoordinates=normalized\r\n\r\n"
             "[images]\r\nmean=1, 2, 3\r\nscale=1/255\r\nCOLOR_ORDER=BGR\r\n"
             "resize=Top Left\r\npad-value=0\r\nlayout=NHWC\r\n"
             "[heads]\r\nrole=boxes");
    EXPECT_EQ(stated.settings.text("family"), "yolov8");
    EXPECT_THAT(stated.labels->names, ElementsAre("a;b", "猫"));
    EXPECT_EQ(stated.settings.number("class-count"), 2);
    EXPECT_THAT(stated.settings.numbers("anchors"), ElementsAre(10, 13, 16.5, 30));
    EXPECT_EQ(stated.settings.text("scores"), "probabilities");
    EXPECT_EQ(stated.settings.text("coordinates"), "normalized");
    EXPECT_EQ(stated.settings.text("layout"), "nhwc");
    EXPECT_EQ(stated.settings.text(role_key("heads")), "boxes");
    EXPECT_EQ(PixelHints::in(stated.settings).over({}),
              (PixelSettings{ColorOrder::Bgr,
                             {1, 2, 3},
                             {1 / 255.F, 1 / 255.F, 1 / 255.F},
                             ResizeMode::TopLeft,
                             0}));
    EXPECT_THAT(stated.warnings, IsEmpty());
}

TEST_F(ModelInfoTest, TakesNamesInQuotationMarks) {
    for (const char* names :
         {R"("a;b c")", R"("a"; "b c")", "'a';b c", "0 a;1 b c", "“a;b c”", "['a', 'b c']"})
        EXPECT_THAT(read(concat("[modelinfo]\nnames=", names)).labels->names,
                    ElementsAre("a", "b c"));
}

TEST_F(ModelInfoTest, DropsCommentsAfterValues) {
    const Statements stated =
        read("[modelinfo]\ngroup-id=yolox-out # Upstream's\nnames=a # b;bay #2\n"
             "[Images]\n\u00A0color-order =\u00A0“bgr”\t#OpenCV\n");
    EXPECT_EQ(stated.settings.text("family"), "yolox");
    EXPECT_THAT(stated.labels->names, ElementsAre("a # b", "bay #2"));
    EXPECT_EQ(PixelHints::in(stated.settings).color_order, ColorOrder::Bgr);
    EXPECT_THAT(stated.warnings, IsEmpty());
    EXPECT_THAT(fit_labels(*read("[modelinfo]\nnames=a;b; # Two").labels, 2),
                ElementsAre("a", "b"));
}

TEST_F(ModelInfoTest, KeepsNamesAndPathsThatLookLikeSyntax) {
    const auto names_in = [&](const char* line) {
        return read(concat("[modelinfo]\n", line)).labels->names;
    };
    EXPECT_THAT(names_in("names=C;C #"), ElementsAre("C", "C #"));
    EXPECT_THAT(read().warnings, ElementsAre(HasSubstr("line of its own")));
    EXPECT_THAT(names_in(R"(names=&lt\;;a,;b;)"), ElementsAre("&lt;", "a,", "b"));
    EXPECT_THAT(names_in(R"(names="a" x;"b")"), ElementsAre("\"a\" x", "b"));

    folder.write("set #b.txt", "a\nb\n");
    for (const char* line : {"labels=set #b.txt", "labels=\"set #b.txt\" # New"})
        EXPECT_THAT(names_in(line), ElementsAre("a", "b")) << line;
}

TEST_F(ModelInfoTest, WarnsOfAKeyThatStandsTwice) {
    for (const char* again : {"resize=crop", "Resize=crop", "[heads]\n[images]\nresize=crop"}) {
        const Statements stated = read(concat("[images]\nresize=stretch\n", again));
        EXPECT_EQ(PixelHints::in(stated.settings).resize, ResizeMode::Crop);
        EXPECT_THAT(stated.warnings, ElementsAre(HasSubstr("more than once"))) << again;
    }
}

TEST_F(ModelInfoTest, WarnsOfAFileThatNotepadHasRenamed) {
    folder.write("net.onnx.modelinfo.txt", "[modelinfo]\nfamily=yolox\n");
    EXPECT_THAT(read().warnings, ElementsAre(HasSubstr("net.onnx.modelinfo.txt is not read")));
}

TEST_F(ModelInfoTest, AMeanLeavesTheScaleAlone) {
    EXPECT_FALSE(read("[images]\nmean=0\n").settings.find("scale"));
}

TEST_F(ModelInfoTest, FindsLabelsBesideItself) {
    folder.write("my names.txt", "a\nb\n");
    EXPECT_THAT(read("[modelinfo]\nlabels=my names.txt\n").labels->names, ElementsAre("a", "b"));
}

TEST_F(ModelInfoTest, WarnsOfAKeyThatItIgnores) {
    EXPECT_THAT(read("[images]\ncolour-order=bgr\n").warnings,
                ElementsAre(HasSubstr("colour-order in [images]")));
    EXPECT_THAT(read("[modelinfo]\nresize=stretch\n").warnings,
                ElementsAre(HasSubstr("resize in [modelinfo]")));
}

TEST_F(ModelInfoTest, ErrorsNameTheFileAndTheCause) {
    const std::pair<const char*, const char*> cases[] = {
        {"family=yolox\n", "[section]"},
        {"[modelinfo]\nfamily: yolox\n", "Line 2"},
        {"[modelinfo]\nversion=2.0\n", "version 1.0"},
        {"[modelinfo]\nfamily=rcnn\n", "yolov8"},
        {"[modelinfo]\nclass-count=0\n", "class-count"},
        {"[modelinfo]\nanchors=1,2,3\n", "pairs"},
        {"[modelinfo]\nnames=a\nlabels=b\n", "Remove one"},
        {"[modelinfo]\nnames=a\\q\n", "backslash"},
        {"[modelinfo]\nnames=C:\\data\\\n", "ends in a backslash"},
        {"[modelinfo]\nnames=v\xE9lo\n", "Line 2"},
        {"[images]\nmean=0,5\n", "point for decimals"},
        {"[images]\nscale=1/0\n", "not a number"},
        {"[images]\nranges=0,0,1,0\n", "min,max"},
        {"[images]\nranges=0,1\nmean=3\n", "either"},
        {"[images]\npad-value=256\n", "0 to 255"},
        {"[other]\nrole=boxes\n", "heads"},
    };
    for (const auto& entry : cases)
        EXPECT_THAT(error_of([&] { read(entry.first); }),
                    AllOf(HasSubstr("net.onnx.modelinfo"), HasSubstr(entry.second)));
}

} // namespace
} // namespace npu::test
