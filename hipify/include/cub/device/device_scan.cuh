#include "hipcub/device/device_scan.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_scan.cuh>)
#include_next <cub/device/device_scan.cuh>
#endif
