#pragma once

#include "drivers/drivers.h"

namespace stand_in {

/// An open device.
struct Device {
    std::string name; ///< Below /dev. Empty for a descriptor that is none.
    uint32_t unit;    ///< The channel or layer that it was tied to.
};

/// An ioctl of the vendor's libraries.
Status serve(Device& device, uint32_t request, void* argument);

} // namespace stand_in
