#pragma once

#include "base/handles.h"

namespace npu::test {

/// Stands in for a camera's DMABuf on a board without coherent caches: the picture is there only
/// between the two sync ioctls, and the memory is black otherwise. One may exist at a time.
class CameraBuffer {
public:
    explicit CameraBuffer(GstBuffer* picture);
    CameraBuffer(const CameraBuffer&) = delete;
    CameraBuffer& operator=(const CameraBuffer&) = delete;
    ~CameraBuffer();

    gst::MiniRef<GstBuffer> wrap() const;
    int reads_begun() const;
    int reads_ended() const;
};

} // namespace npu::test
