#pragma once

#include <string>

namespace npu::appliance {

/// Why a connection is over.
struct Ending {
    enum class Cause {
        Finished,
        SourceLost,
        /// What a camera sends cannot be used. The camera may be at fault, or the launch line.
        BadStream,
        Mistake,
        WriteFailure,
        ModelFailure, ///< Perhaps only a new process can mend it.
        Failure,
    };

    bool is_about_source() const { return cause == Cause::SourceLost || cause == Cause::BadStream; }

    Cause cause = Cause::Finished;
    std::string message{};
};

} // namespace npu::appliance
