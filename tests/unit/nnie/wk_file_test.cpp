// The reader alone, with neither a board nor its stand-in.

#include "backends/nnie/network.h"
#include "base/file.h"
#include "support/checks.h"
#include "support/wk_checksum.h"

namespace npu::test {
namespace {

using testing::ElementsAre;

Signature describe(std::string_view bytes) {
    return nnie::connect(nnie::read_wk(bytes, "m.wk"), "m.wk").signature;
}

void put(std::string& file, size_t at, uint32_t number) {
    for (int byte = 0; byte < 4; ++byte)
        file[at + byte] = static_cast<char>(number >> 8 * byte);
}

constexpr size_t kParameters = 192 + 16 + 2 * 64;
constexpr size_t kLayers = kParameters + 32;

/// One segment from a picture of 3x20x50 to a tensor of 7x5x13.
std::string smallest_file() {
    std::string file(kLayers + 48, '\0');
    const std::pair<size_t, uint32_t> numbers[] = {
        {8, 192},  {16, 0x02010101}, {48, 0x100}, {52, kParameters}, {56, 32},  {176, 32},
        {180, 48}, {192, 0x010100},  {200, 16},   {204, 16},         {208, 20}, {212, 50},
        {216, 3},  {220, 0x10000},   {272, 5},    {276, 13},         {280, 7},  {284, 1}};
    for (const auto& [at, number] : numbers)
        put(file, at, number);
    return with_wk_checksum(file);
}

TEST(WkFile, GivesPaddedRowsOfPixelsAndOfFixedPoint) {
    const Signature signature = describe(smallest_file() + "trailing bytes are allowed");
    EXPECT_THAT(signature.input.shape, ElementsAre(1, 3, 20, 50));
    EXPECT_THAT(signature.input.strides, ElementsAre(3840, 1280, 64, 1));
    EXPECT_TRUE(signature.takes_raw_pixels);
    ASSERT_EQ(signature.outputs.size(), 1U);
    EXPECT_THAT(signature.outputs[0].shape, ElementsAre(1, 7, 5, 13));
    EXPECT_THAT(signature.outputs[0].strides, ElementsAre(2240, 320, 64, 4));
    EXPECT_EQ(signature.outputs[0].quantization.scale, 1 / 4096.F);
}

TEST(WkFile, EveryTruncationAndEveryFlippedBitIsNoticed) {
    const std::string file = smallest_file();
    for (size_t size = 0; size < file.size(); ++size)
        EXPECT_THROW(describe(file.substr(0, size)), Error) << size;
    for (size_t bit = 0; bit < 8 * kLayers; ++bit) {
        std::string damaged = file;
        damaged[bit / 8] ^= 1 << bit % 8;
        EXPECT_THROW(describe(damaged), Error) << bit;
    }
}

TEST(WkFile, AWildByteUnderAValidCrcGivesAnErrorOrASoundSignature) {
    int refused = 0;
    for (size_t at = 4; at < kParameters; ++at) {
        for (const char value : {'\0', '\1', '\2', '\x11', '\x7f', '\xff'}) {
            std::string file = smallest_file();
            file[at] = value;
            try {
                const TensorInfo output = describe(with_wk_checksum(file)).outputs.at(0);
                EXPECT_GT(output.element_count(), 0) << at;
                EXPECT_LE(output.byte_size(), UINT32_MAX) << at;
            } catch (const Error& error) {
                EXPECT_TRUE(g_utf8_validate(error.what(), -1, nullptr)) << at;
                ++refused;
            }
        }
    }
    EXPECT_GT(refused, 200);
}

TEST(WkFile, ReadsPublishedModels) {
    const std::string folder = path_in("GST_NPU_TEST_DATA", "nnie/");
    if (folder.empty())
        GTEST_SKIP() << "GST_NPU_TEST_DATA names no folder";
    const auto tensors_of = [&](const char* name) {
        const Signature signature = describe(MappedFile(folder + name, "model").bytes());
        std::vector<std::string> tensors{signature.input.name + to_string(signature.input.shape)};
        for (const TensorInfo& output : signature.outputs)
            tensors.push_back(output.name + to_string(output.shape));
        return tensors;
    };

    EXPECT_THAT(tensors_of("inst_mnist_cycle.wk"), ElementsAre("data[1,1,28,28]", "prob[1,10]"));
    EXPECT_THAT(tensors_of("ENet_cityscapes.wk"),
                ElementsAre("data[1,3,512,1024]", "deconv6_0_0[1,33,512,1024]"));
    EXPECT_THAT(tensors_of("two12.wk"), ElementsAre("data[1,3,64,64]", "out[1,4,8,8]"));
    EXPECT_THAT(tensors_of("mnet_640_inst.wk"),
                ElementsAre("data[1,3,640,640]", "face_rpn_bbox_pred_stride32[1,8,20,20]",
                            "face_rpn_bbox_pred_stride16[1,8,40,40]",
                            "face_rpn_bbox_pred_stride8[1,8,80,80]",
                            "face_rpn_landmark_pred_stride32[1,20,20,20]",
                            "face_rpn_landmark_pred_stride16[1,20,40,40]",
                            "face_rpn_landmark_pred_stride8[1,20,80,80]",
                            "face_rpn_cls_prob_reshape_strid[1,4,20,20]",
                            "face_rpn_cls_prob_reshape_strid[1,4,40,40]",
                            "face_rpn_cls_prob_reshape_strid[1,4,80,80]"));
}

} // namespace
} // namespace npu::test
