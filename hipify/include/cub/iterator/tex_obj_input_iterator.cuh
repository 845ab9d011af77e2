#include "hipcub/iterator/tex_obj_input_iterator.hpp"

// Thrust needs the real one.
#if defined(THRUST_VERSION) && __has_include_next(<cub/iterator/tex_obj_input_iterator.cuh>)
#include_next <cub/iterator/tex_obj_input_iterator.cuh>
#endif
