#include "model/input_format.h"

namespace npu {

namespace {

constexpr Size kUsualSize{640, 640};

struct Axes {
    size_t channel;
    size_t row;
    size_t column;
};

bool has_picture_rank(const Dims& shape) {
    return shape.size() == 3 || shape.size() == 4;
}

bool is_channel_count(int64_t size) {
    return size == 1 || size == 3;
}

InputLayout layout_for(const Dims& shape, std::optional<InputLayout> given) {
    return given.value_or(layout_of(shape).value_or(InputLayout::Planar));
}

Axes axes_of(const Dims& shape, std::optional<InputLayout> layout) {
    const size_t first = shape.size() - 3;
    if (layout_for(shape, layout) == InputLayout::Packed)
        return {first + 2, first, first + 1};
    return {first, first + 1, first + 2};
}

[[noreturn]] void refuse(const TensorInfo& input) {
    throw Error(Error::Kind::Model, "The input \"", input.name, "\" has the shape ",
                to_string(input.shape), ", which is not a picture of 1 or 3 channels and at most ",
                kMaxInputSide, " pixels a side. Use a model that takes one NCHW or NHWC picture.");
}

bool is_picture(const Dims& shape, std::optional<InputLayout> layout) {
    if (!has_picture_rank(shape) || shape[0] < 1)
        return false;
    const Axes axes = axes_of(shape, layout);
    const auto fits = [&](size_t axis) { return shape[axis] > 0 && shape[axis] <= kMaxInputSide; };
    return is_channel_count(shape[axes.channel]) && fits(axes.row) && fits(axes.column);
}

} // namespace

std::optional<InputLayout> layout_of(const Dims& shape) {
    if (!has_picture_rank(shape))
        return std::nullopt;
    if (is_channel_count(shape[shape.size() - 3]))
        return InputLayout::Planar;
    if (is_channel_count(shape.back()))
        return InputLayout::Packed;
    return std::nullopt;
}

std::optional<Size> picture_size_in(const Dims& shape, std::optional<InputLayout> layout) {
    if (!has_picture_rank(shape))
        return std::nullopt;
    const Axes axes = axes_of(shape, layout);
    if (shape[axes.column] <= 0 || shape[axes.row] <= 0)
        return std::nullopt;
    return Size{static_cast<int>(shape[axes.column]), static_cast<int>(shape[axes.row])};
}

Dims choose_input_shape(const TensorInfo& input, const Settings& stated) {
    const auto layout = choice_in(stated, kLayout.name, kInputLayouts);
    Dims shape = input.shape;
    if (!has_picture_rank(shape))
        refuse(input);
    const Axes axes = axes_of(shape, layout);
    const auto settle = [&](size_t axis, int size) {
        if (shape[axis] == kDynamic)
            shape[axis] = size;
    };

    const Setting* given = stated.find(kInputSize.name);
    const Size size = given ? parse_size(given->text, given->key) : kUsualSize;
    settle(axes.channel, 3);
    settle(axes.row, size.height);
    settle(axes.column, size.width);
    settle(0, 1);

    if (!is_picture(shape, layout))
        refuse(TensorInfo::dense(input.name, input.type, shape));
    return shape;
}

InputFormat input_format_of(const TensorInfo& input, std::optional<InputLayout> layout) {
    if (!is_picture(input.shape, layout))
        refuse(input);
    const Axes axes = axes_of(input.shape, layout);
    return {*picture_size_in(input.shape, layout),
            static_cast<int>(input.shape[axes.channel]),
            layout_for(input.shape, layout),
            input.type,
            input.quantization,
            static_cast<size_t>(input.strides[axes.row]),
            static_cast<size_t>(input.strides[axes.channel])};
}

} // namespace npu
