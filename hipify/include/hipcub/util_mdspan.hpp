// The shape that `DeviceFor::ForEachInExtents` walks.
#pragma once

#include "hipcub/config.hpp"
#include "waveprim/core/ranges.hpp"

BEGIN_HIPCUB_NAMESPACE

/// The part of `std::extents` whose lengths are all known at compile time.
template <class Index, std::size_t... Lengths>
struct extents {
  static_assert(((Lengths <= waveprim::max_length) && ...),
                "waveprim: hipcub::extents takes static lengths; for others, use std::extents");
  using index_type = Index;
  using size_type = detail::native::bits_t<Index>;
  using rank_type = std::size_t;

  WAVEPRIM_HOST_DEVICE static constexpr rank_type rank() { return sizeof...(Lengths); }

  WAVEPRIM_HOST_DEVICE static constexpr std::size_t static_extent(rank_type axis) {
    constexpr std::size_t lengths[] = {Lengths..., 0};
    return lengths[axis];
  }

  WAVEPRIM_HOST_DEVICE static constexpr Index extent(rank_type axis) {
    return static_cast<Index>(static_extent(axis));
  }
};

template <class Extents>
struct extents_remove_first;
template <class Index, std::size_t First, std::size_t... Rest>
struct extents_remove_first<extents<Index, First, Rest...>> {
  using type = extents<Index, Rest...>;
};

/// The product of the lengths.
template <class Extents>
struct extents_size;
template <class Index, std::size_t... Lengths>
struct extents_size<extents<Index, Lengths...>>
    : std::integral_constant<std::size_t, (Lengths * ... * 1)> {};

/// The product of the lengths from `Axis` on.
template <std::size_t Axis, class Extents>
struct extents_sub_size : extents_sub_size<Axis - 1, typename extents_remove_first<Extents>::type> {
};
template <class Extents>
struct extents_sub_size<0, Extents> : extents_size<Extents> {};

END_HIPCUB_NAMESPACE
