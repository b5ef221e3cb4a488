#pragma once

#include "boards/ledger.h"
#include "boards/sophgo/sdk.h"

namespace npu::board::sophgo {

/// A running VPSS group of our own, with one channel.
class Group {
public:
    enum class Source { Memory, Sensor };

    static constexpr int kLeastSide = 32;
    static constexpr int kMostZoom = 32;

    /// Without a `pool`, each frame needs a target.
    Group(Source source, abi::Format format, const Size& size, const abi::Channel& channel,
          abi::PoolId pool = abi::kInvalid);
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;
    ~Group();

    int number() const { return number_; }
    int channel() const { return channel_; }

    void set_channel(const abi::Channel& channel) const;
    void set_crop(const Rect& area) const;
    /// Waits for the result, which is to be released.
    abi::VideoFrame process(const FrameLayout& frame) const;
    void release(abi::VideoFrame result) const;

private:
    void create(abi::Group group);
    void destroy();

    int number_ = -1;
    int channel_;
    Note note_;
};

void destroy_left_group(int number, uint32_t owner);

} // namespace npu::board::sophgo
