#include "support/synthetic_model.h"

#include <cstring>

#include "infer/stage.h"
#include "model/input_format.h"
#include "model/metadata.h"

namespace npu::test {

Settings settings_in(std::string_view text) {
    Settings settings;
    for (const auto pair : words(text, " ")) {
        const size_t sign = pair.find('=');
        settings.set(pair.substr(0, sign), std::string(pair.substr(sign + 1)));
    }
    return settings;
}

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

void SyntheticModel::state(std::string_view text) {
    Keys keys = description_keys();
    add_keys(keys, pixel_keys());
    Settings given = settings_in(text);
    for (const Key& key : keys) {
        if (given.find(key.name) && given.text(key.name).empty()) {
            given.erase(key.name);
            stated.settings.erase(key.name);
        }
    }
    const Settings known = checked(keys, given);
    if (known.all().size() != given.all().size())
        throw std::logic_error(concat("An unknown key in ", text));
    stated.settings.overlay(known);
}

Description SyntheticModel::describe() const {
    Signature complete = signature;
    for (const Tensor& tensor : tensors)
        complete.outputs.push_back(tensor.info);
    Statements all = stated_in_model(complete);
    all.overlay(stated);
    const auto run = [this](const Description&) { return outputs().tensors; };
    return describe_model("synthetic.model", complete, all, can_be_tried ? Trial{run} : Trial());
}

Outputs SyntheticModel::outputs() const {
    const Size size = input_format_of(signature.input, signature.layout).size;
    const Rect whole{0, 0, size.width, size.height};
    Outputs result{{}, size, {whole, whole}};
    for (const Tensor& tensor : tensors)
        result.tensors.push_back({&tensor.info, tensor.bytes.data()});
    return result;
}

Results SyntheticModel::results(std::string_view options, const DecoderFactory* wanted) const {
    return Stream(*this, options, wanted).decode(outputs());
}

std::vector<Object> SyntheticModel::decode(std::string_view options) const {
    return results(options, &yolo_decoder()).objects;
}

Stream::Stream(std::shared_ptr<const Description> model, std::string_view options,
               const DecoderFactory* wanted)
    : decoding(wanted), model_(std::move(model)) {
    decoding.set_options(settings_in(options));
}

Stream::Stream(const SyntheticModel& model, std::string_view options, const DecoderFactory* wanted)
    : Stream(std::make_shared<Description>(model.describe()), options, wanted) {}

} // namespace npu::test
