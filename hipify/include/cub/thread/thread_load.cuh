#include "hipcub/thread/thread_load.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/thread/thread_load.cuh>)
#include_next <cub/thread/thread_load.cuh>
#endif
