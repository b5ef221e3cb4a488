#pragma once

#include "appliance/service.h"

namespace npu::appliance {

/// Before the models load, so that a signal during that is not lost.
void catch_signals();

/// Steps the service until its streams end or a signal stops it. SIGHUP reloads it.
void keep_running(Service& service);

} // namespace npu::appliance
