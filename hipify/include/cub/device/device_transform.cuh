#include "hipcub/device/device_transform.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_transform.cuh>)
#include_next <cub/device/device_transform.cuh>
#endif
