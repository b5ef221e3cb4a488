#pragma once

#include "base/keys.h"
#include "media/input.h"

// The settings that say how a picture becomes a model's input.

namespace npu {

inline constexpr Choice<ColorOrder> kColorOrders[] = {{"rgb", ColorOrder::Rgb},
                                                      {"bgr", ColorOrder::Bgr}};

inline constexpr Choice<ResizeMode> kResizeModes[] = {
    {"letterbox", ResizeMode::Letterbox}, {"darknet-letterbox", ResizeMode::DarknetLetterbox},
    {"top-left", ResizeMode::TopLeft},    {"stretch", ResizeMode::Stretch},
    {"crop", ResizeMode::Crop},
};

inline constexpr Choice<InputLayout> kInputLayouts[] = {{"nchw", InputLayout::Planar},
                                                        {"nhwc", InputLayout::Packed},
                                                        {"nv12", InputLayout::NV12},
                                                        {"nv21", InputLayout::NV21}};

using Channels = std::array<float, 3>;

/// "640x384", width first.
Size parse_size(std::string_view text, std::string_view origin);
std::string check_size(std::string_view text, std::string_view origin);
/// One number for all channels, or three.
Channels parse_channels(std::string_view text, std::string_view origin);
std::string check_channels(std::string_view text, std::string_view origin);
/// As people write them: one number for three that are alike, and 1/255 for a small one.
std::string channels_text(const Channels& channels);

inline constexpr Key kColorOrder =
    Key::choice("color-order", "rgb|bgr", "The order of the model's channels");
inline constexpr Key kMean = Key::numbers(
    "mean", "Subtracted from pixels of 0..255: one number, or three in the model's order",
    check_channels);
inline constexpr Key kScale =
    Key::numbers("scale", "Multiplies pixels after the mean: one number such as 1/255, or three",
                 check_channels);
inline constexpr Key kResize =
    Key::choice("resize", "letterbox|darknet-letterbox|top-left|stretch|crop",
                "How a frame is fitted to the input");
inline constexpr Key kPadValue =
    Key::integer("pad-value", 0, 255, "", "The grey of a letterbox's borders");
inline constexpr Key kInputSize =
    Key::text("input-size", "WIDTHxHEIGHT, for a model with a dynamic input", check_size);
inline constexpr Key kLayout =
    Key::choice("layout", "nchw|nhwc", "The order of the input's axes, where its shape is open");

/// Those of PixelSettings.
const Keys& pixel_keys();

/// The parts of PixelSettings that someone has stated.
struct PixelHints {
    std::optional<ColorOrder> color_order;
    std::optional<Channels> mean;
    std::optional<Channels> scale;
    std::optional<ResizeMode> resize;
    std::optional<int> pad_value;

    /// Throws if a value is wrong.
    static PixelHints in(const Settings& settings);

    PixelSettings over(const PixelSettings& defaults) const;
    Settings as_settings(Source source) const;
};

} // namespace npu
