#include "hipcub/device/device_partition.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_partition.cuh>)
#include_next <cub/device/device_partition.cuh>
#endif
