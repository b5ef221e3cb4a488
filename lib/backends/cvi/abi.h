#pragma once

#include <cstddef>
#include <cstdint>

// The part of libcviruntime's binary interface that the backend uses.

namespace npu::cvi::abi {

using Status = int;
inline constexpr Status kSuccess = 0;
inline constexpr auto kInvalidArgument = static_cast<Status>(0xC0778003);
inline constexpr auto kUnsupported = static_cast<Status>(0xC0778008);
inline constexpr auto kNoMemory = static_cast<Status>(0xC077800C);

inline constexpr int kAllTensorsOption = 4;
inline constexpr int kProgramIndexOption = 9;

struct Shape {
    int32_t dimensions[6];
    size_t rank;
};

/// Tensors come in arrays, so every field counts, used or not.
struct Tensor {
    char* name;
    Shape shape;
    int32_t type;
    size_t element_count;
    size_t memory_size;
    std::byte* memory;
    uint64_t physical_address;
    int32_t memory_type;
    float qscale;
    int32_t zero_point;
    int32_t pixel_format;
    bool aligned;
    float mean[3];
    float scale[3];
    void* owner;
    char reserved[32];
};

#if UINTPTR_MAX == UINT64_MAX
static_assert(sizeof(Tensor) == 168);
static_assert(offsetof(Tensor, memory_size) == 56 && offsetof(Tensor, memory) == 64);
#elif defined(__arm__)
static_assert(sizeof(Tensor) == 136);
static_assert(offsetof(Tensor, memory_size) == 40 && offsetof(Tensor, memory) == 44);
#endif

using RegisterModel = Status(const char* path, void** model);
using CloneModel = Status(void* model, void** clone);
using CleanupModel = Status(void* model);
using SetConfig = Status(void* model, int option, ...);
using GetInputOutputTensors = Status(void* model, Tensor** inputs, int32_t* input_count,
                                     Tensor** outputs, int32_t* output_count);
using Forward = Status(void* model, Tensor* inputs, int32_t input_count, Tensor* outputs,
                       int32_t output_count);

using MemAlloc = void*(void* device, uint64_t size);
using MemFree = void(void* device, void* block);
using Allocator = void*(void* device, uint64_t size, int purpose, const char* name);
using SetMemAllocCallback = Status(Allocator* allocate, MemFree* free);

} // namespace npu::cvi::abi
