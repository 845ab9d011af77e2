// A thread's items as rows of neighbours, each row one wide access, with no trip through LDS.
//
// Items stay packed as they arrived until `at` asks for one, which is also when a view's function
// runs. That keeps narrow items from filling a register each.
#pragma once

#include "waveprim/block/warps.hpp"
#include "waveprim/core/iterators.hpp"

namespace waveprim::detail {

/// What reading through an iterator costs: the bytes that an item takes in registers once loaded,
/// and how many neighbours fit in one access.
template <class Iterator>
struct fetch_traits {
  static constexpr bool is_packed =
      is_contiguous<Iterator> && wide_bytes % sizeof(item_t<Iterator>) == 0;
  static constexpr unsigned bytes = is_generated<Iterator> ? 0 : sizeof(item_t<Iterator>);
  static constexpr unsigned neighbours =
      is_generated<Iterator> ? wide_bytes : (is_packed ? wide_bytes / sizeof(item_t<Iterator>) : 1);
};

template <class Base, class Function>
struct fetch_traits<transform_iterator<Base, Function>> : fetch_traits<Base> {};

template <class... Bases>
struct fetch_traits<zip_iterator<Bases...>> {
  static constexpr unsigned bytes = (fetch_traits<Bases>::bytes + ...);
  // The lowest set bit is the least of these powers of two.
  static constexpr unsigned neighbours = widest_unit((fetch_traits<Bases>::neighbours | ...));
};

/// The row length for `Items` items per thread.
template <class Iterator, int Items>
inline constexpr int row_length =
    static_cast<int>(widest_unit(fetch_traits<Iterator>::neighbours | static_cast<unsigned>(Items)));

/// Row r is the `Length` items from `first[r * Stride]` on. Only those before `count` are read, and
/// only those may be asked for.
template <class Iterator, int Rows, int Length, unsigned Stride, class = void>
class item_rows {
 public:
  template <class Count>
  WAVEPRIM_DEVICE item_rows(Iterator first, Count count) {
    WAVEPRIM_UNROLL
    for (int i = 0; i < Rows * Length; ++i) {
      const unsigned place = i / Length * Stride + i % Length;
      items_[i] = is_within(place, count) ? read(first, place) : zeroed<item_t<Iterator>>();
    }
  }

  WAVEPRIM_DEVICE item_t<Iterator> at(int row, int i) const { return items_[row * Length + i]; }

 private:
  blocked<item_t<Iterator>, Rows * Length> items_;
};

template <class Iterator, int Rows, int Length, unsigned Stride>
class item_rows<Iterator, Rows, Length, Stride,
                std::enable_if_t<is_instance<counting_iterator, Iterator> ||
                                 is_instance<constant_iterator, Iterator>>> {
 public:
  template <class Count>
  WAVEPRIM_DEVICE item_rows(Iterator first, Count /*count*/) : first_(first) {}

  WAVEPRIM_DEVICE item_t<Iterator> at(int row, int i) const { return first_[row * Stride + i]; }

 private:
  Iterator first_;
};

template <class T, int Rows, int Length, unsigned Stride>
class item_rows<T*, Rows, Length, Stride, std::enable_if_t<fetch_traits<T*>::is_packed>> {
  using item = std::remove_cv_t<T>;
  static constexpr std::size_t row_bytes = sizeof(T) * Length;
  using row_packet = packet<row_bytes>;

 public:
  template <class Count>
  WAVEPRIM_DEVICE item_rows(const T* first, Count count) {
    if constexpr (!std::is_same_v<Count, whole_tile>) {
      // At most one row is cut short. All start as that one, and the whole ones are then replaced.
      const unsigned cut = count_of(Rows * Stride, count) / Stride * Stride;
      const int left = after(cut, count);
      const row_packet edge = gather(first + cut, left < Length && cut < Rows * Stride ? left : 0);
      WAVEPRIM_UNROLL
      for (int row = 0; row < Rows; ++row) {
        rows_[row] = edge;
      }
    }
    if (takes_packets<row_bytes>(first)) {
      load_whole_rows(first, count, [](const T* row) {
        return load_packet<global_packet<item, row_bytes>>(row);
      });
    } else {
      load_whole_rows(first, count, [](const T* row) { return gather(row, whole_tile{}); });
    }
  }

  WAVEPRIM_DEVICE item at(int row, int i) const {
    uninitialized<item> result;
    __builtin_memcpy(static_cast<void*>(&result.value),
                     reinterpret_cast<const char*>(&rows_[row]) + i * sizeof(T), sizeof(T));
    return result.value;
  }

 private:
  template <class Count>
  WAVEPRIM_DEVICE static row_packet gather(const T* row, Count count) {
    blocked<item, Length> items;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Length; ++i) {
      items[i] = is_within(i, count) ? row[i] : zeroed<item>();
    }
    return copy_bits<row_packet>(items);
  }

  template <class Count, class Load>
  WAVEPRIM_DEVICE void load_whole_rows(const T* first, Count count, Load load) {
    WAVEPRIM_UNROLL
    for (unsigned row = 0; row < Rows; ++row) {
      if (is_within(row * Stride + Length - 1, count)) {
        rows_[row] = load(first + row * Stride);
      }
    }
  }

  row_packet rows_[Rows];
};

template <class Base, class Function, int Rows, int Length, unsigned Stride>
class item_rows<transform_iterator<Base, Function>, Rows, Length, Stride> {
 public:
  template <class Count>
  WAVEPRIM_DEVICE item_rows(transform_iterator<Base, Function> first, Count count)
      : first_(first), base_(first.base, count) {}

  WAVEPRIM_DEVICE auto at(int row, int i) const { return first_.apply(base_.at(row, i)); }

 private:
  transform_iterator<Base, Function> first_;
  item_rows<Base, Rows, Length, Stride> base_;
};

template <class... Bases, int Rows, int Length, unsigned Stride>
class item_rows<zip_iterator<Bases...>, Rows, Length, Stride> {
  using indices = std::index_sequence_for<Bases...>;

 public:
  template <class Count>
  WAVEPRIM_DEVICE item_rows(zip_iterator<Bases...> first, Count count)
      : item_rows(first, count, indices{}) {}

  WAVEPRIM_DEVICE tuple<item_t<Bases>...> at(int row, int i) const { return at(row, i, indices{}); }

 private:
  template <class Count, std::size_t... Indices>
  WAVEPRIM_DEVICE item_rows(zip_iterator<Bases...> first, Count count,
                            std::index_sequence<Indices...>)
      : columns_{item_rows<Bases, Rows, Length, Stride>{get<Indices>(first.bases), count}...} {}

  template <std::size_t... Indices>
  WAVEPRIM_DEVICE tuple<item_t<Bases>...> at(int row, int i, std::index_sequence<Indices...>) const {
    return {get<Indices>(columns_).at(row, i)...};
  }

  tuple<item_rows<Bases, Rows, Length, Stride>...> columns_;
};

}  // namespace waveprim::detail
