#include "hipcub/util_type.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/util_arch.cuh>)
#include_next <cub/util_arch.cuh>
#endif
