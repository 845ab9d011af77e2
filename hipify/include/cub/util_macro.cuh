#include "hipcub/util_macro.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/util_macro.cuh>)
#include_next <cub/util_macro.cuh>
#endif
