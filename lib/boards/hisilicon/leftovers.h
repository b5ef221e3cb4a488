#pragma once

namespace npu::board::hisilicon {

/// Gives back what killed processes of ours had. The drivers free only plain media memory.
void clear_leftovers();

} // namespace npu::board::hisilicon
