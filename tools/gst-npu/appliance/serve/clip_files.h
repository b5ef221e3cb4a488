#pragma once

#include "serve/http_server.h"

namespace npu::appliance {

/// A clip or a snapshot from one of the folders, or the part of it that a Range header asks for.
/// It follows no link, and gives no file that npuclips would not have named so.
http::Response clip_file(const std::vector<std::string>& folders, const std::string& name,
                         const std::string& range);

} // namespace npu::appliance
