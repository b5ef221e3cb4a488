#pragma once

#include <cstdint>

#include "base/shared_library.h"

namespace npu::nnie {

/// One of the libraries of HiSilicon's SDK. All but libmpi need open_mpi() first.
SharedLibrary open_library(const char* name);

SharedLibrary open_mpi();

/// Starts the chip's media system if no other program has, and returns the vendor's status. Nothing
/// calls SYS_Exit or VB_Exit, which would stop a running camera.
int32_t join_media_system(const SharedLibrary& mpi);

} // namespace npu::nnie
