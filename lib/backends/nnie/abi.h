#pragma once

#include <cstddef>
#include <cstdint>

// The binary interface of HiSilicon's libmpi and libnnie, for NNIE 1.1 and 1.2. An address is a
// 64-bit number on every chip, so one layout serves 32 and 64 bits.

namespace npu::nnie::abi {

using Status = int32_t;
using Bool = int32_t;
using Task = int32_t;

inline constexpr Status kSuccess = 0;
inline constexpr Status kSystemCallFailed = -1; ///< errno has the reason.

/// The low byte of a status. The rest tells which of the SDK's modules gave it.
enum class Fault : uint8_t {
    IllegalParameter = 0x03,
    Exists = 0x04,
    Absent = 0x05,
    NoMemory = 0x0c,
    QueueFull = 0x0f,
    NotReady = 0x10,
    Busy = 0x12,
    CoreTimeout = 0x40,
    QueryTimeout = 0x41,
    BadInstructions = 0x42,
};

constexpr bool is(Status status, Fault fault) {
    return (static_cast<uint32_t>(status) & 0xff0000ffU) ==
           (0xa0000000U | static_cast<uint32_t>(fault));
}

inline constexpr size_t kMaxSegments = 8;
inline constexpr size_t kMaxNodes = 16;

enum class BlobType : uint32_t { S32, U8, Yvu420, Yvu422, Vector, Sequence };
enum class NetType : uint32_t { Cnn, Roi, Recurrent };

struct alignas(8) Memory {
    uint64_t physical;
    uint64_t mapped;
    uint32_t size;
};

/// Its two addresses are in the opposite order to Memory's.
struct alignas(8) Blob {
    BlobType type;
    uint32_t stride;
    uint64_t mapped;
    uint64_t physical;
    uint32_t count;
    alignas(8) uint32_t width; ///< Begins a union with a sequence's shape, which has an address.
    uint32_t height;
    uint32_t channels;
};

struct Node {
    BlobType type;
    uint32_t width;
    uint32_t height;
    uint32_t channels;
    uint32_t id;
    char name[32];
};

struct Segment {
    NetType type;
    uint16_t input_count;
    uint16_t output_count;
    uint16_t roi_count;
    uint16_t max_steps;
    uint32_t instructions_offset;
    uint32_t instructions_size;
    Node inputs[kMaxNodes];
    Node outputs[kMaxNodes];
    uint32_t roi_indices[2];
};

struct Model {
    uint32_t run_mode;
    uint32_t temp_size;
    uint32_t segment_count;
    Segment segments[kMaxSegments];
    std::byte roi_layers[4][104];
    Memory parameters;
};

struct Control {
    uint32_t input_count;
    uint32_t output_count;
    uint32_t segment;
    uint32_t core;
    Memory temp;
    Memory task;
};

struct alignas(8) Pool {
    uint64_t block_size;
    uint32_t block_count;
    uint32_t remap_mode;
    char zone[16];
};

/// The video buffers that all of the chip's media modules share.
struct Pools {
    uint32_t max_count;
    Pool common[16];
    /// OpenHarmony's SDK has 32 letters for each zone, and reads on. Only the first pool is in the
    /// same place there.
    std::byte longer_zones[16 * 16];
};

static_assert(sizeof(Memory) == 24 && offsetof(Memory, mapped) == 8 &&
              offsetof(Memory, size) == 16);
static_assert(sizeof(Blob) == 48 && offsetof(Blob, mapped) == 8 && offsetof(Blob, physical) == 16 &&
              offsetof(Blob, count) == 24 && offsetof(Blob, width) == 32 &&
              offsetof(Blob, channels) == 40);
static_assert(sizeof(Node) == 52 && offsetof(Node, id) == 16 && offsetof(Node, name) == 20);
static_assert(sizeof(Segment) == 1692 && offsetof(Segment, instructions_offset) == 12 &&
              offsetof(Segment, inputs) == 20 && offsetof(Segment, outputs) == 852);
static_assert(sizeof(Model) == 13992 && offsetof(Model, segments) == 12 &&
              offsetof(Model, roi_layers) == 13548 && offsetof(Model, parameters) == 13968);
static_assert(sizeof(Control) == 64 && offsetof(Control, core) == 12 &&
              offsetof(Control, temp) == 16 && offsetof(Control, task) == 40);
static_assert(sizeof(Pool) == 32 && sizeof(Pools) == 776 && offsetof(Pools, common) == 8);

// Nothing links to these. They give the types of the functions that are looked up.
extern "C" {

Status HI_MPI_VB_SetConfig(const Pools* pools);
Status HI_MPI_VB_Init();
Status HI_MPI_SYS_Init();
Status HI_MPI_SYS_MmzAlloc_Cached(uint64_t* physical, void** mapped, const char* name,
                                  const char* zone, uint32_t size);
Status HI_MPI_SYS_MmzFlushCache(uint64_t physical, void* mapped, uint32_t size);
Status HI_MPI_SYS_MmzFree(uint64_t physical, void* mapped);

Status HI_MPI_SVP_NNIE_LoadModel(const Memory* file, Model* model);
Status HI_MPI_SVP_NNIE_UnloadModel(Model* model);
Status HI_MPI_SVP_NNIE_GetTskBufSize(uint32_t max_batch, uint32_t max_boxes, const Model* model,
                                     uint32_t* sizes, uint32_t segment_count);
Status HI_MPI_SVP_NNIE_AddTskBuf(const Memory* buffer);
Status HI_MPI_SVP_NNIE_RemoveTskBuf(const Memory* buffer);
Status HI_MPI_SVP_NNIE_Forward(Task* task, const Blob* inputs, const Model* model,
                               const Blob* outputs, const Control* control, Bool instant);
Status HI_MPI_SVP_NNIE_Query(uint32_t core, Task task, Bool* finished, Bool block);

} // extern "C"

} // namespace npu::nnie::abi
