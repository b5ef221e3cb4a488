#include "formats/packing.h"

#include <cstring>

#include "npu/error.h"

namespace npu {

namespace {

bool is_yuv(std::optional<InputLayout> layout) {
    return layout == InputLayout::NV12 || layout == InputLayout::NV21;
}

/// Calls `visit(offset, size)` for each stretch of bytes without padding, in row-major order.
template <typename Visit>
void for_each_run(const TensorInfo& info, std::optional<InputLayout> layout, Visit visit) {
    if (is_yuv(layout)) {
        const int64_t height = info.shape[2];
        for (int64_t row = 0; row < packed_input(info, layout).shape[1]; ++row)
            visit(row / height * info.strides[1] + row % height * info.strides[2], info.shape[3]);
        return;
    }
    size_t outer_axes = info.shape.size();
    int64_t size = size_of(info.type);
    while (outer_axes > 0 && info.strides[outer_axes - 1] == size)
        size *= info.shape[--outer_axes];

    const int64_t total = info.element_count() * size_of(info.type);
    for (int64_t run = 0; run * size < total; ++run) {
        int64_t offset = 0;
        int64_t rest = run;
        for (size_t axis = outer_axes; axis-- > 0; rest /= info.shape[axis])
            offset += rest % info.shape[axis] * info.strides[axis];
        visit(offset, size);
    }
}

} // namespace

std::string pack(const TensorView& tensor) {
    return pack_input(tensor, std::nullopt);
}

TensorInfo packed_input(const TensorInfo& input, std::optional<InputLayout> layout) {
    const Dims& shape = input.shape;
    return TensorInfo::dense(input.name, input.type,
                             is_yuv(layout) ? Dims{1, shape[2] + (shape[2] + 1) / 2, shape[3]}
                                            : shape,
                             input.quantization);
}

std::string pack_input(const TensorView& input, std::optional<InputLayout> layout) {
    std::string bytes;
    bytes.reserve(packed_input(*input.info, layout).byte_size());
    for_each_run(*input.info, layout, [&](int64_t offset, int64_t size) {
        bytes.append(reinterpret_cast<const char*>(input.data + offset), size);
    });
    return bytes;
}

void check_input_size(size_t size, const std::string& origin, const TensorInfo& packed) {
    if (size != packed.byte_size())
        throw Error(Error::Kind::Settings, origin, " has ", size, " bytes, but the input \"",
                    packed.name, "\" takes ", packed.byte_size(), ": ", name_of(packed.type), " ",
                    to_string(packed.shape), ". Give its values in that type, without padding.");
}

void unpack_input(std::string_view bytes, const std::string& origin, const TensorInfo& input,
                  std::optional<InputLayout> layout, std::byte* out) {
    check_input_size(bytes.size(), origin, packed_input(input, layout));
    for_each_run(input, layout, [&](int64_t offset, int64_t size) {
        std::memcpy(out + offset, bytes.data(), size);
        bytes.remove_prefix(size);
    });
}

} // namespace npu
