// Copies the items that a selector keeps, in order, in one pass.
//
// Each warp holds consecutive items as rows of neighbours, so the input needs no trip through LDS.
// Kept items are packed in LDS and leave in whole, aligned lines. A zipped output is packed one
// column at a time, and a discarded column costs nothing.
#pragma once

#include "waveprim/block/scan.hpp"
#include "waveprim/engine/lines.hpp"
#include "waveprim/engine/look_back.hpp"
#include "waveprim/engine/rows.hpp"

namespace waveprim::detail {

inline constexpr int compaction_threads = 256;

/// How one output array gets its items.
template <class Output, class Item>
struct column_traits {
  using candidate = std::conditional_t<is_contiguous<Output>, stored_t<Output>, Item>;
  static constexpr bool is_wide = is_contiguous<Output> && sizeof(candidate) <= sizeof(Item);
  using staged = std::conditional_t<is_wide, candidate, Item>;

  /// LDS per item. An item of more than a line is coalesced enough by itself.
  static constexpr unsigned bytes = is_discard<Output> || sizeof(staged) > line_bytes
                                        ? 0
                                        : sizeof(staged);
};

template <class... Outputs, class... Items>
struct column_traits<zip_iterator<Outputs...>, tuple<Items...>> {
  WAVEPRIM_HOST_DEVICE static constexpr unsigned widest() {
    unsigned bytes = 0;
    ((bytes = greater_of(bytes, column_traits<Outputs, Items>::bytes)), ...);
    return bytes;
  }
  static constexpr unsigned bytes = widest();
};

/// An output is a range, or for a zipped input a tuple of ranges that each have their own capacity.
template <class Output>
struct output_iterator : type_tag<iterator_t<Output>> {};
template <class... Outputs>
struct output_iterator<tuple<Outputs...>> : type_tag<zip_iterator<iterator_t<Outputs>...>> {};

/// Fills LDS with the widest column, within 128 bytes of registers and 48 items per thread.
template <class Input, class Output>
constexpr int compaction_items() {
  constexpr unsigned staged = column_traits<Output, item_t<Input>>::bytes;
  constexpr unsigned loaded = fetch_traits<Input>::bytes;
  constexpr int items =
      lesser(staged_items(greater_of(staged, 1U)), items_in(128, greater_of(loaded, 1U), 48));
  constexpr int neighbours = fetch_traits<Input>::neighbours;
  return neighbours == 1 ? lesser(items, 16)
                         : (items < neighbours ? items : items / neighbours * neighbours);
}

/// A selector is called with an item, or if it `looks_behind` with the item before and the item;
/// the first item is then always kept.
template <class Shape, class Input, class Output, class CountOutput, class Selector>
struct compaction_kernel {
  using shape = Shape;
  using item = range_item_t<Input>;
  using chain = tile_chain<Shape, std::uint64_t, false, 40>;
  static_assert(max_length >> 40 == 0);
  static constexpr unsigned staged_bytes =
      column_traits<typename output_iterator<Output>::type, item>::bytes;

  struct storage {
    shared_array<unsigned char, staged_bytes * Shape::size + line_bytes> packed;
    warp_totals<unsigned, Shape::threads> totals;
    shared_prefix<std::uint64_t> prefix;
    typename chain::storage ticket;
  };

  Input input;
  Output output;
  CountOutput count_output;
  Selector selector;

  static constexpr unsigned most_blocks = ~0U;
  static constexpr std::size_t signal_words(std::size_t tiles) {
    return chain::signal_words(tiles);
  }

  WAVEPRIM_DEVICE void run(const grid_state& grid, storage& shared) {
    const auto items = input.begin();
    const chain tiles = chain::join(grid, shared.ticket, Shape::cut(grid, input));
    const auto none = [] { return running<std::uint64_t>{0, true}; };
    const auto finish = [&](std::uint64_t count) { detail::write(count_output, 0, count); };
    tiles.run(
        [&](int present) {
          Shape::with_count(present, [&](auto count) {
            compact_tile(grid, shared, items, tiles.start(), count, [&](unsigned kept) {
              plus add;
              return tiles.link(kept, add, none, finish).value;
            });
          });
        },
        finish, [&] { finish(0); });
  }

 private:
  using warps = typename Shape::warps;
  using warp = typename warps::warp;
  using layout = warp_rows<Shape, iterator_t<Input>>;
  using row_set = typename layout::items;
  static constexpr int length = layout::length;
  static constexpr int rows = layout::count;
  static constexpr unsigned stride = layout::stride;

  /// Which of a thread's items are kept, and where in the tile's output each row's first goes.
  /// The flags are opaque so that they stay bits: left alone, each would take a register.
  struct selection {
    unsigned flags[divide_up(Shape::items, 32)] = {};
    unsigned places[rows];
    unsigned row_totals[rows];  // For the whole warp.

    WAVEPRIM_DEVICE void mark(int row, int i, bool kept) {
      unsigned& word = flags[row * length / 32];
      word = detail::opaque(word | detail::opaque(unsigned{kept}) << (row * length % 32 + i));
    }
    WAVEPRIM_DEVICE unsigned in_row(int row) const {
      return flags[row * length / 32] >> row * length % 32 & ((1U << length) - 1);
    }
    WAVEPRIM_DEVICE unsigned flag(int row, int i) const {
      return detail::opaque(in_row(row) >> i & 1);
    }
  };

  template <class Count, class Link>
  WAVEPRIM_DEVICE void compact_tile(const grid_state& grid, storage& shared,
                                    iterator_t<Input> items, std::int64_t tile_start, Count count,
                                    Link link) {
    row_set loaded = layout::load(
        items + tile_start, count,
        warp_staging<staged_bytes>{shared.packed.bytes + layout::warp_offset() * staged_bytes});

    selection chosen;
    mark_kept(chosen, loaded, items, tile_start + layout::warp_offset(),
              after(layout::offset(), count));
    WAVEPRIM_UNROLL
    for (int row = 0; length > 4 && row < rows; ++row) {
      loaded.repack(row);
    }
    const unsigned warp_kept = rank_in_warp(chosen);
    if (warp::lane() == 0) {
      shared.totals.set(warps::index(), warp_kept);
    }
    // Once this tile's count is out, later tiles may overwrite its input.
    if (grid.may_alias) {
      platform::finish_loads();
    }
    plus add;
    const auto folded = detail::fold_warps<warps>(shared.totals, whole_tile{}, add);
    const unsigned kept = detail::uniform(folded.all.value);
    const std::uint64_t before =
        detail::uniform(detail::share_prefix<Shape::threads>(shared.prefix, kept, link).value);

    write_output<true>(shared, output, before, kept, chosen, folded.before_mine.value,
                       [&](int row, int i) { return loaded.at(row, i); });
  }

  template <class Count>
  WAVEPRIM_DEVICE void mark_kept(selection& chosen, const row_set& loaded,
                                 [[maybe_unused]] iterator_t<Input> items,
                                 [[maybe_unused]] std::int64_t warp_start, Count mine) {
    if constexpr (Selector::looks_behind) {
      const auto key_at = [&](int row, int i) {
        using key = decltype(Selector::key(loaded.at(row, i)));
        return is_within(row * stride + i, mine) ? Selector::key(loaded.at(row, i)) : zeroed<key>();
      };
      // Lane 0 has the key before each row: first from memory, then from the last lane.
      const bool leads = warp::lane() == 0;
      auto carried = zeroed<decltype(key_at(0, 0))>();
      if (leads && warp_start > 0 && is_within(0, mine)) {
        carried = Selector::key(detail::read(items, warp_start - 1));
      }
      WAVEPRIM_UNROLL
      for (int row = 0; row < rows; ++row) {
        const auto last = key_at(row, length - 1);
        const auto below = detail::from_lane_below(warp{}, last);
        auto previous = detail::choose(leads, carried, below);
        carried = detail::from_one_lane(warp{}, last, warp::width - 1);
        WAVEPRIM_UNROLL
        for (int i = 0; i < length; ++i) {
          const bool is_first = row == 0 && i == 0 && leads && warp_start == 0;
          const auto key = i == length - 1 ? last : key_at(row, i);
          chosen.mark(row, i,
                      is_within(row * stride + i, mine) && (is_first || selector(previous, key)));
          previous = key;
        }
      }
    } else {
      WAVEPRIM_UNROLL
      for (int i = 0; i < Shape::items; ++i) {
        chosen.mark(i / length, i % length,
                    is_within(i / length * stride + i % length, mine) &&
                        selector(loaded.at(i / length, i % length)));
      }
    }
  }

  /// Sets the places within the warp, and returns how many items it keeps.
  WAVEPRIM_DEVICE static unsigned rank_in_warp(selection& chosen) {
    unsigned total = 0;
    if constexpr (length == 1) {
      WAVEPRIM_UNROLL
      for (int row = 0; row < rows; ++row) {
        const auto votes = waveprim::warp_ballot<warp::width>(chosen.flag(row, 0) != 0);
        chosen.places[row] = total + votes.rank();
        chosen.row_totals[row] = votes.count();
        total += chosen.row_totals[row];
      }
    } else {
      // Several rows' counts share a word, so that one scan serves them all.
      constexpr int field_bits = stride < 256 ? 8 : (stride < 1024 ? 10 : 16);
      constexpr int fields = 32 / field_bits;
      constexpr unsigned field_mask = (1U << field_bits) - 1;
      WAVEPRIM_UNROLL
      for (int first = 0; first < rows; first += fields) {
        unsigned counts = 0;
        WAVEPRIM_UNROLL
        for (int row = first; row < lesser(first + fields, rows); ++row) {
          const unsigned count = platform::count_bits(chosen.in_row(row));
          counts |= count << (row - first) * field_bits;
        }
        plus add;
        const unsigned inclusive = detail::scan_lanes(warp{}, counts, add);
        const unsigned totals = detail::from_one_lane(warp{}, inclusive, warp::width - 1);
        WAVEPRIM_UNROLL
        for (int row = first; row < lesser(first + fields, rows); ++row) {
          const int shift = (row - first) * field_bits;
          chosen.places[row] = total + ((inclusive - counts) >> shift & field_mask);
          chosen.row_totals[row] = totals >> shift & field_mask;
          total += chosen.row_totals[row];
        }
      }
    }
    return total;
  }

  /// Calls `put(origin + place * Scale, item)` for each kept item.
  template <unsigned Scale, class At, class Put>
  WAVEPRIM_DEVICE static void for_each_kept(const selection& chosen, unsigned origin, At at,
                                            Put put) {
    WAVEPRIM_UNROLL
    for (int row = 0; row < rows; ++row) {
      if (length > 1 && chosen.row_totals[row] == 0) {
        continue;  // Spares a sparse selection most of its work.
      }
      unsigned place = origin + chosen.places[row] * Scale;
      WAVEPRIM_UNROLL
      for (int i = 0; i < length; ++i) {
        const unsigned flag = chosen.flag(row, i);
        if (flag != 0) {
          put(place, at(row, i));
        }
        place += flag * Scale;
      }
    }
  }

  /// Calls `work(index, at)` for each member of a zipped item, with an `at` that gives that member.
  template <class At, class Work>
  WAVEPRIM_DEVICE static void for_each_member(At at, Work work) {
    using zipped = decltype(at(0, 0));
    detail::for_each_index<std::tuple_size<zipped>::value>([&](auto index) {
      constexpr std::size_t which = decltype(index)::value;
      work(index, [&](int row, int i) -> member_t<which, zipped> {
        return waveprim::get<which>(at(row, i));
      });
    });
  }

  /// Writes as many of the `kept` items as there is room for after the first `before`.
  template <bool IsFirst, class Target, class At>
  WAVEPRIM_DEVICE static void write_output(storage& shared, const Target& target,
                                           std::uint64_t before, unsigned kept,
                                           const selection& chosen, unsigned warp_place, At at) {
    if constexpr (is_tuple<Target>) {
      for_each_member(at, [&](auto index, auto member_at) {
        constexpr std::size_t which = decltype(index)::value;
        write_output<which == 0>(shared, waveprim::get<which>(target), before, kept, chosen,
                                 warp_place, member_at);
      });
    } else if (kept > 0 && before < target.size()) {
      const auto count = static_cast<unsigned>(lesser<std::uint64_t>(kept, target.size() - before));
      write_column<IsFirst>(shared, target.begin() + static_cast<std::int64_t>(before), count,
                            chosen, warp_place, at);
    }
  }

  /// Writes the first `count` kept items. `at(row, i)` gives this column of an item.
  template <bool IsFirst, class Column, class At>
  WAVEPRIM_DEVICE static void write_column(storage& shared, Column target, unsigned count,
                                           const selection& chosen, unsigned warp_place, At at) {
    using T = decltype(at(0, 0));
    using traits = column_traits<Column, T>;
    if constexpr (is_instance<zip_iterator, Column> && is_tuple<T>) {
      for_each_member(at, [&](auto index, auto member_at) {
        constexpr std::size_t which = decltype(index)::value;
        write_column<IsFirst && which == 0>(shared, waveprim::get<which>(target.bases), count,
                                            chosen, warp_place, member_at);
      });
    } else if constexpr (traits::bytes == 0) {
      for_each_kept<1>(chosen, warp_place, at, [&](unsigned place, const T& value) {
        if (place < count) {
          detail::write(target, place, value);
        }
      });
    } else {
      using staged = typename traits::staged;
      // Lines of the output line up with lines of the packed items.
      unsigned skew = 0;
      if constexpr (traits::is_wide) {
        skew = reinterpret_cast<std::uintptr_t>(target) % line_bytes;
      }
      if constexpr (!IsFirst) {
        platform::block_barrier();
      }
      unsigned char* packed = shared.packed.bytes;
      for_each_kept<sizeof(staged)>(
          chosen, skew + warp_place * sizeof(staged), at, [&](unsigned offset, const T& value) {
            const auto converted = detail::convert<staged>(value);
            store_bytes<alignof(staged), sizeof(staged), staged>(packed + offset, &converted);
          });
      platform::block_barrier();
      if constexpr (traits::is_wide) {
        copy_out<Shape, staged>(packed, reinterpret_cast<unsigned char*>(target) - skew, skew,
                                skew + count * sizeof(staged));
      } else {
        for (unsigned i = platform::thread_rank(); i < count; i += Shape::threads) {
          detail::write(target, i, load_item<staged>(packed + i * sizeof(staged)));
        }
      }
    }
  }
};

/// Compacts `input` into `output`. The caller has declared all but the count.
template <class Input, class Output, class CountOutput, class Selector, class... Options>
WAVEPRIM_LOCAL status launch_compaction(call& algorithm, const Input& input, const Output& output,
                                        CountOutput count, Selector selector,
                                        Options... /*options*/) {
  algorithm.integer_result("count", count, input.size());
  using shape = typename chosen_shape<
      compaction_threads,
      compaction_items<iterator_t<Input>, typename output_iterator<Output>::type>(),
      Options...>::type;
  return detail::launch(algorithm, compaction_kernel<shape, Input, Output, CountOutput, Selector>{
                                       input, output, count, selector});
}

}  // namespace waveprim::detail
