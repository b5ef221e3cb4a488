#pragma once

#include <list>

#include "appliance/belongings.h"
#include "appliance/common/flow_meter.h"
#include "appliance/ending.h"
#include "appliance/recording/recordings.h"
#include "appliance/source_watch.h"
#include "appliance/unplugged_cameras.h"

namespace npu::appliance {

/// One playing of a pipeline, from the opening of its sources to their end. Whatever must last
/// longer, it borrows.
class Connection {
public:
    Connection(const PipelineConfig& config, Belongings& belongings);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    /// Nothing while it plays. To be asked often.
    std::optional<Ending> poll();
    /// Returns when the recordings are closed.
    Ending stop();

    /// Whether a source would go on for ever, as a camera's does.
    bool is_endless() const { return endless_source() != nullptr; }
    /// Whether a source has yet to deliver video.
    bool is_waiting() const;
    /// Whether each branch has had new results since the last reset_progress().
    bool has_progressed() const;
    void reset_progress();
    std::string take_rates();

private:
    bool has_frames() const;
    const SourceWatch* endless_source() const;
    std::optional<Ending> check_silence();
    void handle(GstMessage* message);
    Ending::Cause cause_of(GstMessage* message) const;
    Ending ending_for(const Error& error) const;

    const Clock::duration source_timeout_;
    const std::string log_prefix_;
    std::optional<CameraClaim> claim_;
    std::list<SourceWatch> sources_;
    std::list<VideoWatch> videos_;
    std::list<FlowMeter> meters_;
    std::vector<std::unique_ptr<Recorder>> recorders_;

    // The pipeline's thread has these until it ends.
    std::optional<Ending::Cause> first_error_;
    bool may_blame_display_ = false;
    std::string last_remark_;

    Pipeline pipeline_; ///< Last, because its threads use the others.
};

} // namespace npu::appliance
