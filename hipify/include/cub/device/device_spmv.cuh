// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_spmv.cuh>)
#include_next <cub/device/device_spmv.cuh>
#else
#include "hipcub/device/device_spmv.hpp"
#endif
