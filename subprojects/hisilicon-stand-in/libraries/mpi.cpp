// libmpi, for a PC.

#include "drivers/drivers.h"

using namespace stand_in;

extern "C" const int has_securec, has_VoiceEngine, has_upvqe, has_dnvqe;

namespace {

// Makes the library fail to load without them.
[[gnu::used]] const int* const kPrerequisites[] = {&has_securec, &has_VoiceEngine, &has_upvqe,
                                                   &has_dnvqe};

constexpr auto kSystemNotReady = static_cast<Status>(0xa0028010);

/// The first of anything is the only one that is modelled.
void expect_first(int number) {
    if (number != 0)
        misuse("only the first video output, layer and channel are known");
}

} // namespace

extern "C" {

Status HI_MPI_SYS_MmzAlloc_Cached(uint64_t* physical, void** mapped, const char* /*name*/,
                                  const char* /*zone*/, uint32_t size) {
    if (has_fault("no-drivers"))
        return kSystemNotReady;
    *physical = sys::allocate(size);
    if (*physical == 0)
        return -1;
    *mapped = sys::map(*physical, size);
    return 0;
}

Status HI_MPI_SYS_MmzFree(uint64_t physical, void* mapped) {
    if (sys::physical_of(mapped) != physical)
        misuse("media memory was freed twice, or by a wrong address");
    sys::unmap(mapped);
    sys::free(physical);
    return 0;
}

void* HI_MPI_SYS_MmapCache(uint64_t physical, uint32_t size) {
    return has_fault("no-memory-access") ? nullptr : sys::map(physical, size);
}

Status HI_MPI_SYS_Munmap(void* mapped, uint32_t /*size*/) {
    if (!sys::unmap(mapped))
        misuse("an unmapping does not match a mapping");
    return 0;
}

Status HI_MPI_VENC_GetStream(int channel, void* stream, int /*milliseconds*/) {
    constexpr size_t kPackSize = kIs64Bits ? 144 : 136;
    const Status status = venc::get_stream(channel, stream);
    for (uint32_t index = 0; status == 0 && index < get<uint32_t>(stream, sizeof(void*)); ++index) {
        char* pack = get<char*>(stream, 0) + index * kPackSize;
        const uint32_t length = get<uint32_t>(pack, 8 + sizeof(void*)) - venc::kPackHeader;
        put(pack, 8, sys::device_view(get<uint64_t>(pack, 0) + venc::kPackHeader, length));
        put(pack, 8 + sizeof(void*), length);
    }
    return status;
}

/// For tests: whether a pointer leads into a pool, and 0 if that is the streamer's.
uint32_t stand_in_pool_at(const void* mapped) {
    const uint32_t block = vb::block_at(sys::physical_of(mapped));
    return block == kInvalid ? kInvalid : vb::pool_of(block);
}

int64_t stand_in_held_frames() {
    const std::string figures = report();
    return std::stoll(figures.substr(figures.find(' ', figures.find("held-frames"))));
}

// clang-format off
#define CALL(name, parameters, ...) Status HI_MPI_##name parameters { return __VA_ARGS__; }
#define OUTPUT(name, parameters, ...) CALL(VO_##name, parameters, expect_first(n), __VA_ARGS__)

CALL(SYS_Init, (), sys::start())
CALL(SYS_Exit, (), misuse("SYS_Exit stopped the camera"), 0)
CALL(SYS_GetCurPTS, (uint64_t* now), *now = sys::now(), 0)
CALL(SYS_MmzFlushCache, (uint64_t at, void* bytes, uint32_t size), sys::flush(at, bytes, size), 0)
CALL(SYS_MflushCache, (uint64_t at, void* bytes, uint32_t size), sys::flush(at, bytes, size), 0)

CALL(VB_SetConfig, (const void* config), vb::configure(config, 8 + 16 * 48))
CALL(VB_Init, (), vb::start())
CALL(VB_Exit, (), misuse("VB_Exit stopped the camera"), 0)
CALL(VB_CreatePool, (const void* p), vb::create_pool(get<uint64_t>(p, 0), get<uint32_t>(p, 8)))
CALL(VB_DestroyPool, (uint32_t pool), vb::destroy_pool(pool))
CALL(VB_GetBlock, (uint32_t pool, uint64_t size, const char*), vb::get_block(pool, size))
CALL(VB_ReleaseBlock, (uint32_t block), vb::release_block(block))
CALL(VB_PhysAddr2Handle, (uint64_t physical), vb::block_at(physical))
CALL(VB_Handle2PoolId, (uint32_t block), vb::pool_of(block))
uint64_t HI_MPI_VB_Handle2PhysAddr(uint32_t block) { return vb::address_of(block); }

CALL(VPSS_GetChnFrame, (int g, int c, void* frame, int ms), vpss::get_frame(g, c, frame, ms))
CALL(VPSS_ReleaseChnFrame, (int, int, const void* frame), vpss::release_frame(frame))
CALL(VPSS_GetChnAttr, (int g, int c, void* p), vpss::get_channel(g, c, false, p))
CALL(VPSS_SetChnAttr, (int g, int c, const void* p), vpss::set_channel(g, c, false, p))
CALL(VPSS_GetExtChnAttr, (int g, int c, void* p), vpss::get_channel(g, c, true, p))
CALL(VPSS_SetExtChnAttr, (int g, int c, const void* p), vpss::set_channel(g, c, true, p))

CALL(VGS_BeginJob, (int32_t* job), vgs::begin(job))
CALL(VGS_AddScaleTask, (int32_t job, const void* task, uint32_t), vgs::add_scaling(job, task))
CALL(VGS_EndJob, (int32_t job), vgs::end(job))
CALL(VGS_CancelJob, (int32_t job), vgs::cancel(job))

CALL(VENC_CreateChn, (int n, const void* p), venc::create(n, p))
CALL(VENC_GetChnAttr, (int n, void* p), venc::describe(n, p))
CALL(VENC_DestroyChn, (int n), venc::destroy(n))
CALL(VENC_StartRecvFrame, (int n, const int32_t* frames), venc::set_started(n, *frames == -1))
CALL(VENC_StopRecvFrame, (int n), venc::set_started(n, false))
CALL(VENC_GetH264Vui, (int n, void* p), venc::get_details(n, p, 28))
CALL(VENC_SetH264Vui, (int n, const void* p), venc::set_details(n, p, 28))
CALL(VENC_GetH265Vui, (int n, void* p), venc::get_details(n, p, 32))
CALL(VENC_SetH265Vui, (int n, const void* p), venc::set_details(n, p, 32))
CALL(VENC_GetJpegParam, (int n, void* p), venc::get_details(n, p, 200))
CALL(VENC_SetJpegParam, (int n, const void* p), venc::set_details(n, p, 200))
CALL(VENC_RequestIDR, (int n, uint32_t), venc::request_key(n))
CALL(VENC_SendFrame, (int n, const void* frame, int), venc::send(n, frame))
CALL(VENC_ReleaseStream, (int n, void*), venc::release_stream(n))

OUTPUT(GetPubAttr, (int n, void* p), vo::get_device(p))
OUTPUT(SetPubAttr, (int n, const void* p), vo::set_device(p))
OUTPUT(Enable, (int n), vo::set_device_on(true))
OUTPUT(Disable, (int n), vo::set_device_on(false))
OUTPUT(SetDisplayBufLen, (int n, uint32_t count), vo::set_own_buffers(count))
OUTPUT(SetVideoLayerAttr, (int n, const void* p), vo::set_layer(p))
OUTPUT(EnableVideoLayer, (int n), vo::set_layer_on(true))
OUTPUT(DisableVideoLayer, (int n), vo::set_layer_on(false))
OUTPUT(GetVideoLayerCSC, (int n, void* p), vo::get_colors(p))
OUTPUT(SetVideoLayerCSC, (int n, const void* p), vo::set_colors(p))
OUTPUT(SetChnAttr, (int, int n, const void* p), vo::set_window(p))
OUTPUT(EnableChn, (int, int n), vo::set_window_on(true))
OUTPUT(DisableChn, (int, int n), vo::set_window_on(false))
OUTPUT(SendFrame, (int, int n, const void* frame, int), vo::send(frame))
// clang-format on

} // extern "C"
