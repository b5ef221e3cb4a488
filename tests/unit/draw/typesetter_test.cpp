#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>

#include <glib.h>
#include <gmock/gmock.h>

#include "draw/typesetter.h"
#include "fonts.h"
#include "scene.h"

namespace npu::draw {
namespace {

// Where no font has a character, Pango draws its code in a box, so these hold with any fonts.
class Typesetting : public test::NeedsAFont {
protected:
    Mask render(std::string_view text, int max_width = 600) {
        return typesetter_->render(text, {20, {max_width, 28}, false});
    }

private:
    std::unique_ptr<Typesetter> typesetter_ = Typesetter::create("No Such Family");
};

TEST_F(Typesetting, EveryScriptGivesItsOwnPicture) {
    std::set<std::vector<uint8_t>> pictures;
    for (const char* text : {"cat", "dog", "行人", "汽车", "кот", "пёс", "قطة", "كلب"}) {
        const Mask mask = render(text);
        EXPECT_THAT(mask.coverage, testing::Contains(testing::Gt(128))) << text;
        EXPECT_LT(mask.size.width, 200) << text;
        EXPECT_TRUE(pictures.insert(mask.coverage).second) << text;
    }
}

TEST_F(Typesetting, MarkupAndFormatsAreJustText) {
    EXPECT_GT(render("<b>x</b>").size.width, 3 * render("x").size.width);
    EXPECT_GT(render("&amp;").size.width, 2 * render("&").size.width);
    EXPECT_GT(render("<b>&\"%s").size.width, render("<b>&\"%").size.width);
}

TEST_F(Typesetting, LineBreaksAndBadBytesHideNothing) {
    using namespace std::string_view_literals;
    for (const std::string_view text : {"a\nwwww"sv, "a\0wwww"sv, "a\xffwwww"sv})
        EXPECT_GE(render(text).size.width, render("awwww").size.width);
}

TEST_F(Typesetting, LongTextEndsInAnEllipsis) {
    const Mask mask = render(std::string(200, '|'), 150);
    ASSERT_THAT(mask.size.width, testing::AllOf(testing::Gt(100), testing::Le(150)));

    const auto inked_rows_from = [&](int x) {
        int rows = 0;
        for (int y = 0; y < mask.size.height; ++y) {
            const uint8_t* start = &mask.coverage[y * mask.size.width + x];
            rows += *std::max_element(start, start + 8) > 0;
        }
        return rows;
    };
    // Dots are lower than bars.
    EXPECT_LT(inked_rows_from(mask.size.width - 8), inked_rows_from(0) / 2);
}

[[noreturn]] void draw_without_fonts() {
    const std::string config = testing::TempDir() + "npu-no-fonts.conf";
    g_file_set_contents(config.c_str(), "<fontconfig/>", -1, nullptr);
    g_setenv("FONTCONFIG_FILE", config.c_str(), TRUE);

    const test::Scene scene(PixelFormat::NV12, {96, 64});
    scene.draw(test::one_object({40, 40, 60, 60}));
    std::remove(config.c_str());
    std::_Exit(scene.drawn_bounds() == Rect{40, 40, 20, 20} ? 0 : 1);
}

TEST(WithoutFonts, BoxesAreDrawnAndTheUserIsTold) {
    // Fontconfig reads its settings once, so this needs a fresh process.
    testing::FLAGS_gtest_death_test_style = "threadsafe";
    EXPECT_EXIT(draw_without_fonts(), testing::ExitedWithCode(0), "No font is installed");
}

} // namespace
} // namespace npu::draw
