#pragma once

#include "boards/hisilicon/abi.h"
#include "boards/ledger.h"

namespace npu::board::hisilicon {

/// The video output's first device, which is on while this lives. It keeps the timing that the
/// firmware gave it. Without any, it is HDMI at 1080p60.
class Panel {
public:
    Panel();
    Panel(const Panel&) = delete;
    Panel& operator=(const Panel&) = delete;
    ~Panel();

    Size size() const { return size_; }
    int rate() const { return rate_; }
    bool takes_rgb() const { return takes_rgb_; }

private:
    Size size_;
    int rate_;
    bool takes_rgb_;
    Possession started_; ///< Of no kind if another program has.
    Note note_;
};

void stop_left_panel(const Possession& panel);

} // namespace npu::board::hisilicon
