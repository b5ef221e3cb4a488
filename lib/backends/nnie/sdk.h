#pragma once

#include <string_view>

#include "backends/nnie/abi.h"

namespace npu::nnie {

/// The vendor's functions.
struct Sdk {
    decltype(abi::HI_MPI_SYS_MmzAlloc_Cached)* allocate;
    decltype(abi::HI_MPI_SYS_MmzFlushCache)* flush;
    decltype(abi::HI_MPI_SYS_MmzFree)* free;
    decltype(abi::HI_MPI_SVP_NNIE_LoadModel)* load_model;
    decltype(abi::HI_MPI_SVP_NNIE_UnloadModel)* unload_model;
    decltype(abi::HI_MPI_SVP_NNIE_GetTskBufSize)* task_buffer_sizes;
    decltype(abi::HI_MPI_SVP_NNIE_AddTskBuf)* add_task_buffer;
    decltype(abi::HI_MPI_SVP_NNIE_RemoveTskBuf)* remove_task_buffer;
    decltype(abi::HI_MPI_SVP_NNIE_Forward)* forward;
    decltype(abi::HI_MPI_SVP_NNIE_Query)* query;
};

/// Opens the libraries on first use.
const Sdk& sdk();

/// As join_media_system(), but it throws.
void start_media_system();

/// Throws unless `status` is success. `action` completes "NNIE cannot ...".
void check(abi::Status status, std::string_view action);

} // namespace npu::nnie
