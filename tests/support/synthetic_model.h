#pragma once

#include <deque>

#include "decoders/yolo/yolo_decoder.h"

namespace npu::test {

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

    Description describe() const;
    /// For a frame of the input's own size.
    Outputs outputs() const;
    std::vector<Object> decode(const YoloSettings& settings = {}) const;

    Signature signature; ///< Its outputs come from `tensors`.
    Hints hints;
    std::deque<Tensor> tensors;
};

} // namespace npu::test
