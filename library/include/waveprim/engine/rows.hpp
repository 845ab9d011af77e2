// A thread's items as rows of neighbours, each row one wide access, with no trip through LDS.
//
// Items stay packed as they arrived until `at` asks for one, which is also when a view's function
// runs. That keeps narrow items from filling a register each.
#pragma once

#include "waveprim/block/image.hpp"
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

/// Whether rows of `Length` items from `first` on are one access each, in every array behind it. If
/// not, each of a warp's accesses is spread over all the lines of a row, so a kernel that may take
/// its items in any order does better with `copy_narrow`.
template <int Length, class Iterator>
WAVEPRIM_DEVICE bool has_aligned_rows([[maybe_unused]] const Iterator& first) {
  if constexpr (is_instance<transform_iterator, Iterator>) {
    return detail::has_aligned_rows<Length>(first.base);
  } else if constexpr (is_instance<zip_iterator, Iterator>) {
    bool all = true;
    detail::for_each_index<std::tuple_size<decltype(first.bases)>::value>([&](auto member) {
      all &= detail::has_aligned_rows<Length>(waveprim::get<decltype(member)::value>(first.bases));
    });
    return all;
  } else if constexpr (is_contiguous<Iterator>) {
    return detail::takes_packets<widest_unit(sizeof(*first) * Length)>(first);
  } else {
    return true;
  }
}

/// A count that is known to cut no row short.
enum whole_rows : int {};

WAVEPRIM_DEVICE constexpr whole_rows after(unsigned skipped, whole_rows count) {
  return whole_rows{count - static_cast<int>(skipped)};
}

/// LDS that a warp may use while it loads, with room for items of `ItemBytes`.
template <unsigned ItemBytes>
struct warp_staging {
  static constexpr unsigned item_bytes = ItemBytes;
  unsigned char* bytes;
};

/// Row r is the `Length` items from `first[r * Stride]` on. Only those before `count` are read, and
/// only those may be asked for.
template <class Iterator, int Rows, int Length, unsigned Stride, class = void>
class item_rows {
 public:
  template <class Count, class Staging>
  WAVEPRIM_DEVICE item_rows(Iterator first, Count count, Staging /*staging*/) {
    WAVEPRIM_UNROLL
    for (int i = 0; i < Rows * Length; ++i) {
      const unsigned place = i / Length * Stride + i % Length;
      items_[i] = is_within(place, count) ? detail::read(first, place) : zeroed<item_t<Iterator>>();
    }
  }

  WAVEPRIM_DEVICE item_t<Iterator> at(int row, int i) const { return items_[row * Length + i]; }

  /// Keeps the compiler from unpacking a row before this point.
  WAVEPRIM_DEVICE void repack(int /*row*/) {}

 private:
  blocked<item_t<Iterator>, Rows * Length> items_;
};

template <class Iterator, int Rows, int Length, unsigned Stride>
class item_rows<Iterator, Rows, Length, Stride,
                std::enable_if_t<is_instance<counting_iterator, Iterator> ||
                                 is_instance<constant_iterator, Iterator>>> {
 public:
  template <class Count, class Staging>
  WAVEPRIM_DEVICE item_rows(Iterator first, Count /*count*/, Staging /*staging*/) : first_(first) {}

  WAVEPRIM_DEVICE item_t<Iterator> at(int row, int i) const { return first_[row * Stride + i]; }
  WAVEPRIM_DEVICE void repack(int /*row*/) {
    if constexpr (is_instance<counting_iterator, Iterator>) {
      first_.first = detail::opaque(first_.first);
    }
  }

 private:
  Iterator first_;
};

template <class T, int Rows, int Length, unsigned Stride>
class item_rows<T*, Rows, Length, Stride,
                std::enable_if_t<fetch_traits<T*>::is_packed && sizeof(T) * Length <= wide_bytes>> {
  using item = std::remove_cv_t<T>;
  static constexpr std::size_t row_bytes = sizeof(T) * Length;
  using row_packet = packet<row_bytes>;

 public:
  template <class Count, class Staging>
  WAVEPRIM_DEVICE item_rows(const T* first, Count count, [[maybe_unused]] Staging staging) {
    if constexpr (std::is_same_v<Count, whole_rows>) {
      platform::start_unset(rows_);
    } else if constexpr (!std::is_same_v<Count, whole_tile>) {
      // At most one row is cut short. All start as that one, and the whole ones are then replaced.
      const unsigned cut = count_of(Rows * Stride, count) / Stride * Stride;
      const int left = after(cut, count);
      const row_packet edge = gather(first + cut, left < Length && cut < Rows * Stride ? left : 0);
      WAVEPRIM_UNROLL
      for (int row = 0; row < Rows; ++row) {
        rows_[row] = edge;
      }
    }
    if constexpr (std::is_same_v<Count, whole_tile> && row_bytes < wide_bytes &&
                  sizeof(T) <= Staging::item_bytes) {
      if (load_staged(first, staging.bytes)) {
        return;
      }
    }
    if (detail::takes_packets<row_bytes>(first)) {
      load_whole_rows(first, count, [](const T* row) {
        return detail::load_packet<global_packet<item, row_bytes>>(row);
      });
    } else {
      load_whole_rows(first, count, [](const T* row) { return gather(row, whole_tile{}); });
    }
  }

  WAVEPRIM_DEVICE item at(int row, int i) const {
    return detail::item_at(detail::copy_bits<dense_tile<item, Length>>(rows_[row]), i);
  }
  WAVEPRIM_DEVICE void repack(int row) { rows_[row] = detail::opaque(rows_[row]); }

 private:
  template <class Count>
  WAVEPRIM_DEVICE static row_packet gather(const T* row, Count count) {
    dense_tile<item, Length> items;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Length; ++i) {
      items[i] = is_within(i, count) ? detail::read(row, i) : zeroed<item>();
    }
    return detail::copy_bits<row_packet>(items);
  }

  /// Beside a wider array, rows of this one are short. The warp then loads it 16 bytes at a time
  /// all the same, and deals the rows out through LDS. Returns false if it is not aligned for that.
  WAVEPRIM_DEVICE bool load_staged(const T* first, unsigned char* staging) {
    constexpr int width = Stride / Length;
    const unsigned lane = platform::thread_rank() % width;
    const auto* source = reinterpret_cast<const unsigned char*>(first - lane * Length);
    if (!detail::takes_packets(source)) {
      return false;
    }
    constexpr unsigned bytes = Rows * width * row_bytes;
    detail::copy_wide<width, bytes, global_packet<item>, packet<wide_bytes>>(
        lane, bytes, [&](unsigned offset) { return source + offset; },
        [&](unsigned offset) { return staging + offset; });
    logical_warp<width>{}.barrier();
    WAVEPRIM_UNROLL
    for (unsigned row = 0; row < Rows; ++row) {
      rows_[row] = detail::load_packet<row_packet>(staging + (row * width + lane) * row_bytes);
    }
    logical_warp<width>{}.barrier();
    return true;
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
  template <class Count, class Staging>
  WAVEPRIM_DEVICE item_rows(transform_iterator<Base, Function> first, Count count, Staging staging)
      : first_(first), base_(first.base, count, staging) {}

  WAVEPRIM_DEVICE auto at(int row, int i) const { return first_.apply(base_.at(row, i)); }
  WAVEPRIM_DEVICE void repack(int row) { base_.repack(row); }
  WAVEPRIM_DEVICE auto base_at(int row, int i) const { return base_.at(row, i); }

 private:
  transform_iterator<Base, Function> first_;
  item_rows<Base, Rows, Length, Stride> base_;
};

template <class... Bases, int Rows, int Length, unsigned Stride>
class item_rows<zip_iterator<Bases...>, Rows, Length, Stride> {
  using indices = std::index_sequence_for<Bases...>;

 public:
  template <class Count, class Staging>
  WAVEPRIM_DEVICE item_rows(zip_iterator<Bases...> first, Count count, Staging staging)
      : item_rows(first, count, staging, indices{}) {}

  WAVEPRIM_DEVICE tuple<item_t<Bases>...> at(int row, int i) const { return at(row, i, indices{}); }
  WAVEPRIM_DEVICE void repack(int row) {
    detail::for_each_index<sizeof...(Bases)>(
        [&](auto member) { waveprim::get<decltype(member)::value>(columns_).repack(row); });
  }

 private:
  template <class Count, class Staging, std::size_t... Indices>
  WAVEPRIM_DEVICE item_rows(zip_iterator<Bases...> first, Count count, Staging staging,
                            std::index_sequence<Indices...>)
      : columns_{item_rows<Bases, Rows, Length, Stride>{waveprim::get<Indices>(first.bases), count,
                                                        staging}...} {}

  template <std::size_t... Indices>
  WAVEPRIM_DEVICE tuple<item_t<Bases>...> at(int row, int i,
                                             std::index_sequence<Indices...>) const {
    return {waveprim::get<Indices>(columns_).at(row, i)...};
  }

  tuple<item_rows<Bases, Rows, Length, Stride>...> columns_;
};

/// A tile in which each warp holds consecutive items: row by row, and within a row lane by lane.
/// With one row it is blocked.
template <class Warps, int Rows, int Length>
struct row_layout {
  using warps = Warps;
  static constexpr int width = warps::warp::width;
  static constexpr int length = Length;
  static constexpr int count = Rows;
  static constexpr unsigned stride = width * length;

  WAVEPRIM_DEVICE static unsigned warp_offset() { return warps::index() * (stride * count); }
  WAVEPRIM_DEVICE static unsigned lane_offset() { return platform::thread_rank() % width * length; }
  WAVEPRIM_DEVICE static unsigned offset() { return warp_offset() + lane_offset(); }

  /// Whether one of the caller's rows starts at that place.
  WAVEPRIM_DEVICE static bool holds(unsigned place) {
    return place - offset() < stride * count && (place - offset()) % stride == 0;
  }

  /// How many threads, from the first on, hold some of a tile's first `present` items.
  WAVEPRIM_DEVICE static int threads_holding(int present) {
    constexpr int per_warp = stride * count;
    return present / per_warp * width + lesser(divide_up(present % per_warp, length), width);
  }
};

/// The layout whose rows are each one access through `Iterator`.
template <class Shape, class Iterator, class Warps = typename Shape::warps,
          unsigned Neighbours = fetch_traits<Iterator>::neighbours,
          int Length = static_cast<int>(widest_unit(Neighbours | unsigned{Shape::items}))>
struct warp_rows : row_layout<Warps, Shape::items / Length, Length> {
  using base = row_layout<Warps, Shape::items / Length, Length>;
  using items = item_rows<Iterator, base::count, Length, base::stride>;

  template <class Count, class Staging>
  WAVEPRIM_DEVICE static items load(Iterator tile, Count present, Staging staging) {
    return {tile + base::warp_offset() + base::lane_offset(), after(base::offset(), present),
            staging};
  }
};

}  // namespace waveprim::detail
