#include "hipcub/thread/thread_search.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/thread/thread_search.cuh>)
#include_next <cub/thread/thread_search.cuh>
#endif
