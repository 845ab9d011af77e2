#include "hipcub/device/device_histogram.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_histogram.cuh>)
#include_next <cub/device/device_histogram.cuh>
#endif
