// Colour blobs and histograms against the plain OpenCV steps, and the watch on a camera.

#include <opencv2/imgproc.hpp>

#include "base/text.h"
#include "support/checks.h"
#include "support/plain_colors.h"
#include "support/test_image.h"
#include "vision/camera_watch.h"
#include "vision/color_detector.h"

namespace npu::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const cv::Scalar kBlue(220, 20, 20);
const cv::Scalar kOrange(10, 130, 250);

Image image_of(const cv::Mat& pixels) {
    return {pixels.channels() == 1 ? PixelFormat::GRAY8 : PixelFormat::BGR,
            {pixels.cols, pixels.rows},
            {Plane{pixels.data, static_cast<ptrdiff_t>(pixels.step[0])}},
            {}};
}

Rect whole(const cv::Mat& pixels) {
    return {0, 0, pixels.cols, pixels.rows};
}

/// Patches of random colours that run into each other, with noise.
cv::Mat mottled(cv::Size size, int type = CV_8UC3) {
    cv::RNG random(size.area());
    cv::Mat coarse(size / 9 + cv::Size(2, 2), type);
    cv::Mat noise(size, type);
    random.fill(coarse, cv::RNG::UNIFORM, 0, 256);
    random.fill(noise, cv::RNG::UNIFORM, 0, 24);
    cv::Mat pixels;
    cv::resize(coarse, pixels, size);
    return pixels - noise;
}

cv::Mat mask_of(const Results& results) {
    const ClassMap& map = *results.segmentations.at(0).map;
    return cv::Mat(map.ids).reshape(1, map.size.height) != 0;
}

Results colors_in(const cv::Mat& bgr, const ColorSettings& settings = {}) {
    return ColorDetector().detect(image_of(bgr), whole(bgr), settings);
}

TEST(Colors, MaskAndBlobsEqualThePlainSteps) {
    ColorSettings settings;
    settings.max_detections = 10'000;
    ColorDetector detector;
    size_t blobs_seen = 0;
    for (const cv::Size size : {cv::Size(1283, 721), {64, 48}, {1, 1}, {1, 90}, {90, 2}}) {
        const cv::Mat bgr = mottled(size);
        const Results results = detector.detect(image_of(bgr), whole(bgr), settings);
        PlainColors plain;
        plain.run(bgr);
        EXPECT_EQ(cv::countNonZero(mask_of(results) != plain.mask), 0) << size;

        std::vector<std::array<float, 4>> expected;
        std::vector<std::array<float, 4>> found;
        for (int blob = 1; blob < plain.stats.rows; ++blob) {
            const cv::Vec4f rect = cv::Vec4i(plain.stats.ptr<int>(blob));
            expected.push_back({rect[0], rect[1], rect[2], rect[3]});
        }
        found.reserve(results.objects.size());
        for (const Object& object : results.objects)
            found.push_back(
                {object.box.x1, object.box.y1, object.box.width(), object.box.height()});
        std::sort(expected.begin(), expected.end());
        std::sort(found.begin(), found.end());
        EXPECT_EQ(found, expected) << size;
        blobs_seen += found.size();
    }
    EXPECT_GT(blobs_seen, 1000U);
}

TEST(Colors, ACropIsTakenAsAPictureOfItsOwn) {
    const cv::Mat bgr = mottled({200, 150});
    PlainColors plain;
    plain.run(bgr(cv::Rect(13, 7, 101, 99)).clone());
    const Results results = ColorDetector().detect(image_of(bgr), {13, 7, 101, 99}, {});
    EXPECT_EQ(cv::countNonZero(mask_of(results) != plain.mask), 0);
}

TEST(Colors, ABlobHasTheNameOfMostOfItsPixels) {
    cv::Mat bgr = cv::Mat::zeros(100, 100, CV_8UC3);
    bgr(cv::Rect(10, 10, 10, 30)) = kBlue;
    bgr(cv::Rect(20, 10, 20, 30)) = kOrange;
    bgr(cv::Rect(70, 5, 3, 3)) = kBlue;
    bgr(cv::Rect(70, 70, 2, 20)) = kBlue;
    const Results results = colors_in(bgr);
    EXPECT_THAT(results.objects, ElementsAre(is_object(3, 30 / 31.F, {10, 10, 40, 40}),
                                             is_object(1, 0.75F, {70, 5, 73, 8})));
    EXPECT_EQ(results.objects.at(0).label, "orange");
    EXPECT_EQ(results.segmentations.at(0).map->row(15)[15], 3);

    ColorSettings settings;
    settings.min_area = 10;
    EXPECT_EQ(colors_in(bgr, settings).objects.size(), 1U);
}

TEST(Colors, AreFoundInEveryFormatThatHasThem) {
    for (const FormatInfo& format : pixel_formats()) {
        TestImage frame(format.format, {65, 49}, kBt709, 7);
        frame.paint([](int x, int y) {
            return x >= 20 && x < 40 && y >= 10 ? Rgb{250, 130, 10} : Rgb{250, 250, 250};
        });
        const auto objects = ColorDetector().detect(frame.image(), {0, 0, 65, 49}, {}).objects;
        if (format.model == ColorModel::Gray)
            EXPECT_TRUE(objects.empty());
        else
            EXPECT_THAT(objects, ElementsAre(is_object(3, 0.96F, {20, 10, 40, 49}, 1)))
                << format.name;
    }
}

TEST(Colors, TheSmallestBeyondTheLimitAreDroppedAndCounted) {
    cv::Mat bgr = cv::Mat::zeros(260, 410, CV_8UC3);
    for (int index = 0; index < 1000; ++index) {
        const int side = index % 10 < 3 ? 5 : 3;
        bgr(cv::Rect(5 + index % 40 * 10, 5 + index / 40 * 10, side, side)) = kBlue;
    }
    const Results results = colors_in(bgr);
    EXPECT_EQ(results.stages.at(0).dropped, 700);
    ASSERT_EQ(results.objects.size(), 300U);
    for (const Object& object : results.objects)
        ASSERT_EQ(object.box.width(), 5);
}

TEST(ColorRanges, AHueThatRunsBackwardsGoesThroughRed) {
    cv::Mat bgr(20, 90, CV_8UC3, kOrange);
    bgr.colRange(0, 30) = cv::Scalar(0, 30, 255);
    bgr.colRange(70, 90) = cv::Scalar(30, 0, 255);
    EXPECT_THAT(
        colors_in(bgr, {"red:170,100,100-10,255,255"}).objects,
        ElementsAre(is_object(1, 0.96F, {0, 0, 30, 20}), is_object(1, 0.95F, {70, 0, 90, 20})));
}

TEST(ColorRanges, AreReadAsUsersTypeThem) {
    for (const char* text : {"sky:1,2,3-4,5,6;sky:7,8,9-10,11,12",
                             " sky = (1, 2, 3) - (4, 5, 6)\r\n\r\nSKY: [7 8 9] to [10 11 12];\r\n",
                             "'sky':1,2,3,4,5,6; sky:7:8:9:10:11:12"}) {
        const ColorRanges parsed = ColorRanges::parse(text);
        EXPECT_THAT(parsed.labels, ElementsAre("background", "sky")) << text;
        EXPECT_THAT(parsed.ranges.at(0).low, ElementsAre(1, 2, 3));
        EXPECT_THAT(parsed.ranges.at(1).high, ElementsAre(10, 11, 12));
    }
}

TEST(ColorRanges, MistakesAreNamed) {
    const std::pair<std::string, const char*> cases[] = {
        {" ; ", "holds no range"},
        {"1,2,3-4,5,6", "has no name"},
        {"a:1,2,3-4,5", "six numbers"},
        {"a:1,2,3-4,5,6,b:1,2,3-4,5,6", "semicolons"},
        {"a:200,0,0-260,255,255", "from 0 to 180"},
        {"a:0,0.5,0-10,1,1", "\"0.5\""},
        {"a:-10,0,0-10,255,255", "negative"},
        {"a:-10,0,0 to 10,255,255", "negative"},
        {"a:0,200,0-10,100,255", "below its start in saturation"},
        {"\xff:1,2,3-4,5,6", "UTF-8"},
        {join(std::vector<std::string>(33, "a:1,2,3-4,5,6"), ";"), "at most 32"},
    };
    for (const auto& test : cases)
        EXPECT_THAT(error_of([&] { ColorRanges::parse(test.first); }), HasSubstr(test.second));
}

std::vector<uint32_t> plain_histogram(const cv::Mat& pixels, int channel, int bins) {
    cv::Mat counts;
    cv::calcHist(std::vector{pixels}, {channel}, {}, counts, {bins}, {0, 256});
    return {counts.begin<float>(), counts.end<float>()};
}

TEST(Histograms, OfChannelsEqualOpenCvs) {
    const cv::Mat bgr = mottled({203, 150});
    PackedCopy copy;
    for (const int bins : {256, 32, 7, 1}) {
        const auto found = color_histograms(image_of(bgr), {13, 7, 101, 99}, bins, copy);
        for (const int index : {0, 1, 2}) {
            EXPECT_EQ(found.at(index).channel, std::string(1, "rgb"[index]));
            EXPECT_EQ(found.at(index).bins,
                      plain_histogram(bgr(cv::Rect(13, 7, 101, 99)), 2 - index, bins));
        }
    }
}

TEST(Histograms, CountTheVisiblePixelsInEveryFormat) {
    for (const FormatInfo& format : pixel_formats()) {
        TestImage frame(format.format, {65, 49}, kBt601, 7);
        frame.paint([](int x, int) { return x < 20 ? Rgb{} : Rgb{170, 170, 170}; });
        PackedCopy copy;
        const Rect visible{10, 4, 55, 10};
        const Samples luma = luma_of(frame.image(), visible, copy);
        EXPECT_THAT(to_histogram("y", count_levels(luma), 4).bins, ElementsAre(100, 0, 450, 0))
            << format.name;
        EXPECT_THAT(color_histograms(frame.image(), visible, 4, copy).at(2).bins,
                    ElementsAre(100, 0, 450, 0))
            << format.name;
    }
}

class Camera : public testing::Test {
protected:
    using Kind = Event::Kind;
    using Told = std::pair<Kind, int>;

    /// Gives the events of so many frames at 10 a second, each with its frame in this call.
    std::vector<Told> show(const cv::Mat& scene, int frames, int noise_level = 8) {
        std::vector<Told> events;
        for (int index = 0; index < frames; ++index, now += 100ms) {
            cv::Mat noise(scene.size(), CV_8UC1);
            random.fill(noise, cv::RNG::UNIFORM, 0, noise_level + 1);
            const cv::Mat pixels = scene + noise;
            PackedCopy copy;
            const Samples luma = luma_of(image_of(pixels), whole(pixels), copy);
            if (const auto event = watch.observe(luma, count_levels(luma), now, delays))
                events.emplace_back(event->kind, index);
        }
        return events;
    }

    static cv::Mat flat(int level) { return {240, 320, CV_8UC1, cv::Scalar(level)}; }

    const cv::Mat street = mottled({320, 240}, CV_8UC1);
    cv::RNG random;
    CameraWatch watch;
    CameraWatch::Delays delays{2s, 5s};
    CameraWatch::Time now{};
};

TEST_F(Camera, IsCoveredByAnythingWithoutDetail) {
    cv::Mat with_clock = flat(20);
    street(cv::Rect(0, 0, 120, 20)).copyTo(with_clock(cv::Rect(0, 0, 120, 20)));
    for (const cv::Mat& cover : {flat(0), flat(140), with_clock}) {
        EXPECT_THAT(show(cover, 80), ElementsAre(Told{Kind::Covered, 20}));
        EXPECT_THAT(show(street, 10), ElementsAre(Told{Kind::Restored, 5}));
    }
}

TEST_F(Camera, IsBlindedByGlareOverMostOfThePicture) {
    const cv::Mat glare = street.clone();
    glare.rowRange(0, 100) = 255;
    EXPECT_TRUE(show(glare, 30).empty()) << "a white sky";
    glare.rowRange(0, 180) = 255;
    EXPECT_THAT(show(glare, 30), ElementsAre(Told{Kind::Blinded, 20}));
}

TEST_F(Camera, IsFrozenOnlyIfEvenItsNoiseStops) {
    EXPECT_TRUE(show(street, 80, 1).empty());
    EXPECT_THAT(show(street, 80, 0), ElementsAre(Told{Kind::Frozen, 50}));
    EXPECT_THAT(show(street, 10), ElementsAre(Told{Kind::Restored, 5}));
}

TEST_F(Camera, ShortFaultsAndDimScenesAreNotTold) {
    for (int round = 0; round < 3; ++round) {
        EXPECT_TRUE(show(flat(0), 19).empty());
        EXPECT_TRUE(show(street, 1).empty());
    }
    EXPECT_TRUE(show(street / 8, 30).empty());
}

TEST_F(Camera, NegativeDelaysTurnEventsOff) {
    delays = {-1ms, -1ms};
    EXPECT_TRUE(show(flat(255), 80, 0).empty());
}

TEST_F(Camera, OfOnePixelHasNoDetail) {
    EXPECT_THAT(show(cv::Mat(1, 1, CV_8UC1, cv::Scalar(90)), 30),
                ElementsAre(Told{Kind::Covered, 20}));
}

} // namespace
} // namespace npu::test
