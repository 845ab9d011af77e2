#include "hipcub/device/device_select.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_select.cuh>)
#include_next <cub/device/device_select.cuh>
#endif
