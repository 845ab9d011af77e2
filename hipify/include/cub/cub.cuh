#include "hipcub/hipcub.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/cub.cuh>)
#include_next <cub/cub.cuh>
#endif
