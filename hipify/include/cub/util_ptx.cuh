#include "hipcub/util_ptx.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/util_ptx.cuh>)
#include_next <cub/util_ptx.cuh>
#endif
