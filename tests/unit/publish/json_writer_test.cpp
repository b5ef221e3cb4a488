#include <cmath>
#include <random>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "formats/json_writer.h"
#include "media/half.h"

namespace npu::test {
namespace {

using Json =
    nlohmann::basic_json<std::map, std::vector, std::string, bool, int64_t, uint64_t, float>;

template <typename Value>
std::string text_of(const Value& value) {
    JsonWriter json;
    json.value(value);
    return json.take();
}

TEST(JsonWriter, SpellsNumbersAsNlohmannJsonDoes) {
    for (const float number :
         {0.F, -0.F, 1.F, -2.5F, 0.1F, 100.F, 0.0001F, 0.00001F, 1.5e-7F, 999999.F, 1e6F, 1234567.F,
          3.4028235e38F, 0.33333334F, NAN, INFINITY})
        EXPECT_EQ(text_of(number), Json(number).dump());
    EXPECT_EQ(text_of(INT64_MIN), "-9223372036854775808");
    EXPECT_EQ(text_of(UINT64_MAX), "18446744073709551615");
    EXPECT_EQ(text_of(uint8_t{0}), "0");
}

TEST(JsonWriter, AnyFloatIsReadBackTheSame) {
    std::mt19937 random(1);
    for (int round = 0; round < 20'000; ++round) {
        const auto number = bit_cast<float>(static_cast<uint32_t>(random()));
        if (!std::isfinite(number))
            continue;
        const std::string text = text_of(number);
        ASSERT_EQ(Json::parse(text).get<float>(), number) << text;
        if (std::isnormal(number)) {
            ASSERT_LE(text.size(), Json(number).dump().size()) << text;
        }
    }
}

TEST(JsonWriter, RoundsHalvesAwayFromZero) {
    EXPECT_EQ(text_of(Rounded{0.25, 1}), "0.3");
    EXPECT_EQ(text_of(Rounded{-0.25, 1}), "-0.3");
    EXPECT_EQ(text_of(Rounded{99.96, 1}), "100.0");
    EXPECT_EQ(text_of(Rounded{0.00004, 4}), "0.0");
    EXPECT_EQ(text_of(Rounded{0.000042, 6}), "4.2e-05");
    EXPECT_EQ(text_of(Rounded{-123456.74, 1}), "-123456.7");
    EXPECT_EQ(text_of(Rounded{1e30, 1}), "1e+30");
    EXPECT_EQ(text_of(Rounded{NAN, 1}), "null");
}

TEST(JsonWriter, EscapesAsNlohmannJsonDoes) {
    std::string text = "é猫🐕";
    for (int byte = 0; byte < 128; ++byte)
        text += static_cast<char>(byte);
    EXPECT_EQ(text_of(text), Json(text).dump());
}

TEST(JsonWriter, AnyBytesGiveValidJson) {
    EXPECT_EQ(text_of("a\xFF\xC3"), "\"a��\"");
    EXPECT_EQ(text_of("\xED\xA0\x80"), "\"���\"");
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        std::string text(6, ' ');
        std::generate(text.begin(), text.end(), std::ref(random));
        ASSERT_TRUE(Json::accept(text_of(text))) << text_of(text);
    }
}

TEST(JsonWriter, OnlyTheWholeTextIsClosed) {
    const std::string_view text = R"({"a":[{"b":"}]\"}\\"},[]],"c":{}})";
    for (size_t length = 0; length <= text.size(); ++length)
        EXPECT_EQ(is_unclosed_json(text.substr(0, length)), length < text.size()) << length;
}

} // namespace
} // namespace npu::test
