// What a radix sort's decomposer returns, and what holds the inputs of a transform.
#pragma once

#include "hipcub/config.hpp"
#include "waveprim/core/tuple.hpp"

BEGIN_HIPCUB_NAMESPACE

template <class... Types>
using tuple = waveprim::tuple<Types...>;

template <class Tuple>
using tuple_size = std::tuple_size<Tuple>;

template <std::size_t Index, class Tuple>
using tuple_element = std::tuple_element<Index, Tuple>;

template <std::size_t Index, class Tuple>
using tuple_element_t = std::tuple_element_t<Index, Tuple>;

namespace detail {

// Called unqualified, so that the tuples of other libraries serve too.
using waveprim::get;

}  // namespace detail

END_HIPCUB_NAMESPACE
