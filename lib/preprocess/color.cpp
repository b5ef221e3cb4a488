#include "preprocess/color.h"

namespace npu {

namespace {

struct Range {
    double black;
    double luma_span; ///< As a share of 255 levels, as is `chroma_span`.
    double chroma_span;
};

Range range_of(const Colorimetry& colorimetry) {
    return colorimetry.full_range ? Range{0, 1, 1} : Range{16, 219.0 / 255, 224.0 / 255};
}

} // namespace

ColorMatrix ColorMatrix::to_rgb(ColorModel model, const Colorimetry& colorimetry) {
    if (model == ColorModel::Rgb)
        return {};
    if (model == ColorModel::Gray)
        return ColorMatrix{}.reordered({0, 0, 0});

    const Range range = range_of(colorimetry);
    const double kr = colorimetry.kr;
    const double kb = colorimetry.kb;
    const double kg = 1 - kr - kb;
    const double y = 1 / range.luma_span;
    const double u = (2 - 2 * kb) / range.chroma_span;
    const double v = (2 - 2 * kr) / range.chroma_span;

    ColorMatrix centre;
    centre.offsets = {-range.black, -128, -128};
    return centre.then({{{{y, 0, v}, {y, -u * kb / kg, -v * kr / kg}, {y, u, 0}}}});
}

ColorMatrix ColorMatrix::to_yuv(const Colorimetry& colorimetry) {
    const Range range = range_of(colorimetry);
    const double kr = colorimetry.kr;
    const double kb = colorimetry.kb;
    const double kg = 1 - kr - kb;
    const double y = range.luma_span;
    const double u = range.chroma_span / (2 - 2 * kb);
    const double v = range.chroma_span / (2 - 2 * kr);

    return {{{{y * kr, y * kg, y * kb},
              {-u * kr, -u * kg, u * (1 - kb)},
              {v * (1 - kr), -v * kg, -v * kb}}},
            {range.black, 128, 128}};
}

ColorMatrix ColorMatrix::then(const ColorMatrix& next) const {
    ColorMatrix both{{}, next(offsets)};
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) {
            for (int i = 0; i < 3; ++i)
                both.gains[row][column] += next.gains[row][i] * gains[i][column];
        }
    }
    return both;
}

ColorMatrix ColorMatrix::reordered(const std::array<int, 3>& results) const {
    const auto [a, b, c] = results;
    return {{gains[a], gains[b], gains[c]}, {offsets[a], offsets[b], offsets[c]}};
}

ColorMatrix::Color ColorMatrix::operator()(const Color& color) const {
    Color result = offsets;
    for (int row = 0; row < 3; ++row) {
        for (int i = 0; i < 3; ++i)
            result[row] += gains[row][i] * color[i];
    }
    return result;
}

} // namespace npu
