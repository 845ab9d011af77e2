#include "hipcub/thread/thread_store.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/thread/thread_store.cuh>)
#include_next <cub/thread/thread_store.cuh>
#endif
