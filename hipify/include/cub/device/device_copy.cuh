#include "hipcub/device/device_copy.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_copy.cuh>)
#include_next <cub/device/device_copy.cuh>
#endif
