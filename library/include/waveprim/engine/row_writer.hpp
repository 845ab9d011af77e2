// Stores the rows that rows.hpp loads: 16 bytes at a time, also into the arrays behind views.
#pragma once

#include "waveprim/engine/rows.hpp"

namespace waveprim::detail {

/// What lies behind an input or an output.
template <class Iterator>
struct array_traits {
  static constexpr std::size_t item_bytes =
      sizeof(std::conditional_t<std::is_void_v<stored_t<Iterator>>, int, stored_t<Iterator>>);
  static constexpr bool has_memory = !is_generated<Iterator> && !is_discard<Iterator>;
  static constexpr bool is_packed = is_contiguous<Iterator> && wide_bytes % item_bytes == 0;

  /// The sizes, which are powers of two, of the items that move in wide accesses.
  static constexpr unsigned packed_sizes = is_packed ? item_bytes : 0;
  static constexpr std::size_t widest_item = has_memory ? item_bytes : 0;
  static constexpr unsigned neighbours =
      is_packed ? wide_bytes / item_bytes : (has_memory ? 1 : wide_bytes);
};

template <class Base, class Function>
struct array_traits<transform_iterator<Base, Function>> : array_traits<Base> {};

template <class First, class... Rest>
struct array_traits<zip_iterator<First, Rest...>> {
  using first = array_traits<First>;
  using rest = array_traits<std::conditional_t<sizeof...(Rest) == 0, First, zip_iterator<Rest...>>>;
  static constexpr unsigned packed_sizes = first::packed_sizes | rest::packed_sizes;
  static constexpr std::size_t widest_item = greater_of(first::widest_item, rest::widest_item);
  static constexpr unsigned neighbours = lesser(first::neighbours, rest::neighbours);
};

/// Row r goes to the `Length` places from `first[r * Stride]` on. The whole warp `set`s every item,
/// in order, and then calls `store`.
template <class Iterator, int Rows, int Length, unsigned Stride, class = void>
class row_writer {
 public:
  WAVEPRIM_DEVICE explicit row_writer(Iterator first) : first_(first) {}

  template <class Item>
  WAVEPRIM_DEVICE void set(int row, int i, const Item& item) {
    detail::write(first_, row * Stride + i, item);
  }

  template <class Staging>
  WAVEPRIM_DEVICE void store(Staging /*staging*/) {}

 private:
  Iterator first_;
};

template <class T, int Rows, int Length, unsigned Stride>
class row_writer<T*, Rows, Length, Stride, std::enable_if_t<array_traits<T*>::is_packed>> {
  static constexpr std::size_t row_bytes = sizeof(T) * Length;
  using row_packet = packet<row_bytes>;

 public:
  WAVEPRIM_DEVICE explicit row_writer(T* first) : first_(first) {}

  template <class Item>
  WAVEPRIM_DEVICE void set(int row, int i, const Item& item) {
    rows_[row][i] = detail::convert<T>(item);
  }

  template <class Staging>
  WAVEPRIM_DEVICE void store([[maybe_unused]] Staging staging) {
    if constexpr (row_bytes < wide_bytes && sizeof(T) <= Staging::item_bytes) {
      if (store_staged(staging.bytes)) {
        return;
      }
    }
    if (detail::takes_packets<row_bytes>(first_)) {
      WAVEPRIM_UNROLL
      for (unsigned row = 0; row < Rows; ++row) {
        detail::store_packet<global_packet<T, row_bytes>>(first_ + row * Stride, packed(row));
      }
    } else {
      WAVEPRIM_UNROLL
      for (unsigned i = 0; i < Rows * Length; ++i) {
        first_[i / Length * Stride + i % Length] = detail::item_at(rows_[i / Length], i % Length);
      }
    }
  }

 private:
  WAVEPRIM_DEVICE row_packet packed(unsigned row) const {
    return detail::copy_bits<row_packet>(rows_[row]);
  }

  /// Beside a wider array, rows of this one are short, so the warp joins them in LDS. Returns false
  /// if it is not aligned for that.
  WAVEPRIM_DEVICE bool store_staged(unsigned char* staging) const {
    constexpr int width = Stride / Length;
    const unsigned lane = platform::thread_rank() % width;
    auto* target = reinterpret_cast<unsigned char*>(first_ - lane * Length);
    if (!detail::takes_packets(target)) {
      return false;
    }
    WAVEPRIM_UNROLL
    for (unsigned row = 0; row < Rows; ++row) {
      detail::store_packet<row_packet>(staging + (row * width + lane) * row_bytes, packed(row));
    }
    logical_warp<width>{}.barrier();
    constexpr unsigned bytes = Rows * width * row_bytes;
    detail::copy_wide<width, bytes, packet<wide_bytes>, global_packet<T>>(
        lane, bytes, [&](unsigned offset) { return staging + offset; },
        [&](unsigned offset) { return target + offset; });
    logical_warp<width>{}.barrier();
    return true;
  }

  T* first_;
  dense_tile<T, Length> rows_[Rows];
};

template <class Base, class Function, int Rows, int Length, unsigned Stride>
class row_writer<transform_iterator<Base, Function>, Rows, Length, Stride> {
 public:
  WAVEPRIM_DEVICE explicit row_writer(transform_iterator<Base, Function> first)
      : first_(first), base_(first.base) {}

  template <class Item>
  WAVEPRIM_DEVICE void set(int row, int i, const Item& item) {
    base_.set(row, i, first_.apply(item));
  }

  template <class Staging>
  WAVEPRIM_DEVICE void store(Staging staging) {
    base_.store(staging);
  }

 private:
  transform_iterator<Base, Function> first_;
  row_writer<Base, Rows, Length, Stride> base_;
};

template <class... Bases, int Rows, int Length, unsigned Stride>
class row_writer<zip_iterator<Bases...>, Rows, Length, Stride> {
 public:
  WAVEPRIM_DEVICE explicit row_writer(zip_iterator<Bases...> first)
      : row_writer(first, std::index_sequence_for<Bases...>{}) {}

  template <class Item>
  WAVEPRIM_DEVICE void set(int row, int i, const Item& item) {
    static_assert(std::tuple_size<Item>::value == sizeof...(Bases),
                  "a zipped output takes a tuple of its size");
    detail::for_each_index<sizeof...(Bases)>([&](auto member) {
      constexpr std::size_t which = decltype(member)::value;
      waveprim::get<which>(columns_).set(row, i, waveprim::get<which>(item));
    });
  }

  template <class Staging>
  WAVEPRIM_DEVICE void store(Staging staging) {
    detail::for_each_index<sizeof...(Bases)>(
        [&](auto member) { waveprim::get<decltype(member)::value>(columns_).store(staging); });
  }

 private:
  template <std::size_t... Indices>
  WAVEPRIM_DEVICE row_writer(zip_iterator<Bases...> first, std::index_sequence<Indices...>)
      : columns_{row_writer<Bases, Rows, Length, Stride>{waveprim::get<Indices>(first.bases)}...} {}

  tuple<row_writer<Bases, Rows, Length, Stride>...> columns_;
};

/// One thread alone writes `at(i)` to `output[i]` for each i below `Length`.
template <int Length, class Output, class At>
WAVEPRIM_DEVICE void write_row(Output output, At at) {
  row_writer<Output, 1, Length, Length> row{output};
  WAVEPRIM_UNROLL
  for (int i = 0; i < Length; ++i) {
    row.set(0, i, at(i));
  }
  row.store(warp_staging<0>{});
}

}  // namespace waveprim::detail
