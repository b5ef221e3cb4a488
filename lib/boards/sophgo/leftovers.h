#pragma once

#include "boards/ledger.h"

namespace npu::board::sophgo {

/// Gives back what killed processes of ours had, and nothing that another program has now.
void clear_leftovers(const LedgerLock& lock);

/// Runs `work` in a child process, and tells whether it returned true.
///
/// When the kernel frees a block of ION memory, it closes, in the caller, the file descriptor that
/// the block had in the process which allocated it. So only a child may free another's block.
bool in_child_process(const std::function<bool()>& work);

} // namespace npu::board::sophgo
