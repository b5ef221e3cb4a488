#include "backends/nnie/request.h"

#include <algorithm>
#include <cstring>

#include "backends/nnie/cores.h"
#include "backends/nnie/sdk.h"
#include "base/handle.h"

namespace npu::nnie {

namespace {

/// Where a request's buffers lie in its block.
struct Layout {
    explicit Layout(const LoadedModel& model) {
        const abi::Model& tables = model.tables();
        std::vector<uint32_t> task_sizes(tables.segment_count);
        check(sdk().task_buffer_sizes(1, 0, &tables, task_sizes.data(), task_sizes.size()),
              "size the task buffers of " + model.path());
        for (const uint32_t task_size : task_sizes)
            tasks.push_back(append(task_size));
        temp = append(tables.temp_size);
        for (const Node& node : model.network().tensors)
            tensors.push_back(append(byte_size_of(node)));
    }

    /// The vendor's advice for speed. It also keeps any two buffers out of one cache line.
    static constexpr uint64_t kAlignment = 256;

    Extent append(uint64_t bytes) {
        const Extent extent{size, bytes};
        size += (bytes + kAlignment - 1) / kAlignment * kAlignment;
        return extent;
    }

    uint64_t size = 0;
    std::vector<Extent> tasks;
    Extent temp;
    std::vector<Extent> tensors;
};

void remove_task_buffer(const abi::Memory* buffer) {
    sdk().remove_task_buffer(buffer);
}

class NnieRequest : public Request {
public:
    explicit NnieRequest(const LoadedModel& model)
        : model_(model), action_("run " + model.path()), layout_(model),
          memory_(layout_.size, {}, "each request of " + model.path(),
                  "Lower requests, or enlarge the zone in the board's load script."),
          calls_(layout_.tasks.size()) {
        for (size_t segment = 0; segment < calls_.size(); ++segment)
            prepare(segment);
    }

    std::byte* input(int /*slot*/) override { return memory_.data(layout_.tensors[0]); }

    uint64_t physical_input(int /*slot*/) const override {
        return memory_.address(layout_.tensors[0]).physical;
    }

    void run(int /*slots*/) override {
        memory_.flush(layout_.tensors[0]);
        const CoreTurn turn(model_.core_count());
        for (Call& call : calls_) {
            call.control.core = turn.core();
            abi::Task task = 0;
            check(sdk().forward(&task, call.inputs.data(), &model_.tables(), call.outputs.data(),
                                &call.control, 1),
                  action_);
            turn.wait(task, model_.timeout(), action_);
        }
        // The vendor's sample also flushes these and the task buffer before a run. Here the CPU
        // never writes to them.
        for (const size_t output : model_.network().outputs)
            memory_.flush(layout_.tensors[output]);
    }

    TensorView output(size_t index, int /*slot*/) const override {
        const Network& network = model_.network();
        return {&network.signature.outputs[index],
                memory_.data(layout_.tensors[network.outputs[index]])};
    }

    /// Of any tensor of the network, after a run.
    const std::byte* read(size_t tensor) {
        memory_.flush(layout_.tensors[tensor]);
        return memory_.data(layout_.tensors[tensor]);
    }

private:
    /// The arguments that run one segment.
    struct Call {
        std::vector<abi::Blob> inputs;
        std::vector<abi::Blob> outputs;
        abi::Control control{};
        Handle<const abi::Memory, remove_task_buffer> registration;
    };

    std::vector<abi::Blob> blobs_of(const std::vector<size_t>& tensors) const {
        std::vector<abi::Blob> blobs(tensors.size());
        std::transform(tensors.begin(), tensors.end(), blobs.begin(), [&](size_t tensor) {
            const Node& node = model_.network().tensors[tensor];
            const abi::Memory address = memory_.address(layout_.tensors[tensor]);
            return abi::Blob{node.type, row_stride_of(node), address.mapped, address.physical,
                             1,         node.width,          node.height,    node.channels};
        });
        return blobs;
    }

    void prepare(size_t segment) {
        const Network::Step& step = model_.network().steps[segment];
        Call& call = calls_[segment];
        call.inputs = blobs_of(step.inputs);
        call.outputs = blobs_of(step.outputs);
        call.control.input_count = call.inputs.size();
        call.control.output_count = call.outputs.size();
        call.control.segment = segment;
        call.control.temp = memory_.address(layout_.temp);
        call.control.task = memory_.address(layout_.tasks[segment]);

        // This only spares the driver a mapping for each task, and its list may be full.
        const abi::Status status = sdk().add_task_buffer(&call.control.task);
        if (status == abi::kSuccess)
            call.registration.reset(&call.control.task);
        else if (is(status, abi::Fault::NotReady))
            check(status, action_);
    }

    const LoadedModel& model_;
    std::string action_;
    Layout layout_;
    MediaMemory memory_;
    std::vector<Call> calls_;
};

class NnieTracer : public LayerTracer {
public:
    explicit NnieTracer(std::unique_ptr<LoadedModel> model)
        : model_(std::move(model)), request_(*model_) {}

    void trace(const std::byte* input, const Visitor& visit) override {
        const Network& network = model_->network();
        std::memcpy(request_.input(0), input, byte_size_of(network.tensors[0]));
        request_.run(1);
        for (size_t tensor = 1; tensor < network.tensors.size(); ++tensor) {
            const TensorInfo info = info_of(network.tensors[tensor]);
            if (std::count(network.outputs.begin(), network.outputs.end(), tensor) == 0)
                visit({&info, request_.read(tensor)});
        }
    }

private:
    std::unique_ptr<LoadedModel> model_;
    NnieRequest request_;
};

} // namespace

std::unique_ptr<LayerTracer> create_tracer(std::unique_ptr<LoadedModel> model) {
    return std::make_unique<NnieTracer>(std::move(model));
}

std::unique_ptr<Request> create_request(const LoadedModel& model) {
    return std::make_unique<NnieRequest>(model);
}

} // namespace npu::nnie
