// libvpu of the first SDK: the video input, the video processor and the display.

#include <utility>

#include "libraries/forward.h"

using namespace stand_in;

namespace {

uint64_t working_memory = 0;

/// As a later SDK might.
Status lengthen(Status status, void* structure, size_t size) {
    if (status == 0 && has_fault("other-sizes"))
        put<uint64_t>(structure, size, 0);
    return status;
}

} // namespace

extern "C" {

Status CVI_SYS_IonAlloc_Cached(uint64_t*, void**, const char*, uint32_t);
Status CVI_SYS_IonFree(uint64_t, void*);
/// In libisp, which in turn needs this library.
Status CVI_ISP_GetVDTimeOut();

FORWARD(CVI_VI_SetDevAttr, (int, const void* attributes), vi::set_device(attributes))
FORWARD(CVI_VI_EnableDev, (int), vi::enable_device())
FORWARD(CVI_VI_DisableDev, (int), 0)
FORWARD(CVI_VI_CreatePipe, (int, const void* attributes), vi::create_pipe(attributes))
FORWARD(CVI_VI_GetPipeAttr, (int, void* attributes), (vi::get_pipe(attributes), 0))
FORWARD(CVI_VI_StartPipe, (int), 0)
FORWARD(CVI_VI_DestroyPipe, (int), (vi::destroy_pipe(), 0))
FORWARD(CVI_VI_SetChnAttr, (int, int, const void* attributes), vi::set_channel(attributes))
FORWARD(CVI_VI_AttachVbPool, (int, int, uint32_t pool), vi::attach_pool(pool))
FORWARD(CVI_VI_RegChnFlipMirrorCallBack, (int, int, void*), 0)

Status CVI_VI_EnableChn(int /*pipe*/, int /*channel*/) {
    if (const Status status =
            CVI_SYS_IonAlloc_Cached(&working_memory, nullptr, "", vi::working_memory()))
        return status;
    return CVI_ISP_GetVDTimeOut() != 0 ? -1 : vi::enable_channel();
}

Status CVI_VI_DisableChn(int /*pipe*/, int /*channel*/) {
    vi::disable_channel();
    return CVI_SYS_IonFree(std::exchange(working_memory, 0), nullptr);
}

FORWARD(CVI_VPSS_CreateGrp, (int group, const void* attributes),
        vpss::create_group(group, attributes))
FORWARD(CVI_VPSS_GetGrpAttr, (int group, void* attributes), vpss::get_group(group, attributes))
FORWARD(CVI_VPSS_StartGrp, (int group), vpss::start_group(group))
FORWARD(CVI_VPSS_StopGrp, (int group), vpss::stop_group(group))
FORWARD(CVI_VPSS_DestroyGrp, (int group), vpss::destroy_group(group))
FORWARD(CVI_VPSS_SendFrame, (int group, const void* frame, int), vpss::send_frame(group, frame))
FORWARD(CVI_VPSS_SetChnAttr, (int group, int channel, const void* attributes),
        vpss::set_channel(group, channel, attributes))
FORWARD(CVI_VPSS_GetChnAttr, (int group, int channel, void* attributes),
        lengthen(vpss::get_channel(group, channel, attributes), attributes, 92))
FORWARD(CVI_VPSS_SetChnCrop, (int group, int channel, const void* crop),
        vpss::set_crop(group, channel, crop))
FORWARD(CVI_VPSS_SetChnScaleCoefLevel, (int group, int channel, uint32_t filter),
        vpss::set_filter(group, channel, filter))
FORWARD(CVI_VPSS_AttachVbPool, (int group, int channel, uint32_t pool),
        vpss::attach_pool(group, channel, pool))
FORWARD(CVI_VPSS_EnableChn, (int group, int channel), vpss::enable_channel(group, channel))
FORWARD(CVI_VPSS_DisableChn, (int group, int channel), vpss::disable_channel(group, channel))
FORWARD(CVI_VPSS_SendChnFrame, (int group, int channel, const void* frame, int),
        vpss::send_target(group, channel, frame))
FORWARD(CVI_VPSS_GetChnFrame, (int group, int channel, void* frame, int milliseconds),
        lengthen(vpss::get_frame(group, channel, frame, milliseconds), frame, 152))
FORWARD(CVI_VPSS_ReleaseChnFrame, (int, int, const void* frame), vpss::release_frame(frame))

FORWARD(CVI_VO_GetPubAttr, (int, void* attributes),
        (open_device(Device::Output), vo::get_panel(attributes)))
FORWARD(CVI_VO_Enable, (int), 0)
// It sets the layer, and then fails for lack of a mapping that only CVI_VO_SetPubAttr makes.
FORWARD(CVI_VO_SetVideoLayerAttr, (int, const void* attributes), (vo::set_layer(attributes), -1))
FORWARD(CVI_VO_SetDisplayBufLen, (int, uint32_t length), vo::set_queue_length(length))
FORWARD(CVI_VO_EnableVideoLayer, (int), vo::enable_layer(true))
FORWARD(CVI_VO_DisableVideoLayer, (int), vo::enable_layer(false))
FORWARD(CVI_VO_SetChnAttr, (int, int, const void* attributes), vo::set_window(attributes))
FORWARD(CVI_VO_EnableChn, (int, int), vo::enable_window(true))
FORWARD(CVI_VO_DisableChn, (int, int), vo::enable_window(false))
FORWARD(CVI_VO_SendFrame, (int, int, const void* frame, int), vo::send(frame))

} // extern "C"
