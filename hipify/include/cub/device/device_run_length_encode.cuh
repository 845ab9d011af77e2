#include "hipcub/device/device_run_length_encode.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/device/device_run_length_encode.cuh>)
#include_next <cub/device/device_run_length_encode.cuh>
#endif
