#include "hipcub/thread/thread_reduce.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/thread/thread_reduce.cuh>)
#include_next <cub/thread/thread_reduce.cuh>
#endif
