#pragma once

#include "base/shared_library.h"
#include "boards/sophgo/abi.h"
#include "boards/vpss_channel.h"

// Sophgo's media libraries, opened at run time. Each part opens on first use, throws if it is
// missing, and stays for the life of the process.

namespace npu::board::sophgo {

/// Opens the first of `names` that is there, as the vendor's libraries need it.
SharedLibrary open_library(const std::vector<std::string>& names);

/// A record whose unwritten bytes can be told, so that a structure's size can.
Record marked_record();
/// Throws unless the vendor's library has written exactly `size` bytes to such a record.
void expect_size(const Record& record, size_t size, const char* structure);

inline constexpr char kMemoryAdvice[] =
    "The board's ION memory may have run out: stop other camera programs, or use a smaller size, "
    "fewer buffers or a smaller model.";

/// Memory, pools and the video processor.
struct Media {
    Media();

    SharedLibrary system;
    SharedLibrary vpss;

    void* (*map_cached)(uint64_t physical, uint32_t size) = system.bind("CVI_SYS_MmapCache");
    Status (*unmap)(void* mapped, uint32_t size) = system.bind("CVI_SYS_Munmap");
    Status (*invalidate)(uint64_t physical, void* mapped,
                         uint32_t size) = system.bind("CVI_SYS_IonInvalidateCache");
    Status (*flush)(uint64_t physical, void* mapped,
                    uint32_t size) = system.bind("CVI_SYS_IonFlushCache");
    Status (*now)(uint64_t* microseconds) = system.bind("CVI_SYS_GetCurPTS");
    Status (*bind)(const abi::Port* from, const abi::Port* to) = system.bind("CVI_SYS_Bind");
    Status (*unbind)(const abi::Port* from, const abi::Port* to) = system.bind("CVI_SYS_UnBind");
    /// Unlike CVI_SYS_IonFree, it takes another process's block.
    Status (*free_ion)(abi::IonBlock*) = system.bind("ionFree");

    Status (*configure_pools)(const abi::CommonPools*) = system.bind("CVI_VB_SetConfig");
    Status (*join_pools)() = system.bind("CVI_VB_Init");
    Status (*leave_pools)() = system.bind("CVI_VB_Exit");
    abi::PoolId (*create_pool)(abi::PoolConfig*) = system.bind("CVI_VB_CreatePool");
    Status (*destroy_pool)(abi::PoolId) = system.bind("CVI_VB_DestroyPool");
    abi::BlockHandle (*get_block)(abi::PoolId, uint32_t size) = system.bind("CVI_VB_GetBlock");
    Status (*release_block)(abi::BlockHandle) = system.bind("CVI_VB_ReleaseBlock");
    abi::BlockHandle (*block_at)(uint64_t physical) = system.bind("CVI_VB_PhysAddr2Handle");
    uint64_t (*address_of)(abi::BlockHandle) = system.bind("CVI_VB_Handle2PhysAddr");
    abi::PoolId (*pool_of)(abi::BlockHandle) = system.bind("CVI_VB_Handle2PoolId");
    Status (*count_users)(abi::BlockHandle, uint32_t*) = system.bind("CVI_VB_InquireUserCnt");

    Status (*create_group)(int32_t, const abi::Group*) = vpss.bind("CVI_VPSS_CreateGrp");
    Status (*get_group)(int32_t, Record*) = vpss.bind("CVI_VPSS_GetGrpAttr");
    Status (*start_group)(int32_t) = vpss.bind("CVI_VPSS_StartGrp");
    Status (*stop_group)(int32_t) = vpss.bind("CVI_VPSS_StopGrp");
    Status (*destroy_group)(int32_t) = vpss.bind("CVI_VPSS_DestroyGrp");
    Status (*send_frame)(int32_t, const abi::VideoFrame*,
                         int32_t milliseconds) = vpss.bind("CVI_VPSS_SendFrame");
    Status (*set_channel)(int32_t, int32_t, const abi::Channel*) = vpss.bind("CVI_VPSS_SetChnAttr");
    Status (*get_channel)(int32_t, int32_t, Record*) = vpss.bind("CVI_VPSS_GetChnAttr");
    Status (*set_crop)(int32_t, int32_t, const abi::Crop*) = vpss.bind("CVI_VPSS_SetChnCrop");
    Status (*set_filter)(int32_t, int32_t, uint32_t) = vpss.bind("CVI_VPSS_SetChnScaleCoefLevel");
    Status (*attach_pool)(int32_t, int32_t, abi::PoolId) = vpss.bind("CVI_VPSS_AttachVbPool");
    Status (*enable_channel)(int32_t, int32_t) = vpss.bind("CVI_VPSS_EnableChn");
    Status (*disable_channel)(int32_t, int32_t) = vpss.bind("CVI_VPSS_DisableChn");
    Status (*send_target)(int32_t, int32_t, const abi::VideoFrame*,
                          int32_t milliseconds) = vpss.bind("CVI_VPSS_SendChnFrame");
    Status (*get_frame)(int32_t, int32_t, Record*,
                        int32_t milliseconds) = vpss.bind("CVI_VPSS_GetChnFrame");
    Status (*release_frame)(int32_t, int32_t,
                            const abi::VideoFrame*) = vpss.bind("CVI_VPSS_ReleaseChnFrame");
};

const Media& media();

struct Codecs {
    SharedLibrary venc = open_library({"libvenc.so"});

    /// Opens the channel's device, which every other call needs.
    int (*open)(int32_t) = venc.bind("CVI_VENC_GetFd");
    Status (*create)(int32_t, const abi::Encoding*) = venc.bind("CVI_VENC_CreateChn");
    Status (*describe)(int32_t, Record*) = venc.bind("CVI_VENC_GetChnAttr");
    Status (*start)(int32_t, const int32_t* frames) = venc.bind("CVI_VENC_StartRecvFrame");
    Status (*stop)(int32_t) = venc.bind("CVI_VENC_StopRecvFrame");
    Status (*reset)(int32_t) = venc.bind("CVI_VENC_ResetChn");
    Status (*destroy)(int32_t) = venc.bind("CVI_VENC_DestroyChn");
    Status (*get_h264_vui)(int32_t, Record*) = venc.bind("CVI_VENC_GetH264Vui");
    Status (*set_h264_vui)(int32_t, const Record*) = venc.bind("CVI_VENC_SetH264Vui");
    Status (*get_h265_vui)(int32_t, Record*) = venc.bind("CVI_VENC_GetH265Vui");
    Status (*set_h265_vui)(int32_t, const Record*) = venc.bind("CVI_VENC_SetH265Vui");
    Status (*get_jpeg)(int32_t, Record*) = venc.bind("CVI_VENC_GetJpegParam");
    Status (*set_jpeg)(int32_t, const Record*) = venc.bind("CVI_VENC_SetJpegParam");
    Status (*request_key)(int32_t, bool at_once) = venc.bind("CVI_VENC_RequestIDR");
    Status (*send)(int32_t, const abi::VideoFrame*,
                   int32_t milliseconds) = venc.bind("CVI_VENC_SendFrame");
    Status (*get_status)(int32_t, Record*) = venc.bind("CVI_VENC_QueryStatus");
    Status (*get_stream)(int32_t, abi::Stream*,
                         int32_t milliseconds) = venc.bind("CVI_VENC_GetStream");
    Status (*release_stream)(int32_t, abi::Stream*) = venc.bind("CVI_VENC_ReleaseStream");
};

const Codecs& codecs();

} // namespace npu::board::sophgo
