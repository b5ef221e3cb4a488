// libvenc

#include "libraries/forward.h"

using namespace stand_in;

extern "C" {

FORWARD(CVI_VENC_GetFd, (int channel), channel < venc::kChannels ? 3 : -1)
FORWARD(CVI_VENC_CreateChn, (int channel, const void* attributes),
        venc::create(channel, attributes))
FORWARD(CVI_VENC_GetChnAttr, (int channel, void* attributes), venc::describe(channel, attributes))
FORWARD(CVI_VENC_StartRecvFrame, (int channel, const void*), venc::start(channel))
FORWARD(CVI_VENC_StopRecvFrame, (int channel), venc::stop(channel))
FORWARD(CVI_VENC_ResetChn, (int channel), venc::reset(channel))
FORWARD(CVI_VENC_DestroyChn, (int channel), venc::destroy(channel))
FORWARD(CVI_VENC_GetH264Vui, (int channel, void* vui), venc::get_details(channel, vui, 28))
FORWARD(CVI_VENC_SetH264Vui, (int channel, const void* vui), venc::set_details(channel, vui, 28))
FORWARD(CVI_VENC_GetH265Vui, (int channel, void* vui), venc::get_details(channel, vui, 32))
FORWARD(CVI_VENC_SetH265Vui, (int channel, const void* vui), venc::set_details(channel, vui, 32))
FORWARD(CVI_VENC_GetJpegParam, (int channel, void* jpeg), venc::get_details(channel, jpeg, 200))
FORWARD(CVI_VENC_SetJpegParam, (int channel, const void* jpeg),
        venc::set_details(channel, jpeg, 200))
FORWARD(CVI_VENC_RequestIDR, (int channel, bool), venc::request_key(channel))
FORWARD(CVI_VENC_SendFrame, (int channel, const void* frame, int), venc::send(channel, frame))
FORWARD(CVI_VENC_QueryStatus, (int channel, void* status), venc::get_status(channel, status))
FORWARD(CVI_VENC_ReleaseStream, (int channel, void*), venc::release_stream(channel))

Status CVI_VENC_GetStream(int channel, void* stream, int /*milliseconds*/) {
    const Status status = venc::get_stream(channel, stream);
    for (uint32_t index = 0; status == 0 && index < get<uint32_t>(stream, 8); ++index) {
        char* pack = get<char*>(stream, 0) + 144 * index;
        put(pack, 8, memory_at(get<uint64_t>(pack, 0), get<uint32_t>(pack, 16)));
    }
    return status;
}

} // extern "C"
