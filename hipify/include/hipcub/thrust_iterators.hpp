// Thrust's counting, constant, transform and discard iterators, which CUB 3 programs use. They are
// Thrust's or rocThrust's own where one is installed, and otherwise stand-ins. waveprim-hipify puts
// this header in the place of theirs.
#pragma once

#include "waveprim/platform/hide_macros.hpp"

#if __has_include(<thrust/version.h>)
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#endif

#include "waveprim/platform/restore_macros.hpp"

#include "hipcub/detail/stand_in_iterators.hpp"

#if __has_include(<thrust/version.h>)

BEGIN_HIPCUB_NAMESPACE
namespace detail {

template <class... Types>
struct iterator_twin<::thrust::counting_iterator<Types...>>
    : counting_twin<::thrust::counting_iterator<Types...>> {};
template <class... Types>
struct iterator_twin<::thrust::constant_iterator<Types...>>
    : constant_twin<::thrust::constant_iterator<Types...>> {};
template <class System>
struct iterator_twin<::thrust::discard_iterator<System>> : discard_twin {};
template <class... Types>
struct iterator_twin<::thrust::transform_iterator<Types...>>
    : transform_twin<::thrust::transform_iterator<Types...>> {};

}  // namespace detail
END_HIPCUB_NAMESPACE

#else

namespace thrust {
using namespace ::hipcub::detail::iterator_stand_ins;  // NOLINT(google-build-using-namespace)
}

#endif
