#pragma once

#include <cstddef>
#include <cstdint>

// The part of ONNX Runtime's C API that the backend uses. The API is a table of functions, to
// which each release only appends.

namespace npu::ort::abi {

inline constexpr uint32_t kVersion = 20;
inline constexpr int kLogWarnings = 2;
inline constexpr int kNoOptimization = 0;

struct Allocator;
struct Environment;
struct RunOptions;
struct Session;
struct SessionOptions;
struct ShapeInfo;
struct Status;
struct Value;

using Logger = void(void* user, int severity, const char* category, const char* log_id,
                    const char* location, const char* text);
using Table = void* const*;

struct Base {
    /// Null for a version that is newer than the library.
    Table (*get_api)(uint32_t version);
    const char* (*get_version_string)();
};

using GetApiBase = const Base*();

/// A function at its place in the table.
template <size_t Place, typename Signature>
struct Entry {
    static Signature* in(Table table) { return reinterpret_cast<Signature*>(table[Place]); }
};

// Element types are ONNX's numbers.
using GetErrorMessage = Entry<2, const char*(const Status*)>;
using CreateEnvWithCustomLogger =
    Entry<4, Status*(Logger*, void* user, int severity, const char* log_id, Environment**)>;
using DisableTelemetryEvents = Entry<6, Status*(const Environment*)>;
using CreateSession =
    Entry<7, Status*(const Environment*, const char* path, const SessionOptions*, Session**)>;
using CreateSessionFromArray = Entry<8, Status*(const Environment*, const void* model, size_t size,
                                                const SessionOptions*, Session**)>;
using Run =
    Entry<9, Status*(Session*, const RunOptions*, const char* const* input_names,
                     const Value* const* inputs, size_t input_count,
                     const char* const* output_names, size_t output_count, Value** outputs)>;
using CreateSessionOptions = Entry<10, Status*(SessionOptions**)>;
using SetSessionGraphOptimizationLevel = Entry<23, Status*(SessionOptions*, int level)>;
using SetIntraOpNumThreads = Entry<24, Status*(SessionOptions*, int threads)>;
using CreateTensorAsOrtValue =
    Entry<48, Status*(Allocator*, const int64_t* shape, size_t rank, int element_type, Value**)>;
using IsTensor = Entry<50, Status*(const Value*, int*)>;
using GetTensorMutableData = Entry<51, Status*(Value*, void**)>;
using GetTensorElementType = Entry<60, Status*(const ShapeInfo*, int*)>;
using GetDimensionsCount = Entry<61, Status*(const ShapeInfo*, size_t*)>;
using GetDimensions = Entry<62, Status*(const ShapeInfo*, int64_t* shape, size_t rank)>;
using GetTensorTypeAndShape = Entry<65, Status*(const Value*, ShapeInfo**)>;
using GetAllocatorWithDefaultOptions = Entry<78, Status*(Allocator**)>;
using ReleaseStatus = Entry<93, void(Status*)>;
using ReleaseSession = Entry<95, void(Session*)>;
using ReleaseValue = Entry<96, void(Value*)>;
using ReleaseTensorTypeAndShapeInfo = Entry<99, void(ShapeInfo*)>;
using ReleaseSessionOptions = Entry<100, void(SessionOptions*)>;
using AddSessionConfigEntry =
    Entry<130, Status*(SessionOptions*, const char* key, const char* value)>;

} // namespace npu::ort::abi
