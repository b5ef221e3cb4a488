// Raw outputs, for programs that decode them themselves.

#include <gmock/gmock.h>

#include "npu/network.h"
#include "npu/pipeline.h"
#include "rig/scene.h"
#include "rig/scripted_model.h"
#include "support/checks.h"

namespace npu::test {

namespace {

using testing::HasSubstr;

/// The scripted model's first row begins with its corners.
Box box_in(const Outputs& outputs) {
    const TensorView& rows = outputs.tensors.at(0);
    return outputs.to_frame(Box{rows.at(0), rows.at(1), rows.at(2), rows.at(3)});
}

std::vector<uint8_t> bytes_of(const Scene& scene) {
    const auto buffer = scene.paint();
    std::vector<uint8_t> bytes(gst_buffer_get_size(buffer.get()));
    gst_buffer_extract(buffer.get(), 0, bytes.data(), bytes.size());
    return bytes;
}

/// More than a model has requests.
constexpr int kFrames = 12;

TEST(Tensors, OfFramesLeadBackToThemAndOutliveThePipeline) {
    const ScriptedModel model;
    std::vector<Outputs> kept;
    {
        npu::Pipeline pipeline("appsrc ! npupreprocess !" + model.infer() + "! appsink sync=false");
        for (int number = 0; number < kFrames; ++number) {
            const Scene scene = Scene::numbered(number);
            pipeline.push(image_of(PixelFormat::NV12, scene.size, bytes_of(scene).data()));
            const npu::Frame frame = pipeline.pull().value();
            kept.push_back(frame.tensors().at(0));
            EXPECT_THAT(error_of([&] { frame.results(); }), HasSubstr("npudecode"));
        }
    }
    EXPECT_EQ(kept[0].tensors[0].info->shape, (Dims{1, 300, 6}));
    for (int number = 0; number < kFrames; ++number)
        EXPECT_TRUE(lies_on(box_in(kept[number]), Scene::numbered(number).object, 3));
}

TEST(Tensors, ComeForEachRegionUntilADecoderTakesThem) {
    const ScriptedModel model;
    const Scene scene;
    const auto frame_after = [&](const std::string& elements) {
        npu::Pipeline pipeline("appsrc !" + elements + "! appsink sync=false");
        pipeline.push(image_of(PixelFormat::NV12, scene.size, bytes_of(scene).data()));
        return pipeline.pull().value();
    };
    const auto regions =
        frame_after("npupreprocess rectangles=\"0,0,40,40;60,40,160,140\" !" + model.infer())
            .tensors();
    ASSERT_EQ(regions.size(), 2U);
    EXPECT_TRUE(lies_on(box_in(regions[1]), scene.object, 3));
    EXPECT_THAT(error_of([&] { frame_after(model.detect()).tensors(); }),
                HasSubstr("before any decoder"));
}

NetworkOptions scripted() {
    NetworkOptions options;
    options.backend = "scripted";
    return options;
}

TEST(Tensors, OfANetworkMayBeKept) {
    const ScriptedModel model;
    std::vector<Outputs> kept;
    {
        Network network(model.path(), scripted());
        for (int number = 0; number < kFrames; ++number) {
            const Scene scene = Scene::numbered(number);
            kept.push_back(
                network.infer(image_of(PixelFormat::NV12, scene.size, bytes_of(scene).data())));
        }
    }
    for (int number = 0; number < kFrames; ++number)
        EXPECT_TRUE(lies_on(box_in(kept[number]), Scene::numbered(number).object, 3));
}

TEST(Network, SignsItsResultsAndTakesAnySetting) {
    const ScriptedModel model;
    const Scene scene;
    const auto bytes = bytes_of(scene);
    const Image image = image_of(PixelFormat::NV12, scene.size, bytes.data());
    NetworkOptions options = scripted();
    options.settings.set("resize", "stretch");
    Network network(model.path(), options);
    EXPECT_EQ(network.infer(image).placement.target, (Rect{0, 0, 128, 128}));
    const Results results = network.run(image);
    EXPECT_NE(results.stages.at(0).name, "");
    EXPECT_EQ(results.objects.at(0).stage, results.stages[0].name);

    options.settings.set("rezise", "crop");
    EXPECT_THAT(error_of([&] { Network(model.path(), options).run(image); }), HasSubstr("rezise"));
}

} // namespace

} // namespace npu::test
