#pragma once

#include "decoders/common/shared_keys.h"
#include "model/description.h"

namespace npu {

#define NPU_DECODER(name) const DecoderFactory& name##_decoder();
#include "decoders/decoders.inc"
#undef NPU_DECODER

const std::vector<KnownDecoder>& built_in_decoders();

/// With the modules on GST_NPU_DECODER_PATH. Throws for one that cannot be used.
std::vector<KnownDecoder> all_decoders();

/// The values of `family` that ask for it.
std::vector<std::string> families_of(const DecoderFactory& factory);

/// In the family's proper spelling.
std::string check_family(std::string_view text, std::string_view origin);

inline constexpr Key kFamily =
    Key::text(kFamilyName, "The kind of model, such as yolov8 or yolox", check_family);

/// `family`, and all that a .modelinfo may say to these decoders.
Keys keys_of(const std::vector<KnownDecoder>& decoders);
/// All that may change from frame to frame for them.
Keys options_of(const std::vector<KnownDecoder>& decoders);

} // namespace npu
