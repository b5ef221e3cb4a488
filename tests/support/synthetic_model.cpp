#include "support/synthetic_model.h"

#include <cstring>

#include "model/metadata.h"

namespace npu::test {

void SyntheticModel::Tensor::set(const Dims& index, float real) {
    int64_t offset = 0;
    for (size_t axis = 0; axis < index.size(); ++axis)
        offset += index[axis] * info.strides.at(axis);
    store_value(real, info.type, info.quantization, &bytes.at(offset));
}

void SyntheticModel::Tensor::fill(float real) {
    const size_t width = size_of(info.type);
    std::byte stored[8];
    store_value(real, info.type, info.quantization, stored);
    const size_t row = info.shape.back() * width;
    const size_t row_stride = info.strides[info.shape.size() - 2];
    for (size_t start = 0; start < bytes.size(); start += row_stride) {
        for (size_t offset = 0; offset < row; offset += width)
            std::memcpy(&bytes[start + offset], stored, width);
    }
}

SyntheticModel::SyntheticModel(Size input) {
    signature.input =
        TensorInfo::dense("images", DataType::Float32, {1, 3, input.height, input.width});
}

SyntheticModel::Tensor& SyntheticModel::add(Dims shape, DataType type, Quantization quantization,
                                            int row_alignment) {
    Dims padded = shape;
    const int64_t unit = std::max<int64_t>(row_alignment / size_of(type), 1);
    padded.back() = (padded.back() + unit - 1) / unit * unit;
    TensorInfo info = TensorInfo::dense(concat("out", tensors.size()), type, padded, quantization);
    info.shape = std::move(shape);

    // Padding holds large values, so that a decoder which reads it finds objects there.
    Tensor& tensor = tensors.emplace_back(
        Tensor{info, std::vector<std::byte>(info.byte_size(), std::byte{0x7A})});
    tensor.fill(0);
    return tensor;
}

Description SyntheticModel::describe() const {
    Signature complete = signature;
    for (const Tensor& tensor : tensors)
        complete.outputs.push_back(tensor.info);
    Hints all = hints_in_model(complete);
    all.overlay(hints);
    return describe_model("synthetic.model", complete, all);
}

Outputs SyntheticModel::outputs() const {
    Outputs result;
    result.model = std::make_shared<Description>(describe());
    for (const Tensor& tensor : tensors)
        result.tensors.push_back({&tensor.info, tensor.bytes.data()});
    const Rect whole{0, 0, result.model->input.size.width, result.model->input.size.height};
    result.placement = {whole, whole};
    return result;
}

std::vector<Object> SyntheticModel::decode(const YoloSettings& settings) const {
    return YoloDecoder().decode(outputs(), settings);
}

} // namespace npu::test
