// Writes a tile's share of outputs whose length depends on the data.
//
// Items are packed in LDS and leave in whole, aligned lines. A zipped output is packed one column
// at a time, and a discarded column costs nothing.
#pragma once

#include "waveprim/core/ranges.hpp"
#include "waveprim/engine/lines.hpp"

namespace waveprim::detail {

/// The `size` items that a tile has for one output, which has room for those from `begin` to `end`.
template <class Column>
struct output_piece {
  Column target;
  unsigned size;
  unsigned begin;
  unsigned end;

  template <std::size_t Index>
  WAVEPRIM_DEVICE auto member() const {
    if constexpr (is_discard<Column>) {
      return *this;
    } else {
      const auto column = waveprim::get<Index>(target.bases);
      return output_piece<plain_t<decltype(column)>>{column, size, begin, end};
    }
  }
};

/// The piece that starts at `output[position]`.
template <class Output>
WAVEPRIM_DEVICE output_piece<iterator_t<Output>> piece_of(const Output& output,
                                                          std::int64_t position, unsigned size) {
  // In halves, because AMD's scalar unit cannot compare 64-bit numbers.
  const auto room = detail::copy_bits<words_of<std::int64_t>>(detail::capacity(output) - position);
  const auto high = static_cast<int>(detail::uniform(room.at[1]));
  const unsigned end = high == 0 ? lesser(room.at[0], size) : (high > 0 ? size : 0);
  return {output.begin() + position, size, 0, end};
}

/// The form in which items for these columns wait in LDS, or void if none is wanted: the one that
/// they all store, unless that is larger.
template <class Item, class... Columns>
struct staged_form : type_tag<void> {};

template <class Item, class Column, class... Others>
struct staged_form<Item, Column, Others...> {
  using stored = std::conditional_t<is_contiguous<Column>, stored_t<Column>, Item>;
  using mine = std::conditional_t<sizeof(stored) <= sizeof(Item), stored, Item>;
  using others = typename staged_form<Item, Others...>::type;
  using type = std::conditional_t<
      is_discard<Column>, others,
      std::conditional_t<std::is_void_v<others> || std::is_same_v<mine, others>, mine, Item>>;
};

template <class Item, class... Columns>
inline constexpr bool goes_by_member =
    is_tuple<Item> &&
    std::conjunction_v<
        std::bool_constant<is_instance<zip_iterator, Columns> || is_discard<Columns>>...>;

template <std::size_t Index, class Column>
struct member_column : type_tag<Column> {};
template <std::size_t Index, class... Bases>
struct member_column<Index, zip_iterator<Bases...>> : type_tag<member_t<Index, tuple<Bases...>>> {};

template <class Item, class... Columns>
struct staging {
  /// LDS per item, for the members from `Index` on. An item of more than a line is coalesced enough
  /// by itself.
  template <std::size_t Index = 0>
  WAVEPRIM_HOST_DEVICE static constexpr unsigned bytes() {
    if constexpr (!goes_by_member<Item, Columns...>) {
      using staged = typename staged_form<Item, Columns...>::type;
      if constexpr (std::is_void_v<staged>) {
        return 0;
      } else {
        return sizeof(staged) > line_bytes ? 0 : sizeof(staged);
      }
    } else if constexpr (Index == std::tuple_size<Item>::value) {
      return 0;
    } else {
      using first = staging<member_t<Index, Item>, typename member_column<Index, Columns>::type...>;
      return greater_of(first::bytes(), bytes<Index + 1>());
    }
  }
};

/// Each piece starts on a line of its own, as far into it as it does in memory.
template <class Shape, unsigned ItemBytes, unsigned Pieces = 1>
using packed_storage =
    shared_array<unsigned char, ItemBytes * Shape::size + (2 * Pieces - 1) * line_bytes>;

/// Calls `work(index, at)` for each member of a zipped item, with an `at` that gives that member.
template <class At, class Work>
WAVEPRIM_DEVICE void for_each_member(At at, Work work) {
  using zipped = decltype(at(0, 0));
  detail::for_each_index<std::tuple_size<zipped>::value>([&](auto index) {
    constexpr std::size_t which = decltype(index)::value;
    work(index, [&](int row, int i) -> member_t<which, zipped> {
      return waveprim::get<which>(at(row, i));
    });
  });
}

/// How far into a line a piece starts, if it leaves LDS as plain bytes.
template <class Staged, class Column>
WAVEPRIM_DEVICE unsigned skew_of([[maybe_unused]] const output_piece<Column>& piece) {
  if constexpr (std::is_same_v<Column, Staged*>) {
    return reinterpret_cast<std::uintptr_t>(piece.target) % line_bytes;
  } else {
    return 0;
  }
}

/// Writes a piece whose first item is `skew_of(piece)` bytes into `line`.
template <class Shape, class Staged, class Column>
WAVEPRIM_DEVICE void drain_piece([[maybe_unused]] const unsigned char* line,
                                 [[maybe_unused]] const output_piece<Column>& piece) {
  if constexpr (std::is_same_v<Column, Staged*>) {
    const unsigned skew = detail::skew_of<Staged>(piece);
    copy_out<Shape, Staged>(line, reinterpret_cast<unsigned char*>(piece.target) - skew,
                            skew + piece.begin * sizeof(Staged), skew + piece.end * sizeof(Staged));
  } else if constexpr (!is_discard<Column>) {
    for (unsigned i = piece.begin + platform::thread_rank(); i < piece.end; i += Shape::threads) {
      detail::write(piece.target, i, load_item<Staged>(line + i * sizeof(Staged)));
    }
  }
}

/// All threads call. `at(row, i)` gives an item, and `ranks.place<Scale>(origins, at, put)` deals
/// the items out to the pieces, as `row_marks` does for one. `IsFirst` says that no thread is still
/// reading `packed`.
template <class Shape, bool IsFirst, class Ranks, class At, class... Columns>
WAVEPRIM_DEVICE void write_pieces([[maybe_unused]] unsigned char* packed, const Ranks& ranks, At at,
                                  const output_piece<Columns>&... pieces) {
  using T = decltype(at(0, 0));
  using staged = typename staged_form<T, Columns...>::type;
  if (!((pieces.begin < pieces.end) || ...)) {
    return;
  }
  [[maybe_unused]] unsigned origins[sizeof...(Columns)];
  [[maybe_unused]] unsigned end = 0;
  [[maybe_unused]] int next = 0;
  if constexpr (goes_by_member<T, Columns...>) {
    detail::for_each_member(at, [&](auto index, auto member_at) {
      constexpr std::size_t which = decltype(index)::value;
      detail::write_pieces<Shape, IsFirst && which == 0>(packed, ranks, member_at,
                                                         pieces.template member<which>()...);
    });
  } else if constexpr (staging<T, Columns...>::bytes() > 0) {
    ((origins[next] = round_up(end, line_bytes) + detail::skew_of<staged>(pieces),
      end = origins[next++] + pieces.size * sizeof(staged)),
     ...);
    if constexpr (!IsFirst) {
      platform::block_barrier();
    }
    ranks.template place<sizeof(staged)>(origins, at, [&](unsigned offset, const T& value) {
      const auto converted = detail::convert<staged>(value);
      store_bytes<alignof(staged), sizeof(staged), staged>(packed + offset, &converted);
    });
    platform::block_barrier();
    next = 0;
    (detail::drain_piece<Shape, staged>(packed + origins[next++] / line_bytes * line_bytes, pieces),
     ...);
  } else if constexpr (!std::is_void_v<staged>) {
    ((origins[next++] = end, end += pieces.size), ...);
    ranks.template place<1>(origins, at, [&](unsigned place, const T& value) {
      int which = 0;
      const auto offer = [&](const auto& piece) {
        const unsigned index = place - origins[which++];
        if (index >= piece.begin && index < piece.end) {
          detail::write(piece.target, index, value);
        }
      };
      (offer(pieces), ...);
    });
  }
}

/// Writes `number(i)`, an integer, as item i of a piece. All threads call.
template <class Shape, class Column, class Number>
WAVEPRIM_DEVICE void write_numbers([[maybe_unused]] const output_piece<Column>& piece,
                                   [[maybe_unused]] Number number) {
  if constexpr (is_contiguous<Column>) {
    using T = stored_t<Column>;
    constexpr unsigned length = wide_bytes / sizeof(T);
    const unsigned rank = platform::thread_rank();
    const unsigned skew = detail::skew_of<T>(piece) / sizeof(T);
    const unsigned wide_begin = lesser((0U - skew) % length, piece.end);
    const unsigned wide_end = wide_begin + (piece.end - wide_begin) / length * length;
    int first = static_cast<int>(rank * length - skew);
    WAVEPRIM_NO_UNROLL
    for (first += first < 0 ? Shape::threads * length : 0; first < static_cast<int>(wide_end);
         first += Shape::threads * length) {
      T row[length];
      WAVEPRIM_UNROLL
      for (unsigned i = 0; i < length; ++i) {
        row[i] = static_cast<T>(number(first + i));
      }
      store_bytes<wide_bytes, wide_bytes, T>(piece.target + first, row);
    }
    // The first threads take the ragged start and the ragged end.
    const unsigned ragged = rank < wide_begin ? rank : rank - wide_begin + wide_end;
    if (ragged < piece.end) {
      piece.target[ragged] = static_cast<T>(number(ragged));
    }
  } else if constexpr (!is_discard<Column>) {
    for (unsigned i = platform::thread_rank(); i < piece.end; i += Shape::threads) {
      detail::write(piece.target, i, number(i));
    }
  }
}

/// Writes one item, if the output has room for it.
template <class Output, class T>
WAVEPRIM_DEVICE void write_within(const Output& output, std::uint64_t index, const T& item) {
  if (index < output.size()) {
    detail::write(output.begin(), static_cast<std::int64_t>(index), item);
  }
}

}  // namespace waveprim::detail
