#include "npu/tensor.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "media/half.h"

namespace npu {

namespace {

struct TypeFacts {
    const char* name;
    size_t size;
    bool integer;
};

const TypeFacts& facts_of(DataType type) {
    static constexpr TypeFacts kInEnumOrder[] = {
        {"uint8", 1, true}, {"int8", 1, true},     {"int16", 2, true},     {"int32", 4, true},
        {"int64", 8, true}, {"float16", 2, false}, {"bfloat16", 2, false}, {"float32", 4, false},
    };
    return kInEnumOrder[static_cast<int>(type)];
}

template <typename T>
T load(const std::byte* in) {
    T value;
    std::memcpy(&value, in, sizeof value);
    return value;
}

template <typename T>
void store(T value, std::byte* out) {
    std::memcpy(out, &value, sizeof value);
}

template <typename T>
T saturate(double value) {
    using Limits = std::numeric_limits<T>;
    if (value >= static_cast<double>(Limits::max()))
        return Limits::max();
    return value > static_cast<double>(Limits::min()) ? static_cast<T>(value) : Limits::min();
}

float stored_value(DataType type, const std::byte* in) {
    switch (type) {
    case DataType::UInt8:
        return load<uint8_t>(in);
    case DataType::Int8:
        return load<int8_t>(in);
    case DataType::Int16:
        return load<int16_t>(in);
    case DataType::Int32:
        return load<int32_t>(in);
    case DataType::Int64:
        return load<int64_t>(in);
    case DataType::Float16:
        return from_float16(load<uint16_t>(in));
    case DataType::BFloat16:
        return from_bfloat16(load<uint16_t>(in));
    case DataType::Float32:
        break;
    }
    return load<float>(in);
}

} // namespace

size_t size_of(DataType type) {
    return facts_of(type).size;
}

bool is_integer(DataType type) {
    return facts_of(type).integer;
}

const char* name_of(DataType type) {
    return facts_of(type).name;
}

std::string to_string(const Dims& dims) {
    return '[' + join(dims, ",") + ']';
}

TensorInfo TensorInfo::dense(std::string name, DataType type, Dims shape,
                             Quantization quantization) {
    Dims strides(shape.size());
    // Unsigned, so that the absurd shape of a damaged file wraps until it is refused.
    uint64_t stride = size_of(type);
    for (size_t axis = shape.size(); axis-- > 0;) {
        strides[axis] = stride;
        stride *= std::max<int64_t>(shape[axis], 1);
    }
    return {std::move(name), type, std::move(shape), std::move(strides), quantization};
}

bool TensorInfo::is_dynamic() const {
    return std::find(shape.begin(), shape.end(), kDynamic) != shape.end();
}

bool TensorInfo::is_vector() const {
    const auto is_long = [](int64_t size) { return size > 1; };
    return element_count() > 0 && std::count_if(shape.begin(), shape.end(), is_long) <= 1;
}

int64_t TensorInfo::element_count() const {
    int64_t count = 1;
    for (const int64_t size : shape)
        count *= std::max<int64_t>(size, 0);
    return count;
}

size_t TensorInfo::byte_size() const {
    if (element_count() == 0)
        return 0;
    size_t size = size_of(type);
    for (size_t axis = 0; axis < shape.size(); ++axis)
        size += (shape[axis] - 1) * strides[axis];
    return size;
}

float TensorView::at_byte(int64_t offset) const {
    const Quantization& q = info->quantization;
    return (stored_value(info->type, data + offset) - q.zero_point) * q.scale;
}

float TensorView::at(int64_t index) const {
    int64_t offset = 0;
    for (size_t axis = info->shape.size(); axis-- > 0;) {
        offset += index % info->shape[axis] * info->strides[axis];
        index /= info->shape[axis];
    }
    return at_byte(offset);
}

void store_value(float real, DataType type, const Quantization& quantization, std::byte* out) {
    const double level = std::nearbyint(real / quantization.scale) + quantization.zero_point;
    switch (type) {
    case DataType::UInt8:
        return store(saturate<uint8_t>(level), out);
    case DataType::Int8:
        return store(saturate<int8_t>(level), out);
    case DataType::Int16:
        return store(saturate<int16_t>(level), out);
    case DataType::Int32:
        return store(saturate<int32_t>(level), out);
    case DataType::Int64:
        return store(saturate<int64_t>(level), out);
    case DataType::Float16:
        return store(to_float16(real), out);
    case DataType::BFloat16:
        return store(to_bfloat16(real), out);
    case DataType::Float32:
        return store(real, out);
    }
}

} // namespace npu
