#include "hipcub/util_temporary_storage.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/util_temporary_storage.cuh>)
#include_next <cub/util_temporary_storage.cuh>
#endif
