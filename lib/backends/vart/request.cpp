#include "backends/vart/request.h"

#include <algorithm>

#include <vart/runner_ext.hpp>
#include <xir/tensor/tensor.hpp>

#include "backends/dpu/turns.h"
#include "backends/vart/graph.h"
#include "npu/error.h"

namespace npu::xmodel {

namespace {

constexpr char kCoreAttribute[] = "__device_core_id__";
constexpr int kNoTimeLimit = -1;

} // namespace

std::unique_lock<std::mutex> lock_vart() {
    static std::mutex mutex;
    return std::unique_lock(mutex);
}

RunnerRequest::Buffer::Buffer(vart::TensorBuffer& source) : handle(&source) {
    const xir::Tensor& tensor = *source.get_tensor();
    const std::vector<int32_t> shape = tensor.get_shape();
    info = item_of(tensor.get_name(), tensor.get_data_type().type, tensor.get_data_type().bit_width,
                   {shape.begin(), shape.end()},
                   tensor.has_attr("fix_point") ? tensor.get_attr<int>("fix_point") : 0);

    for (std::vector<int32_t> index(shape.size()); index[0] < shape[0]; ++index[0]) {
        const auto [address, size] = source.data(index);
        if (address == 0 || size < info.byte_size())
            throw Error(Error::Kind::Runtime, "VART keeps the tensor \"", info.name, "\" out of ",
                        "the CPU's reach. Use a DPU that shares the CPU's memory, as Zynq's does.");
        items.push_back(reinterpret_cast<std::byte*>(address));
    }
}

RunnerRequest::RunnerRequest(const Contents& contents, const MakeRunner& make_runner)
    : contents_(contents), attributes_(xir::Attrs::create()) {
    {
        const auto lock = lock_vart();
        runner_.reset(make_runner(attributes_.get()).release());
    }
    if (attributes_->has_attr(kCoreAttribute, typeid(size_t)))
        core_ = attributes_->get_attr<size_t>(kCoreAttribute);

    runner_inputs_ = runner_->get_inputs();
    runner_outputs_ = runner_->get_outputs();
    if (runner_inputs_.size() != contents.input_count)
        throw Error(Error::Kind::Model, "VART wants ", runner_inputs_.size(), " inputs for ",
                    contents.path, ". Compile it with the picture as its only input.");
    for (vart::TensorBuffer* input : runner_inputs_)
        inputs_.emplace_back(*input);
    std::sort(inputs_.begin(), inputs_.end(),
              [](const Buffer& a, const Buffer& b) { return a.info.name < b.info.name; });

    for (size_t index = 0; index < contents.endings.size(); ++index) {
        const Ending& ending = contents.endings[index];
        find_buffers(ending);
        Output& output = outputs_.emplace_back(Output{contents.signature.outputs[index], {}});
        if (ending.step != Ending::Step::Read) {
            output.computed.resize(batch() * ending.count);
            continue;
        }
        const TensorInfo& stored = buffers_.at(ending.buffer).info;
        output.info = TensorInfo::dense(output.info.name, stored.type, output.info.shape,
                                        stored.quantization);
    }
}

RunnerRequest::~RunnerRequest() = default;

void RunnerRequest::destroy(vart::RunnerExt* runner) {
    const auto lock = lock_vart();
    delete runner;
}

void RunnerRequest::find_buffers(const Ending& ending) {
    for (const Ending& input : ending.inputs)
        find_buffers(input);
    if (ending.step != Ending::Step::Read)
        return;
    for (vart::TensorBuffer* candidate : runner_outputs_) {
        if (candidate->get_tensor()->get_name() != ending.buffer)
            continue;
        const Buffer& buffer = buffers_[ending.buffer] = Buffer(*candidate);
        if (buffer.items.size() == batch() && buffer.info.element_count() == ending.count)
            return;
    }
    throw Error(Error::Kind::Model, "VART does not give the output \"", ending.buffer, "\" of ",
                contents_.path, " for each picture. Compile the model with a batch of 1.");
}

Signature RunnerRequest::signature() const {
    Signature signature = contents_.signature;
    signature.batch = batch();
    signature.input = inputs_[0].info;
    for (size_t index = 0; index < outputs_.size(); ++index)
        signature.outputs[index] = outputs_[index].info;
    return signature;
}

std::vector<TensorInfo> RunnerRequest::inputs() const {
    std::vector<TensorInfo> infos(inputs_.size());
    std::transform(inputs_.begin(), inputs_.end(), infos.begin(),
                   [](const Buffer& input) { return input.info; });
    return infos;
}

void RunnerRequest::run(int slots) {
    const auto turn = dpu::share_dpu();
    // VART applies a range to every batch item.
    for (const Buffer& input : inputs_)
        input.handle->sync_for_write(0, input.info.byte_size());
    auto [job, status] = runner_->execute_async(runner_inputs_, runner_outputs_);
    if (status == 0)
        status = runner_->wait(static_cast<int>(job), kNoTimeLimit);
    if (status != 0)
        throw Error(Error::Kind::Runtime, "VART cannot run ", contents_.path, " (status ", status,
                    "). Check the DPU with xdputil status, and load its firmware again.");

    for (const auto& [name, buffer] : buffers_)
        buffer.handle->sync_for_read(0, buffer.info.byte_size());
    for (size_t index = 0; index < outputs_.size(); ++index) {
        const Ending& ending = contents_.endings[index];
        std::vector<float>& computed = outputs_[index].computed;
        for (int slot = 0; slot < slots && !computed.empty(); ++slot) {
            const auto buffer_named = [&](const std::string& name) {
                const Buffer& buffer = buffers_.at(name);
                return TensorView{&buffer.info, buffer.items[slot]};
            };
            ending.compute(buffer_named, &computed[slot * ending.count]);
        }
    }
}

TensorView RunnerRequest::output(size_t index, int slot) const {
    const Output& output = outputs_[index];
    const Ending& ending = contents_.endings[index];
    if (output.computed.empty())
        return {&output.info, buffers_.at(ending.buffer).items[slot]};
    return {&output.info,
            reinterpret_cast<const std::byte*>(&output.computed[slot * ending.count])};
}

} // namespace npu::xmodel
