#pragma once

#include <functional>
#include <mutex>

#include "backends/vart/xmodel.h"
#include "base/handle.h"
#include "model/introspection.h"

namespace vart {
class RunnerExt;
class TensorBuffer;
} // namespace vart

namespace xir {
class Attrs;
} // namespace xir

namespace npu::xmodel {

/// Held while VART or XIR makes or destroys anything: both keep process-wide tables unguarded.
[[nodiscard]] std::unique_lock<std::mutex> lock_vart();

/// A runner and the buffers that it owns, which the DPU reads and writes in place.
class RunnerRequest : public SubgraphRequest {
public:
    using MakeRunner = std::function<std::unique_ptr<vart::RunnerExt>(xir::Attrs*)>;

    RunnerRequest(const Contents& contents, const MakeRunner& make_runner);
    ~RunnerRequest() override;

    /// The file's, with the batch and the tensors that the runner really has.
    Signature signature() const;

    std::vector<TensorInfo> inputs() const override;
    std::byte* input_at(size_t index, int slot) override { return inputs_[index].items[slot]; }
    std::byte* input(int slot) override { return input_at(0, slot); }
    void run(int slots) override;
    TensorView output(size_t index, int slot) const override;
    int core() const override { return core_; }

private:
    struct Buffer {
        Buffer() = default;
        explicit Buffer(vart::TensorBuffer& source);

        vart::TensorBuffer* handle = nullptr;
        TensorInfo info;
        std::vector<std::byte*> items; ///< Each is an allocation of its own.
    };

    struct Output {
        TensorInfo info;
        std::vector<float> computed; ///< Of all slots, unless a buffer holds it as it is.
    };

    static void destroy(vart::RunnerExt* runner);
    size_t batch() const { return inputs_[0].items.size(); }
    void find_buffers(const Ending& ending);

    const Contents& contents_;
    /// The runner keeps its core here, so runners that shared these would share a core.
    std::unique_ptr<xir::Attrs> attributes_;
    Handle<vart::RunnerExt, destroy> runner_;
    std::vector<vart::TensorBuffer*> runner_inputs_;
    std::vector<vart::TensorBuffer*> runner_outputs_;
    std::vector<Buffer> inputs_;            ///< By name.
    std::map<std::string, Buffer> buffers_; ///< The outputs of the runner that are read.
    std::vector<Output> outputs_;
    int core_ = 0;
};

} // namespace npu::xmodel
