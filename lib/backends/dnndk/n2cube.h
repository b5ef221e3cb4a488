#pragma once

#include <cstddef>
#include <cstdint>

namespace npu::dnndk {

struct KernelHandle;
struct TaskHandle;

enum ErrorMode { kPrintAndExit = 0, kReturnCodes = 1 };

/// The part of libn2cube that the backend calls.
struct N2cube {
    /// Queries about the inputs of a node, or about its outputs.
    struct Tensors {
        template <typename Result>
        using Query = Result(TaskHandle* task, const char* node, int index);

        Query<int8_t*>* address;
        Query<int>* height;
        Query<int>* width;
        Query<int>* channels;
        Query<float>* scale; ///< Multiplies real inputs, but stored outputs.
    };

    int (*set_error_mode)(int mode);
    const char* (*message_of)(int code);
    int (*open)();
    KernelHandle* (*load_kernel)(const char* name);
    int (*destroy_kernel)(KernelHandle* kernel);
    TaskHandle* (*create_task)(KernelHandle* kernel, int mode);
    int (*run_task)(TaskHandle* task);
    int (*destroy_task)(TaskHandle* task);
    Tensors inputs;
    Tensors outputs;

    /// What n2cube puts before the name of a model's library, when it first looks for it.
    char* search_prefix;
    static constexpr size_t kSearchPrefixSize = 1024;
};

/// Loads the library on first use, or throws.
const N2cube& n2cube();

} // namespace npu::dnndk
