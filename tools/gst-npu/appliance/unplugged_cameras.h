#pragma once

#include <vector>

#include <sys/types.h>

#include <gst/gst.h>

namespace npu::appliance {

/// v4l2src leaks a descriptor of a camera that is unplugged while it streams. As long as that is
/// open, the kernel keeps the camera's number, and /dev/video0 would come back as /dev/video1.
///
/// So the end of a claim releases the unplugged cameras that no other pipeline still claims.
class CameraClaim {
public:
    explicit CameraClaim(GstElement* pipeline);
    CameraClaim(const CameraClaim&) = delete;
    CameraClaim& operator=(const CameraClaim&) = delete;
    ~CameraClaim();

private:
    std::vector<dev_t> devices_;
};

} // namespace npu::appliance
