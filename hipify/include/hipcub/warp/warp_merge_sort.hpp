#pragma once

#include "hipcub/detail/merge_sorter.hpp"
#include "waveprim/warp/sort.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

template <int Width>
class warp_sorter : public collective<void> {
 public:
  using collective::collective;

  WAVEPRIM_DEVICE std::uint64_t get_member_mask() const {
    return native::logical_warp<Width>{}.members();
  }

 protected:
  WAVEPRIM_DEVICE static unsigned rank() { return waveprim::lane_id<Width>(); }

  template <class Key, int Items, class Compare, class... Valid>
  WAVEPRIM_DEVICE void sort_keys(Key (&keys)[Items], Compare compare, Valid... valid) const {
    native::no_values none;
    sort_by_key(keys, none, compare, valid...);
  }

  template <class Key, int Items, class Values, class Compare, class... Valid>
  WAVEPRIM_DEVICE void sort_by_key(Key (&keys)[Items], Values& values, Compare compare,
                                   Valid... valid) const {
    waveprim::warp_sort_by_key<Width>(keys, values, compare, valid...);
  }
};

}  // namespace detail

/// Sorts in registers, so other warps may have returned.
template <class Key, int Items, int Width = HIPCUB_WARP_THREADS, class Value = NullType,
          int Arch = HIPCUB_ARCH>
struct WarpMergeSort : detail::merge_sorter<detail::warp_sorter<Width>, Key, Value, Items> {
  using WarpMergeSort::merge_sorter::merge_sorter;
};

END_HIPCUB_NAMESPACE
