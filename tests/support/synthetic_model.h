#pragma once

#include <deque>

#include "decoders/decoding.h"

namespace npu::test {

/// From "key=value key=value".
Settings settings_in(std::string_view text);

/// Output tensors whose values a test writes by hand, with no runtime behind them.
class SyntheticModel {
public:
    struct Tensor {
        TensorInfo info;
        std::vector<std::byte> bytes;

        void set(const Dims& index, float real);
        void fill(float real);
    };

    explicit SyntheticModel(Size input = {640, 640});

    /// `row_alignment` pads the last axis to a multiple of that many bytes.
    Tensor& add(Dims shape, DataType type = DataType::Float32, Quantization quantization = {},
                int row_alignment = 1);
    /// As a user would, with settings_in(). A key without a value is unset.
    void state(std::string_view text);

    Description describe() const;
    /// For a frame of the input's own size.
    Outputs outputs() const;
    /// With the options of settings_in(), and the model's own decoder unless one is wanted.
    Results results(std::string_view options = "", const DecoderFactory* wanted = nullptr) const;
    /// As npuyolodecode does.
    std::vector<Object> decode(std::string_view options = "") const;

    Signature signature; ///< Its outputs come from `tensors`.
    Statements stated;
    /// Whether a trial run gives its tensors. If not, only decoding shows them.
    bool can_be_tried = true;
    std::deque<Tensor> tensors;
};

/// One decoder for several frames of a model.
class Stream {
public:
    explicit Stream(std::shared_ptr<const Description> model, std::string_view options = "",
                    const DecoderFactory* wanted = nullptr);
    explicit Stream(const SyntheticModel& model, std::string_view options = "",
                    const DecoderFactory* wanted = nullptr);

    Results decode(const Outputs& outputs) { return decoding.decode(model_, outputs); }
    std::vector<Object> objects(const Outputs& outputs) { return decode(outputs).objects; }
    Segmentation map(const Outputs& outputs) { return decode(outputs).segmentations.at(0); }

    Decoding decoding;

private:
    std::shared_ptr<const Description> model_;
};

} // namespace npu::test
