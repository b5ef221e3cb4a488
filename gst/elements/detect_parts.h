#pragma once

#include "base/element.h"

namespace npu::gst {

const ElementType& preprocess_type();
const ElementType& infer_type();
const ElementType& decode_type();

} // namespace npu::gst
