#pragma once

#include <map>

#include "formats/protobuf.h"

namespace npu::onnx {

// Field numbers of onnx.proto.
enum ModelField { kGraph = 7, kOpsets = 8, kMetadata = 14 };
enum GraphField {
    kNodes = 1,
    kInitializers = 5,
    kInputs = 11,
    kOutputs = 12,
    kSparseInitializers = 15
};
enum NodeField { kNodeInputs = 1, kNodeOutputs = 2, kOperator = 4, kAttributes = 5 };
enum AttributeField { kAttributeTensor = 5 };
enum TensorField { kDataType = 2, kFloatData = 4, kIntegerData = 5, kTensorName = 8, kRawData = 9 };
enum ValueField { kValueName = 1, kValueType = 2 };
enum TypeField { kTensorType = 1 };
enum TensorTypeField { kElementType = 1, kShape = 2 };
enum ShapeField { kDimensions = 1 };
enum DimensionField { kFixedSize = 1 };
enum EntryField { kKey = 1, kValue = 2 };

/// The bytes of each constant tensor, by its name.
using Initializers = std::map<std::string_view, std::string_view>;

} // namespace npu::onnx
