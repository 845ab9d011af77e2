#include "hipcub/device/device_adjacent_difference.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_adjacent_difference.cuh>)
#include_next <cub/device/device_adjacent_difference.cuh>
#endif
