#include "hipcub/device/device_reduce.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_reduce.cuh>)
#include_next <cub/device/device_reduce.cuh>
#endif
