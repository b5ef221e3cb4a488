#pragma once

#include "drivers/drivers.h"

/// Defines a function that only passes its call on to the driver.
#define FORWARD(name, parameters, call)                                                            \
    Status name parameters {                                                                       \
        return has_fault("no-drivers") ? -1 : (call);                                              \
    }
