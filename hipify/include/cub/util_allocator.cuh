#include "hipcub/util_allocator.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/util_allocator.cuh>)
#include_next <cub/util_allocator.cuh>
#endif
