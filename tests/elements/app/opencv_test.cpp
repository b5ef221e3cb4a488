#include "npu/opencv.h"
#include "npu/pipeline.h"
#include "support/checks.h"

namespace npu::test {

TEST(EmbeddingOpenCv, TakesARegionOfAMatThroughAPipelineAndBack) {
    for (const int type : {CV_8UC1, CV_8UC3, CV_8UC4}) {
        cv::Mat whole(60, 80, type);
        cv::randu(whole, 0, 256);
        const cv::Mat region = whole(cv::Rect(3, 5, 41, 31));

        npu::Pipeline pipeline("appsrc ! appsink sync=false");
        pipeline.push(image_of(region));
        EXPECT_EQ(cv::norm(mat_of(pipeline.pull().value().image()), region), 0);
    }
}

TEST(EmbeddingOpenCv, RefusesWhatIsNoPicture) {
    using testing::HasSubstr;
    EXPECT_THAT(error_of([] { image_of(cv::Mat()); }), HasSubstr("empty"));
    EXPECT_THAT(error_of([] { image_of(cv::Mat(4, 4, CV_32FC3)); }), HasSubstr("CV_8UC3"));
    const uint8_t pixels[12] = {};
    for (const PixelFormat format : {PixelFormat::NV12, PixelFormat::RGB, PixelFormat::xBGR}) {
        const Image image = image_of(format, {1, 2}, pixels);
        EXPECT_THAT(error_of([&] { mat_of(image); }), HasSubstr("format=BGR"));
    }
}

} // namespace npu::test
