// A merge sort by any group of threads that can wait for each other, and its serial step.
#pragma once

#include "hipcub/detail/merge_sorter.hpp"
#include "hipcub/thread/thread_search.hpp"
#include "hipcub/thread/thread_sort.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Merges the first `Items` keys of two sorted stretches of `keys`, and says where each was. If the
/// stretches end sooner, the rest of `output` is left as it is, and `sources` is -1 there.
template <class Key, class Compare, int Items>
WAVEPRIM_DEVICE void SerialMerge(Key* keys, int left, int right, int left_count, int right_count,
                                 Key (&output)[Items], int (&sources)[Items], Compare compare) {
  const int left_end = left + left_count;
  const int right_end = right + right_count;
  auto is_before = detail::on_copies(compare);
  WAVEPRIM_UNROLL
  for (int i = 0; i < Items; ++i) {
    if (right < right_end && (left >= left_end || is_before(keys[right], keys[left]))) {
      sources[i] = right++;
    } else {
      sources[i] = left < left_end ? left++ : -1;
    }
    if (sources[i] >= 0) {
      output[i] = keys[sources[i]];
    }
  }
}

namespace detail {

/// Sorts each thread's keys, and then merges pairs of runs through LDS until one is left.
template <class Key, class Value, int Threads, int Items, class Strategy>
class strategy_sorter {
 public:
  union TempStorage {
    Uninitialized<Key[Threads * Items]> keys;
    Uninitialized<Value[Threads * Items]> values;
  };

  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): a program's own class inherits them.
  WAVEPRIM_DEVICE explicit strategy_sorter(unsigned rank)
      : strategy_sorter(own_storage<TempStorage>(), rank) {}
  WAVEPRIM_DEVICE strategy_sorter(TempStorage& storage, unsigned rank)
      : storage_(storage), rank_(static_cast<int>(rank)) {}
  // NOLINTEND(bugprone-crtp-constructor-accessibility)

 protected:
  WAVEPRIM_DEVICE unsigned rank() const { return rank_; }

  template <class Compare, class... Valid>
  WAVEPRIM_DEVICE void sort_keys(Key (&keys)[Items], Compare compare, Valid... valid) const {
    native::no_values none;
    sort_by_key(keys, none, compare, valid...);
  }

  template <class Values, class Compare, class... Valid>
  WAVEPRIM_DEVICE void sort_by_key(Key (&keys)[Items], Values& values, Compare compare,
                                   Valid... valid) const {
    int count = Threads * Items;
    if constexpr (sizeof...(Valid) > 0) {
      count = native::valid_items<Threads * Items>(valid...);
    }
    const int first = rank_ * Items;
    waveprim::warp_sort_by_key<1>(keys, values, compare, waveprim::valid(count - first));
    for (int run = Items; run < count; run *= 2) {
      const int left = HIPCUB_MIN(first - first % (2 * run), count);
      const int right = HIPCUB_MIN(left + run, count);
      const int end = HIPCUB_MIN(right + run, count);
      const int diagonal = HIPCUB_MIN(first, end) - left;
      Key* const all = publish(storage_.keys.Alias(), keys);
      const int taken =
          hipcub::MergePath(all + left, all + right, right - left, end - right, diagonal, compare);
      int sources[Items];
      hipcub::SerialMerge(all, left + taken, right + diagonal - taken, right - left - taken,
                          end - right - (diagonal - taken), keys, sources, compare);
      if constexpr (std::is_array_v<Values>) {
        const Value* const all_values = publish(storage_.values.Alias(), values);
        WAVEPRIM_UNROLL
        for (int i = 0; i < Items; ++i) {
          if (sources[i] >= 0) {
            values[i] = all_values[sources[i]];
          }
        }
      }
    }
  }

 private:
  template <class T>
  WAVEPRIM_DEVICE T* publish(T* all, const T (&mine)[Items]) const {
    static_cast<const Strategy*>(this)->Sync();
    WAVEPRIM_UNROLL
    for (int i = 0; i < Items; ++i) {
      all[rank_ * Items + i] = mine[i];
    }
    static_cast<const Strategy*>(this)->Sync();
    return all;
  }

  TempStorage& storage_;
  int rank_;
};

}  // namespace detail

/// The base of `Group`, whose `SyncImplementation()` is a barrier of its `Threads` threads.
template <class Key, class Value, int Threads, int Items, class Group, bool IsWarp = false>
class BlockMergeSortStrategy  // NOLINT(bugprone-crtp-constructor-accessibility)
    : public detail::merge_sorter<
          detail::strategy_sorter<
              Key, Value, Threads, Items,
              BlockMergeSortStrategy<Key, Value, Threads, Items, Group, IsWarp>>,
          Key, Value, Items> {
 public:
  using BlockMergeSortStrategy::merge_sorter::merge_sorter;

 private:
  friend class detail::strategy_sorter<Key, Value, Threads, Items, BlockMergeSortStrategy>;

  WAVEPRIM_DEVICE void Sync() const { static_cast<const Group*>(this)->SyncImplementation(); }
};

END_HIPCUB_NAMESPACE
