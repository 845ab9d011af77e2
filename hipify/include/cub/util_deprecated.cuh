#include "hipcub/util_deprecated.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/util_deprecated.cuh>)
#include_next <cub/util_deprecated.cuh>
#endif
