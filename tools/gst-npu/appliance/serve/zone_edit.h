#pragma once

#include "track/zone_file.h"

namespace npu::appliance {

struct DrawnZone {
    Zone zone;
    std::string earlier_name; ///< Of the section that it comes from. Empty for a new one.
};

/// The `text` of a zones file, which reads as `file`, changed to have just these zones. Comments,
/// the other keys and whatever has not changed stay as they are. `size` is the picture's that the
/// points are on. Throws if a name cannot be written; whether the points make sense is not checked.
std::string with_zones(const std::string& text, const ZoneFile& file,
                       const std::vector<DrawnZone>& zones, Size size);

} // namespace npu::appliance
