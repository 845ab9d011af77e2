#include "hipcub/device/device_memcpy.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_memcpy.cuh>)
#include_next <cub/device/device_memcpy.cuh>
#endif
