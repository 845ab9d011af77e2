#include "hipcub/util_device.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/util_device.cuh>)
#include_next <cub/util_device.cuh>
#endif
