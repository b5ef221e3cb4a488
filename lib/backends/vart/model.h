#pragma once

#include "backends/vart/xmodel.h"
#include "model/introspection.h"

namespace npu::xmodel {

/// Hands the file to XIR and VART, which abort on a fault. `on_read` is called between the two.
/// `locks` are the files that VART will lock. It throws if another process holds one.
std::unique_ptr<SubgraphModel> open_model(Contents contents, const std::vector<std::string>& locks,
                                          void (*on_read)() = nullptr);

} // namespace npu::xmodel
