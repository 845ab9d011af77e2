#include "hipcub/device/device_merge.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_merge.cuh>)
#include_next <cub/device/device_merge.cuh>
#endif
