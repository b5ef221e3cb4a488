#pragma once

#include "base/shared_library.h"

namespace npu::nnie {

/// One of the libraries of HiSilicon's SDK. All but libmpi need open_mpi() first.
SharedLibrary open_library(const char* name);

SharedLibrary open_mpi();

} // namespace npu::nnie
