#include "hipcub/util_math.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/util_math.cuh>)
#include_next <cub/util_math.cuh>
#endif
