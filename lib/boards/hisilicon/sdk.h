#pragma once

#include "backends/nnie/libraries.h"
#include "boards/hisilicon/abi.h"
#include "boards/vendor.h"

namespace npu::board::hisilicon {

inline constexpr char kMemoryAdvice[] =
    "Media memory (MMZ) may have run out; /proc/media-mem shows what holds it. Use a smaller size, "
    "fewer buffers or a smaller model, or give the zone more in the board's boot settings.";

/// The low byte of a status, which means the same for every driver.
enum class Fault : uint8_t { Exists = 4, NotReady = 16, Busy = 18 };

inline bool is(Status status, Fault fault) {
    return status < -1 && static_cast<Fault>(status) == fault;
}

/// As check(), but names `module` if its driver is not there.
void check_driver(Status status, const char* module, const char* action,
                  const char* advice = "Its reason is in /dev/logmpp.");

/// Memory, pools, the video processor and the scaler. Nothing here stops the media system, which
/// belongs to the program that runs the sensor.
struct Media {
    SharedLibrary mpi = nnie::open_mpi();

    void* (*map_cached)(uint64_t physical, uint32_t size) = mpi.bind("HI_MPI_SYS_MmapCache");
    Status (*flush)(uint64_t physical, void* mapped,
                    uint32_t size) = mpi.bind("HI_MPI_SYS_MflushCache");
    Status (*unmap)(void* mapped, uint32_t size) = mpi.bind("HI_MPI_SYS_Munmap");
    Status (*now)(uint64_t* microseconds) = mpi.bind("HI_MPI_SYS_GetCurPTS");
    Status (*allocate)(uint64_t* physical, void** mapped, const char* name, const char* zone,
                       uint32_t size) = mpi.bind("HI_MPI_SYS_MmzAlloc_Cached");
    Status (*flush_allocated)(uint64_t physical, void* mapped,
                              uint32_t size) = mpi.bind("HI_MPI_SYS_MmzFlushCache");
    Status (*free)(uint64_t physical, void* mapped) = mpi.bind("HI_MPI_SYS_MmzFree");

    abi::PoolId (*create_pool)(abi::PoolConfig*) = mpi.bind("HI_MPI_VB_CreatePool");
    Status (*destroy_pool)(abi::PoolId) = mpi.bind("HI_MPI_VB_DestroyPool");
    abi::BlockHandle (*get_block)(abi::PoolId, uint64_t size,
                                  const char* zone) = mpi.bind("HI_MPI_VB_GetBlock");
    Status (*release_block)(abi::BlockHandle) = mpi.bind("HI_MPI_VB_ReleaseBlock");
    abi::BlockHandle (*block_at)(uint64_t physical) = mpi.bind("HI_MPI_VB_PhysAddr2Handle");
    uint64_t (*address_of)(abi::BlockHandle) = mpi.bind("HI_MPI_VB_Handle2PhysAddr");
    abi::PoolId (*pool_of)(abi::BlockHandle) = mpi.bind("HI_MPI_VB_Handle2PoolId");

    Status (*get_frame)(int32_t, int32_t, Record*,
                        int32_t milliseconds) = mpi.bind("HI_MPI_VPSS_GetChnFrame");
    Status (*release_frame)(int32_t, int32_t,
                            const Record*) = mpi.bind("HI_MPI_VPSS_ReleaseChnFrame");
    Status (*get_channel)(int32_t, int32_t, Record*) = mpi.bind("HI_MPI_VPSS_GetChnAttr");
    Status (*set_channel)(int32_t, int32_t, const Record*) = mpi.bind("HI_MPI_VPSS_SetChnAttr");
    Status (*get_extended)(int32_t, int32_t, Record*) = mpi.bind("HI_MPI_VPSS_GetExtChnAttr");
    Status (*set_extended)(int32_t, int32_t, const Record*) = mpi.bind("HI_MPI_VPSS_SetExtChnAttr");

    Status (*begin_job)(int32_t* job) = mpi.bind("HI_MPI_VGS_BeginJob");
    Status (*add_scaling)(int32_t job, const abi::ScalingTask*,
                          uint32_t filter) = mpi.bind("HI_MPI_VGS_AddScaleTask");
    Status (*run_job)(int32_t job) = mpi.bind("HI_MPI_VGS_EndJob");
    Status (*cancel_job)(int32_t job) = mpi.bind("HI_MPI_VGS_CancelJob");
};

const Media& media();

/// For the parts that also work without a camera.
void join_media_system();

} // namespace npu::board::hisilicon
