#pragma once

#include <climits>
#include <exception>
#include <memory>
#include <set>
#include <vector>

#include "media/input.h"
#include "rig/monitor.h"
#include "support/scratch_file.h"

namespace npu::test {

struct ModelOptions {
    Size input{128, 128};
    DataType type = DataType::Float32; ///< Or UInt8.
    int batch = 1;
    int row_padding = 0;     ///< Bytes.
    bool keeps_input = true; ///< If not, a run leaves its input bright.
    int class_id = 0;
    float score = 0.75F;
    std::chrono::milliseconds run_time{}; ///< Spent asleep, as on an accelerator.
};

/// A detector for the "scripted" backend, whose runs a test can watch, hold and fail. It gives the
/// box around the bright pixels of its input.
class ScriptedModel {
public:
    /// Runs are numbered from 0, as they start.
    struct State {
        int loads = 0;
        int models = 0;
        int requests = 0;
        int started = 0;
        int finished = 0;
        int last_slots = 0;
        std::set<const std::byte*> output_addresses;
        std::vector<std::byte> last_input;

        bool holding = false;
        std::set<int> released;
        int first_failing = INT_MAX;
        std::exception_ptr failure;
    };

    explicit ScriptedModel(const ModelOptions& options = {});
    /// Fails the test unless every model and request has been freed.
    ~ScriptedModel();

    const std::string& path() const { return file_.path(); }
    /// For a launch line. Those below start and end with a space.
    std::string properties() const { return " backend=scripted model=" + path() + " "; }
    std::string infer(const std::string& settings = "") const;
    /// npupreprocess, npuinfer with `settings`, and npuyolodecode.
    std::string detect(const std::string& settings = "") const;

    void hold();
    void release(int run);
    void release_all();
    void fail_from(int run, const std::exception_ptr& failure);

    State state() const { return state_->get(); }
    bool wait_for_started(int runs) const;
    bool wait_for_finished(int runs) const;
    bool wait_until_unloaded() const;
    /// What the latest run read in its first slot.
    std::array<float, 3> input_at(int x, int y) const;

private:
    ModelOptions options_;
    ScratchFile file_{"scripted"};
    std::shared_ptr<Monitor<State>> state_ = std::make_shared<Monitor<State>>();
};

} // namespace npu::test
