// Asks MPI whether it takes this platform's device pointers. The standard has no call for that.
#pragma once

#include "waveprim/platform/target.hpp"

#include "waveprim/platform/hide_macros.hpp"

#include <mpi.h>
#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include "waveprim/platform/restore_macros.hpp"

namespace waveprim::detail::platform {

inline bool mpi_takes_device_pointers() {
  int answer = 0;
#if defined(MPIX_GPU_SUPPORT_HIP)  // MPICH, and what is built on it.
  MPIX_GPU_query_support(WAVEPRIM_NVIDIA ? MPIX_GPU_SUPPORT_CUDA : MPIX_GPU_SUPPORT_HIP, &answer);
#elif WAVEPRIM_NVIDIA && defined(OMPI_HAVE_MPI_EXT_CUDA)
  answer = MPIX_Query_cuda_support();
#elif !WAVEPRIM_NVIDIA && defined(OMPI_HAVE_MPI_EXT_ROCM)
  answer = MPIX_Query_rocm_support();
#endif
  return answer == 1;
}

}  // namespace waveprim::detail::platform
