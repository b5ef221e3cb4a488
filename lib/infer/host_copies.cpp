#include "infer/host_copies.h"

namespace npu {

void HostCopies::take_over(Outputs& outputs) {
    const auto copy = copies_->lend();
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
