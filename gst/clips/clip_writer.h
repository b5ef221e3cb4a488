#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/side_chain.h"
#include "clips/clip_cutter.h"
#include "clips/clip_folder.h"

namespace npu::gst {

/// Writes clips and snapshots into their folder, and keeps that within its limits. A thread of its
/// own does so, because a memory card may pause for seconds. Failures are warnings.
class ClipWriter : public ClipCutter::Sink {
public:
    using Warn = std::function<void(const std::string&)>;

    /// `max_waiting` bytes may wait for the disk.
    ClipWriter(ClipFolder folder, size_t max_waiting, Warn warn);
    ClipWriter(const ClipWriter&) = delete;
    ClipWriter& operator=(const ClipWriter&) = delete;
    /// Returns when all is written.
    ~ClipWriter() override;

    /// For video of these caps.
    static const char* extension_for(GstCaps* caps);

    void begin(const std::string& name) override;
    /// Its data is a GstSample.
    void write(const ClipCutter::Packet& packet) override;
    void end() override;

    /// Waits a moment for the disk, so that the file is there when its event is published.
    void save(const std::string& name, std::string bytes);

private:
    struct Job {
        size_t size;
        std::function<void()> work;
    };

    /// Returns false if too much waits already.
    bool post(size_t size, std::function<void()> work);
    void run();
    void attempt(const std::function<void()>& work);
    void take_room(int64_t bytes);
    void append(GstSample* sample);
    void close_clip();

    const ClipFolder folder_;
    const size_t max_waiting_;
    const Warn warn_;
    bool needs_key_ = false; ///< The caller's own.

    // The thread's own.
    std::string clip_name_; ///< Empty once the clip has ended or failed.
    std::optional<SideChain> muxer_;
    GstClockTime clip_start_ = 0;
    int64_t room_ = 0;
    std::string last_failure_;

    std::mutex mutex_; ///< Guards the members below.
    std::condition_variable changed_;
    std::deque<Job> jobs_; ///< The first stays while it is being done.
    size_t waiting_bytes_ = 0;
    bool must_stop_ = false;

    std::thread thread_;
};

} // namespace npu::gst
