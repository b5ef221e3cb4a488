#include <numeric>
#include <set>

#include <gmock/gmock.h>

#include "draw/typesetter.h"

namespace npu::draw {
namespace {

// Where no font has a character, Pango draws its code in a box, so these hold with any fonts.
class Typesetting : public testing::Test {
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
    const std::string text(60, 'm');
    const Mask shortened = render(text, 150);
    EXPECT_THAT(shortened.size.width, testing::AllOf(testing::Gt(100), testing::Le(150)));

    const auto ink_of = [](const Mask& mask) {
        return std::accumulate(mask.coverage.begin(), mask.coverage.end(), 0);
    };
    std::vector<int> inks_with_an_ellipsis;
    for (size_t kept = 1; kept < 20; ++kept)
        inks_with_an_ellipsis.push_back(ink_of(render(text.substr(0, kept) + "…")));
    EXPECT_THAT(inks_with_an_ellipsis, testing::Contains(ink_of(shortened)));
}

} // namespace
} // namespace npu::draw
