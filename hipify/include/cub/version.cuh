#include "hipcub/hipcub_version.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/version.cuh>)
#include_next <cub/version.cuh>
#endif
