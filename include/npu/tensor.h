#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace npu {

enum class DataType { UInt8, Int8, Int16, Int32, Int64, Float16, BFloat16, Float32 };

size_t size_of(DataType type);
bool is_integer(DataType type);
const char* name_of(DataType type);

/// real = (stored - zero_point) * scale, for inputs and outputs alike. Floats keep the defaults.
struct Quantization {
    float scale = 1;
    int zero_point = 0;
};

using Dims = std::vector<int64_t>;

/// Stands in a shape for a size that is only known at run time.
inline constexpr int64_t kDynamic = -1;

/// For example "[1,84,8400]".
std::string to_string(const Dims& dims);

/// The tensor of one batch item: where a shape has a batch axis, that axis is 1.
struct TensorInfo {
    std::string name;
    DataType type = DataType::Float32;
    Dims shape;
    Dims strides; ///< In bytes, one per axis. Accelerators pad rows and planes.
    Quantization quantization;

    /// A row-major tensor without padding.
    static TensorInfo dense(std::string name, DataType type, Dims shape, Quantization = {});

    bool is_dynamic() const;
    /// Whether it has elements, and all of them along one axis.
    bool is_vector() const;
    int64_t element_count() const;
    /// From the first element to the end of the last.
    size_t byte_size() const;
};

/// Borrowed, read-only tensor data.
struct TensorView {
    const TensorInfo* info = nullptr;
    const std::byte* data = nullptr;

    /// The real value of the element that starts `offset` bytes into the tensor.
    float at_byte(int64_t offset) const;
    /// The real value of an element, counted in row-major order.
    float at(int64_t index) const;
};

/// Writes one real value as `type`; integers round to nearest and saturate.
void store_value(float real, DataType type, const Quantization& quantization, std::byte* out);

} // namespace npu
