// Outputs that Sophgo's simulator gave for published models, against an independent decoder.

#include <nlohmann/json.hpp>

#include "base/file.h"
#include "preprocess/placement.h"
#include "support/checks.h"
#include "support/synthetic_model.h"

namespace npu::test {
namespace {

constexpr Rect kDogPhoto{0, 0, 768, 576};

class Recorded : public testing::TestWithParam<const char*> {};

TEST_P(Recorded, DecodesToTheExpectedBoxes) {
    const auto folder = path_in("GST_NPU_TEST_DATA", concat("cvi/expected/", GetParam()));
    if (folder.empty())
        GTEST_SKIP() << "GST_NPU_TEST_DATA names no folder";
    const auto result = nlohmann::json::parse(read_text_file(folder + "/result.json", "result"));

    const bool packed = result["input"]["shape"][3] == 3;
    const Size size{result["input"]["shape"][packed ? 2 : 3],
                    result["input"]["shape"][packed ? 1 : 2]};
    SyntheticModel model(size);
    for (const auto& output : result["outputs"]) {
        const MappedFile file(concat(folder, "/out", model.tensors.size(), ".npy"), "tensor");
        auto& bytes = model.add(output["shape"], DataType::Int8, {output["qscale"]}).bytes;
        // The values end the file, after NumPy's header.
        std::memcpy(bytes.data(), file.bytes().end() - bytes.size(), bytes.size());
    }
    Outputs outputs = model.outputs();
    outputs.placement = place(kDogPhoto, 1, size, ResizeMode::Letterbox);

    std::vector<testing::Matcher<const Object&>> expected;
    for (const auto& found : result["detections"]) {
        const auto& box = found["xyxy"];
        expected.push_back(is_object(found["cls"], found["score"],
                                     clip({box[0], box[1], box[2], box[3]}, kDogPhoto), 0.2F));
    }
    EXPECT_THAT(Stream(model).objects(outputs), testing::UnorderedElementsAreArray(expected));
}

INSTANTIATE_TEST_SUITE_P(Cvi, Recorded,
                         testing::Values("pet035_dog", "yolov8n_coco_dog", "yolo11n_dog"));

} // namespace
} // namespace npu::test
