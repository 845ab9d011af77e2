#pragma once

#include "hipcub/detail/merge_strategy.hpp"
#include "waveprim/block/merge_sort.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

template <class Native>
class block_sorter : public collective<typename Native::storage> {
 public:
  using block_sorter::collective::collective;

 protected:
  WAVEPRIM_DEVICE static unsigned rank() { return native::platform::thread_rank(); }

  template <class... Arguments>
  WAVEPRIM_DEVICE void sort_keys(Arguments&&... arguments) const {
    Native{this->shared()}.sort(arguments...);
  }

  template <class... Arguments>
  WAVEPRIM_DEVICE void sort_by_key(Arguments&&... arguments) const {
    Native{this->shared()}.sort_by_key(arguments...);
  }
};

}  // namespace detail

template <class Key, int Width, int Items, class Value = NullType, int Height = 1, int Depth = 1>
struct BlockMergeSort
    : detail::merge_sorter<detail::block_sorter<waveprim::block_merge_sort<
                               Key, Width * Height * Depth, Items, detail::value_or_void<Value>>>,
                           Key, Value, Items> {
  using BlockMergeSort::merge_sorter::merge_sorter;
};

END_HIPCUB_NAMESPACE
