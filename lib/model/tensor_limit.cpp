#include "model/tensor_limit.h"

#include <algorithm>

#include "npu/error.h"

namespace npu {

namespace {

constexpr double kMaxTensorGiB = 2;

} // namespace

void check_tensor_sizes(const std::string& path, const Signature& signature,
                        const Dims& input_shape) {
    const auto check = [&](const TensorInfo& tensor, const Dims& shape) {
        // The outputs that a file declares may begin with the batch.
        const bool has_batch = !shape.empty() && shape[0] == signature.batch;
        // The sizes of a damaged file would overflow an integer.
        double bytes = size_of(tensor.type) * (has_batch ? 1.0 : signature.batch);
        for (const int64_t size : shape)
            bytes *= std::max<int64_t>(size, 1);
        if (bytes > kMaxTensorGiB * (1 << 30))
            throw Error(Error::Kind::Model, "The tensor \"", tensor.name, "\" of ", path,
                        ", with the shape ", to_string(shape), " and a batch of ", signature.batch,
                        ", is larger than ", kMaxTensorGiB, " GiB. Use a smaller input or batch.");
    };
    check(signature.input, input_shape);
    for (const TensorInfo& output : signature.outputs)
        check(output, output.shape);
}

} // namespace npu
