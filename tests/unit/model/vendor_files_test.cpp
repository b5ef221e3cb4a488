#include "model/vendor_files.h"

#include "decoders/common/shared_keys.h"
#include "infer/stage.h"
#include "model/input_keys.h"
#include "model/model_file.h"
#include "support/checks.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class VendorFiles : public testing::Test {
protected:
    VendorFiles() {
        model.input = TensorInfo::dense("in", DataType::Int8, {1, 100, 200, 3});
        model.outputs = {TensorInfo::dense("layer9_fixed", DataType::Int8, {1, 8, 8, 7}),
                         TensorInfo::dense("layer5_fixed", DataType::Int8, {1, 4, 4, 7})};
    }

    Statements read(const char* name) const {
        Keys keys = description_keys();
        add_keys(keys, pixel_keys());
        add_keys(keys, object_options());
        const std::string path = folder.path_of(name);
        return read_vendor_files(find_vendor_files(path, path), path, model, keys);
    }

    Settings prototxt(std::string_view text) const {
        folder.write("net.prototxt", text);
        return read("net.xmodel").settings;
    }

    TemporaryFolder folder;
    Signature model;
};

TEST_F(VendorFiles, APrototxtReadsTheSameHoweverItWasSaved) {
    for (const char* text : {
             "model { kernel { mean: 1 mean: 2 mean: 3 } yolo_v3_param { num_classes: 2 } }",
             "\uFEFF# Ours\r\nMODEL : {\r\n\r\nKernel : {mean : 1.0, mean:2; mean: 3f}\r\n"
             "yolo_v3_param { NUM_CLASSES : 2, } }",
             "model{kernel{name:'a } # b' mean:[1,2,3]}\ryolo_v3_param<num_classes:2>}",
         }) {
        const Settings stated = prototxt(text);
        EXPECT_EQ(stated.text("mean"), "3,2,1") << text;
        EXPECT_EQ(stated.text("class-count"), "2") << text;
    }
}

TEST_F(VendorFiles, TheLastLayerOfAYoloHasTheFirstAnchors) {
    const std::string rest = R"(biases: [1, 2, 30, 40] layer_name: "5" layer_name: "9" } })";
    EXPECT_THAT(prototxt("model { yolo_v3_param { num_classes: 2 " + rest).numbers("anchors"),
                ElementsAre(1, 2, 30, 40));
    EXPECT_THAT(error_of([&] { prototxt("model { yolo_v3_param { num_classes: 3 " + rest); }),
                AllOf(HasSubstr("net.prototxt"), HasSubstr("8 channels"), HasSubstr("[1,8,8,7]")));
}

TEST_F(VendorFiles, PriorsAreInCaffesOrderOrInTensorFlows) {
    const std::string block =
        "ssd_param { prior_box_param { layer_width: 4 layer_height: 5 offset: 0.5 "
        "min_sizes: 4 max_sizes: 9 aspect_ratios: [4, 16] flip: true } } }";
    EXPECT_EQ(prototxt("model { " + block).text("priors"),
              "4,5,50,20,0.5,4,4,6,6,8,2,2,8,16,1,1,16");
    EXPECT_EQ(prototxt("model { is_tf: true " + block).text("priors"),
              "4,5,50,20,0.5,9,9,4,4,8,2,16,1,2,8,1,16");
}

TEST_F(VendorFiles, ATensorFlowSsdHasItsAnchorsInASecondFile) {
    const char* text = "model { tfssd_param { feature_map_list: [2, 4, 1, 1] } }";
    EXPECT_THAT(error_of([&] { prototxt(text); }), HasSubstr("net_officialcfg.prototxt"));
    folder.write("net_officialcfg.prototxt", R"(model { ssd { num_classes: 90
        box_coder { faster_rcnn_box_coder { y_scale: 8 } } post_processing { score_converter: SIGMOID }
        anchor_generator { ssd_anchor_generator { min_scale: 0.25 max_scale: 0.25 aspect_ratios: 4
            reduce_boxes_in_lowest_layer: false } } } })");
    const Settings stated = prototxt(text);
    EXPECT_EQ(stated.text("family"), "tfssd");
    EXPECT_EQ(stated.text("class-count"), "91");
    EXPECT_EQ(stated.text("variances"), "0.1,0.125,0.2,0.2");
    EXPECT_EQ(stated.text("priors"), "4,2,50,50,0.5,50,12.5,25,25;1,1,200,100,0.5,50,12.5,50,50");
}

TEST_F(VendorFiles, ABadPrototxtIsRefusedWithItsName) {
    for (const std::string& text :
         {std::string("model { kernel {"), std::string("model { kernel { mean: one } }"),
          std::string("model {} model {}"), std::string(100'000, '{'), std::string(20 << 20, ' ')})
        EXPECT_THAT(error_of([&] { prototxt(text); }), HasSubstr("net.prototxt"))
            << text.substr(0, 40);
    EXPECT_THAT(prototxt("name: 'a Caffe network' layer { type: 'Input' }").all(), IsEmpty());
}

TEST_F(VendorFiles, LabelsOfVvasGoByTheirNumbersAndOnlyToTheirModel) {
    folder.write("label.json", "\uFEFF"
                               R"({"model-name": "net", "labels": [
        {"label": 1, "name": "dog"}, {"name": "cat", "label": 0}]})");
    EXPECT_THAT(read("net.xmodel").labels->names, ElementsAre("cat", "dog"));
    EXPECT_FALSE(read("other.xmodel").labels);
    EXPECT_THAT(read("other.xmodel").warnings, ElementsAre(HasSubstr("is for net")));
}

TEST_F(VendorFiles, SeeedsJsonNamesTheClasses) {
    folder.write("net.json", R"({"author": "x", "classes": ["cat", "a \"dog\""]})");
    EXPECT_THAT(read("net.cvimodel").labels->names, ElementsAre("cat", "a \"dog\""));
    folder.write("net.json", R"({"classes": ["cat")");
    EXPECT_THAT(read("net.cvimodel").warnings,
                ElementsAre(HasSubstr("net.json is not valid JSON")));
}

TEST_F(VendorFiles, AMudNamesItsModelAndIsFoundFromIt) {
    const std::string model_path = folder.write("net_int8.cvimodel", "weights");
    const std::string mud = folder.write(
        "pets.mud",
        "\uFEFF[Basic]\r\ntype = cvimodel\r\nmodel = net_int8.cvimodel\r\n\r\n[extra]\r\n"
        "model_type = YOLO11\r\ntype = pose\r\ninput_type = bgr\r\nmean = 1, 2, 3\r\n"
        "scale = 0.5, 0.5, 0.5\r\nlabels = cat, hot dog\r\n");
    EXPECT_EQ(find_model_file(mud), model_path);
    const Statements stated = read("net_int8.cvimodel");
    EXPECT_EQ(stated.settings.text("task"), "pose");
    EXPECT_EQ(stated.settings.text("color-order"), "bgr");
    EXPECT_EQ(stated.settings.text("mean"), "1,2,3");
    EXPECT_THAT(stated.labels->names, ElementsAre("cat", "hot dog"));

    folder.write("net_int8.mud", "[basic]\nmodel = other.cvimodel\n[extra]\nlabels = a, b\n");
    EXPECT_EQ(read("net_int8.cvimodel").labels->names[0], "cat");
    folder.write("rival.mud", "[basic]\nmodel = net_int8.cvimodel\n");
    EXPECT_THAT(read("net_int8.cvimodel").warnings,
                ElementsAre(HasSubstr("pets.mud"), HasSubstr("rival.mud")));

    folder.write("pets.mud", "[basic]\ntype = axmodel\nmodel_npu = net.axmodel\n");
    EXPECT_THAT(error_of([&] { find_model_file(mud); }), HasSubstr("for another chip"));
}

} // namespace
} // namespace npu::test
