#include "emulated_runner.h"

#include <atomic>
#include <mutex>

#include <glog/logging.h>
#include <vitis/ai/lock.hpp>

#include "core/device.h"
#include "core/network.h"

namespace dpu_emulator {

namespace {

using Buffers = std::vector<vart::TensorBuffer*>;

constexpr char kCoreAttribute[] = "__device_core_id__";

/// The graph says 1 where a runner's tensors have the hardware's batch.
std::unique_ptr<xir::Tensor> batched(const xir::Tensor& tensor) {
    std::vector<int> shape = tensor.get_shape();
    shape[0] = settings().batch;
    auto result = xir::Tensor::create(tensor.get_name(), shape, tensor.get_data_type());
    result->set_attrs(tensor.get_attrs());
    return result;
}

class Buffer : public vart::TensorBuffer {
public:
    Buffer(std::unique_ptr<xir::Tensor> tensor, Map& map)
        : vart::TensorBuffer(tensor.get()), own_tensor_(std::move(tensor)), map_(map),
          items_(settings().batch, CachedMemory(map.data.size())) {}

    std::pair<uint64_t, size_t> data(std::vector<int32_t> index) override {
        CHECK_EQ(index.size(), map_.shape.size()) << "an index needs every axis";
        size_t offset = 0;
        for (size_t axis = 1; axis < index.size(); ++axis)
            offset = offset * map_.shape[axis] + index[axis];
        offset *= own_tensor_->get_data_type().bit_width / 8;
        CachedMemory& item = items_.at(index[0]);
        return {reinterpret_cast<uintptr_t>(item.cpu() + offset), item.size() - offset};
    }

    location_t get_location() const override { return location_t::HOST_PHY; }

    void sync_for_read(uint64_t offset, size_t size) override {
        for (CachedMemory& item : items_)
            item.invalidate(offset, size);
    }

    void sync_for_write(uint64_t offset, size_t size) override {
        for (CachedMemory& item : items_)
            item.flush(offset, size);
    }

    void feed(int item) {
        std::copy_n(items_[item].device(), map_.data.size(), map_.data.begin());
        items_[item].spoil();
    }

    void collect(int item) { std::copy(map_.data.begin(), map_.data.end(), items_[item].device()); }

private:
    std::unique_ptr<xir::Tensor> own_tensor_;
    Map& map_;
    std::vector<CachedMemory> items_;
};

/// Runners get the cores in turn, unless their attributes already name one.
size_t choose_core(xir::Attrs* attributes) {
    static std::atomic<size_t> runners{0};
    if (attributes && attributes->has_attr(kCoreAttribute))
        return attributes->get_attr<size_t>(kCoreAttribute);
    const size_t core = runners++ % settings().cores;
    if (attributes)
        attributes->set_attr(kCoreAttribute, core);
    return core;
}

uint64_t fingerprint_of(const xir::Subgraph& subgraph) {
    return subgraph.has_attr("dpu_fingerprint") ? subgraph.get_attr<uint64_t>("dpu_fingerprint")
                                                : 0;
}

class Runner : public vart::RunnerExt {
public:
    Runner(const xir::Subgraph& subgraph, xir::Attrs* attributes)
        : network_(subgraph), core_(choose_core(attributes)),
          fingerprint_(fingerprint_of(subgraph)), inputs_(allocate(network_.inputs())),
          outputs_(allocate(network_.outputs())) {}

    /// It blocks, as on every edge DPU.
    std::pair<uint32_t, int> execute_async(const Buffers& inputs, const Buffers& outputs) override {
        const std::lock_guard lock(mutex_);
        CHECK(inputs == get_inputs() && outputs == get_outputs())
            << "the DPU emulator takes only a runner's own buffers";
        check_fingerprint();
        const bool hangs = inputs_[0]->get_tensor()->get_name() == settings().hang_on;
        LOG_IF(FATAL, hangs || !run_on_core(core_, [this] { compute(); }))
            << "dpu timeout! core " << core_;
        return {1, 0};
    }

    int wait(int /*job*/, int /*timeout*/) override { return 0; }

    Buffers get_inputs() override { return buffers_of(inputs_); }
    Buffers get_outputs() override { return buffers_of(outputs_); }
    std::vector<const xir::Tensor*> get_input_tensors() override { return tensors_of(inputs_); }
    std::vector<const xir::Tensor*> get_output_tensors() override { return tensors_of(outputs_); }

private:
    using OwnBuffers = std::vector<std::unique_ptr<Buffer>>;

    OwnBuffers allocate(const std::vector<const xir::Tensor*>& tensors) {
        OwnBuffers buffers;
        for (const xir::Tensor* tensor : tensors)
            buffers.push_back(std::make_unique<Buffer>(batched(*tensor), network_.map_of(tensor)));
        return buffers;
    }

    static Buffers buffers_of(const OwnBuffers& own) {
        Buffers buffers;
        for (const auto& buffer : own)
            buffers.push_back(buffer.get());
        return buffers;
    }

    static std::vector<const xir::Tensor*> tensors_of(const OwnBuffers& own) {
        std::vector<const xir::Tensor*> tensors;
        for (const auto& buffer : own)
            tensors.push_back(buffer->get_tensor());
        return tensors;
    }

    /// VART too checks only when it runs, and gives the numbers in a warning before it aborts.
    void check_fingerprint() const {
        const uint64_t own = settings().fingerprint;
        if (own == 0 || fingerprint_ == 0 || own == fingerprint_)
            return;
        LOG(WARNING) << std::hex << "model_fingerprint 0x" << fingerprint_ << " dpu_fingerprint 0x"
                     << own;
        LOG(FATAL) << "the fingerprints differ";
    }

    void compute() {
        for (int item = 0; item < settings().batch; ++item) {
            for (const auto& input : inputs_)
                input->feed(item);
            network_.run();
            for (const auto& output : outputs_)
                output->collect(item);
        }
    }

    std::shared_ptr<void> device_ = open_device();
    std::mutex mutex_;
    Network network_;
    int core_;
    uint64_t fingerprint_;
    OwnBuffers inputs_;
    OwnBuffers outputs_;
};

} // namespace

std::shared_ptr<void> open_device() {
    if (const char* path = missing_firmware("XLNX_VART_FIRMWARE"))
        LOG(FATAL) << "open(" << path << ") failed.";
    CHECK_GT(settings().cores, 0) << "no device is available";

    static std::mutex mutex;
    static std::weak_ptr<vitis::ai::Lock> shared;
    const std::lock_guard guard(mutex);
    std::shared_ptr<vitis::ai::Lock> lock = shared.lock();
    if (!lock) {
        shared = lock = vitis::ai::Lock::create(settings().lock);
        if (!lock->try_lock()) {
            LOG(INFO) << "waiting for process to release the resource: " << settings().lock;
            lock->lock();
        }
    }
    return lock;
}

std::unique_ptr<vart::RunnerExt> make_runner(const xir::Subgraph& subgraph,
                                             xir::Attrs* attributes) {
    try {
        return std::make_unique<Runner>(subgraph, attributes);
    } catch (const std::exception& error) {
        LOG(FATAL) << error.what();
        std::abort();
    }
}

} // namespace dpu_emulator
