#pragma once

#include "hipcub/detail/collective.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// The calls of `BlockMergeSort` and `WarpMergeSort`, all of them stable. `Sorter` has the sorts
/// themselves, and `rank()`. Keys past `valid` become `padding`.
template <class Sorter, class Key, class Value, int Items>
class merge_sorter : public Sorter {
 public:
  using Sorter::Sorter;

  WAVEPRIM_DEVICE unsigned get_linear_tid() const { return this->rank(); }

  template <class Compare>
  WAVEPRIM_DEVICE void Sort(Key (&keys)[Items], Compare compare) const {
    this->sort_keys(keys, detail::on_copies(compare));
  }

  template <class Compare>
  WAVEPRIM_DEVICE void Sort(Key (&keys)[Items], Compare compare, int valid, Key padding) const {
    pad(keys, valid, padding);
    this->sort_keys(keys, detail::on_copies(compare), waveprim::valid(valid));
  }

  template <class Compare>
  WAVEPRIM_DEVICE void Sort(Key (&keys)[Items], Value (&values)[Items], Compare compare) const {
    sort_pairs(keys, values, detail::on_copies(compare));
  }

  template <class Compare, bool IsPartial = true>
  WAVEPRIM_DEVICE void Sort(Key (&keys)[Items], Value (&values)[Items], Compare compare, int valid,
                            Key padding) const {
    if constexpr (IsPartial) {
      pad(keys, valid, padding);
      sort_pairs(keys, values, detail::on_copies(compare), waveprim::valid(valid));
    } else {
      sort_pairs(keys, values, detail::on_copies(compare));
    }
  }

  template <class Compare>
  WAVEPRIM_DEVICE void StableSort(Key (&keys)[Items], Compare compare) const {
    Sort(keys, compare);
  }

  template <class Compare>
  WAVEPRIM_DEVICE void StableSort(Key (&keys)[Items], Compare compare, int valid,
                                  Key padding) const {
    Sort(keys, compare, valid, padding);
  }

  template <class Compare>
  WAVEPRIM_DEVICE void StableSort(Key (&keys)[Items], Value (&values)[Items],
                                  Compare compare) const {
    Sort(keys, values, compare);
  }

  template <class Compare, bool IsPartial = true>
  WAVEPRIM_DEVICE void StableSort(Key (&keys)[Items], Value (&values)[Items], Compare compare,
                                  int valid, Key padding) const {
    Sort<Compare, IsPartial>(keys, values, compare, valid, padding);
  }

 private:
  template <class... Arguments>
  WAVEPRIM_DEVICE void sort_pairs(Key (&keys)[Items], [[maybe_unused]] Value (&values)[Items],
                                  Arguments... arguments) const {
    if constexpr (std::is_same_v<Value, NullType>) {
      this->sort_keys(keys, arguments...);
    } else {
      this->sort_by_key(keys, values, arguments...);
    }
  }

  WAVEPRIM_DEVICE void pad(Key (&keys)[Items], int valid, const Key& padding) const {
    WAVEPRIM_UNROLL
    for (int i = 0; i < Items; ++i) {
      if (!native::is_within(this->rank() * Items + i, valid)) {
        keys[i] = padding;
      }
    }
  }
};

}  // namespace detail

END_HIPCUB_NAMESPACE
