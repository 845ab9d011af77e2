#include "hipcub/device/device_topk.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_topk.cuh>)
#include_next <cub/device/device_topk.cuh>
#endif
