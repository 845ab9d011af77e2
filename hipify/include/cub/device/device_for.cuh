#include "hipcub/device/device_for.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_for.cuh>)
#include_next <cub/device/device_for.cuh>
#endif
