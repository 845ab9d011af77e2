#include "hipcub/thread/thread_sort.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/thread/thread_sort.cuh>)
#include_next <cub/thread/thread_sort.cuh>
#endif
