#include "hipcub/config.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/util_namespace.cuh>)
#include_next <cub/util_namespace.cuh>
#endif
