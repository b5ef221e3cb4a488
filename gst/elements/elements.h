#pragma once

#include "support/element.h"

namespace npu::gst {

const ElementType& preprocess_type();
const ElementType& infer_type();
const ElementType& yolo_decode_type();
const ElementType& class_decode_type();
const ElementType& embed_decode_type();
const ElementType& seg_decode_type();
const ElementType& detect_type();
const ElementType& overlay_type();
const ElementType& publish_type();

} // namespace npu::gst
