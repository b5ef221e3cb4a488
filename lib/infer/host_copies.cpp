#include "infer/host_copies.h"

namespace npu {

std::shared_ptr<HostCopies::Copy> HostCopies::lend() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty())
        idle_.push_back(std::make_unique<Copy>());
    Copy* copy = idle_.back().release();
    idle_.pop_back();
    return {copy, [self = shared_from_this()](Copy* returned) {
                const std::lock_guard lock(self->mutex_);
                self->idle_.emplace_back(returned);
            }};
}

void HostCopies::take_over(Outputs& outputs) {
    const auto copy = lend();
    copy->infos.resize(outputs.tensors.size());
    copy->tensors.resize(outputs.tensors.size());
    for (size_t index = 0; index < outputs.tensors.size(); ++index) {
        TensorView& view = outputs.tensors[index];
        copy->infos[index] = *view.info;
        copy->tensors[index].assign(view.data, view.data + view.info->byte_size());
        view = {&copy->infos[index], copy->tensors[index].data()};
    }
    outputs.storage = copy;
}

} // namespace npu
