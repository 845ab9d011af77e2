#include "hipcub/device/device_segmented_radix_sort.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_segmented_radix_sort.cuh>)
#include_next <cub/device/device_segmented_radix_sort.cuh>
#endif
