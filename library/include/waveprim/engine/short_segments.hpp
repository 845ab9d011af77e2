// The first kernel of a segmented sort. Each block takes some segments, lists those that are too
// long for it, and sorts the others in batches. In a batch every thread has one row of a segment,
// so a tiny segment is sorted in one thread's registers, and a longer one by as many as it needs.
#pragma once

#include "waveprim/block/scan.hpp"
#include "waveprim/engine/merge_sort.hpp"

namespace waveprim::detail {

/// Jobs that blocks append to. The list starts out as zeros.
struct job_list {
  std::uint64_t* count;
  sort_job* jobs;
  std::size_t capacity;
};

/// What some segments take up in batches.
struct row_tally {
  unsigned rows;
  unsigned items;
  unsigned widest;  // The most rows of one segment.
};

struct add_tallies {
  WAVEPRIM_DEVICE row_tally operator()(row_tally a, row_tally b) const {
    return {a.rows + b.rows, a.items + b.items, greater_of(a.widest, b.widest)};
  }
};

template <class Targets, class Keys, class Values, class Segments>
struct short_segments_kernel {
  using tile = typename Targets::tile;
  using shape = typename tile::shape;
  using warp = typename shape::warps::warp;

  /// The block's segments, and one more entry for their end.
  struct segment_table {
    std::uint64_t begins[shape::threads + 1];
    unsigned rows_before[shape::threads + 1];
    unsigned items_before[shape::threads + 1];
  };

  struct batch {
    std::uint64_t begin;
    row_tally end;
    unsigned has_gaps;
  };

  struct storage {
    union {
      typename tile::image image;
      segment_table table;
    };
    scan_storage<row_tally, shape::threads> scanning;
    batch next;
  };

  Targets targets;
  Keys keys;
  Values values;
  Segments segments;
  unsigned segments_per_block;
  unsigned longest;   // Of a segment that a block keeps.
  job_list lists[2];  // Of segments with several tiles, and with one.

  WAVEPRIM_DEVICE void run(const grid_state& /*grid*/, storage& shared) const {
    const unsigned rank = platform::thread_rank();
    const std::uint64_t items = detail::common_length(keys, values);
    const std::uint64_t index = std::uint64_t{platform::block_rank()} * segments_per_block + rank;
    segment mine{0, 0};
    if (rank < segments_per_block && index < segments.count(items)) {
      mine = detail::segment_to_write(segments, index, items);
    }
    list_if_long(mine);

    const auto length = static_cast<unsigned>(mine.length > longest ? 0 : mine.length);
    const unsigned rows = divide_up(length, tile::items);
    auto tally = detail::as_tile<row_tally>(row_tally{rows, length, rows});
    add_tallies add;
    const row_tally all = detail::uniform(detail::scan_tile<false, false>(
        shared.scanning, tally, tally, whole_tile{}, row_tally{}, add));
    const row_tally before = tally[0];

    for (row_tally done{}; done.rows < all.rows;) {
      segment_table& table = shared.table;
      table.begins[rank] = mine.begin;
      table.rows_before[rank] = before.rows;
      table.items_before[rank] = before.items;
      if (rank == 0) {
        table.begins[shape::threads] = 0;
        table.rows_before[shape::threads] = all.rows;
        table.items_before[shape::threads] = all.items;
        shared.next.has_gaps = 0;
      }
      platform::block_barrier();
      const unsigned my_end = before.rows + rows;
      if (my_end > done.rows && my_end < lesser(all.rows, done.rows + tile::rows) &&
          table.begins[rank + 1] != mine.begin + length) {
        platform::set_bits_shared(&shared.next.has_gaps, 1);
      }
      done = sort_batch(shared, done, all.widest);
      platform::block_barrier();
    }
  }

 private:
  /// All threads call. A warp writes each of its segments' jobs together.
  WAVEPRIM_DEVICE void list_if_long(const segment& mine) const {
    const bool has_tiles = mine.length > tile::size;
    if (mine.length > longest && !has_tiles) {
      const std::uint64_t slot = platform::fetch_add_relaxed(lists[1].count, 1);
      if (slot < lists[1].capacity) {
        lists[1].jobs[slot] = {mine, 0};
      }
    }
    for (auto lanes = warp{}.ballot(has_tiles); lanes != 0; lanes &= lanes - 1) {
      const segment sequence = detail::from_one_lane(warp{}, mine, platform::lowest_bit(lanes));
      const auto tiles = divide_up<std::uint64_t>(sequence.length, tile::size);
      std::uint64_t first =
          warp::lane() == 0 ? platform::fetch_add_relaxed(lists[0].count, tiles) : 0;
      first = detail::from_one_lane(warp{}, first, 0);
      // Only segments that overlap can fill a list.
      if (first + tiles <= lists[0].capacity) {
        WAVEPRIM_NO_UNROLL
        for (std::uint64_t i = warp::lane(); i < tiles; i += warp::width) {
          lists[0].jobs[first + i] = {sequence, i};
        }
      }
    }
  }

  /// Sorts as many of the table's segments after `done` as have rows for, and returns their end.
  WAVEPRIM_DEVICE row_tally sort_batch(storage& shared, row_tally done, unsigned widest) const {
    const segment_table& table = shared.table;
    const unsigned rank = platform::thread_rank();
    const unsigned row = done.rows + rank;
    const unsigned which = detail::bisect(
        0U, segments_per_block, [&](unsigned entry) { return table.rows_before[entry + 1] > row; });
    const bool fits =
        which < segments_per_block && table.rows_before[which + 1] <= done.rows + tile::rows;
    const unsigned past = fits ? which + 1 : which;
    const std::uint64_t begin = table.begins[which];
    const unsigned index = fits ? row - table.rows_before[which] : 0;
    const unsigned skipped = fits ? table.items_before[which] - done.items : 0;
    const unsigned length = table.items_before[past] - table.items_before[which];
    if (rank == 0) {
      shared.next.begin = begin;
    }
    if (rank == tile::rows - 1) {
      shared.next.end = {table.rows_before[past], table.items_before[past], 0};
    }
    platform::block_barrier();

    const batch now = detail::uniform(shared.next);
    const placed_run all = tile::place_run(now.begin, now.end.items - done.items);
    const unsigned first = all.places.begin + skipped;
    const unsigned row_begin = first + index * tile::items;
    const placed_run my_row{{row_begin, lesser(row_begin + tile::items, first + length)},
                            static_cast<std::int64_t>(begin - first)};
    if (now.has_gaps != 0) {
      load_rows(shared.image, my_row);
    } else {
      detail::load_runs<tile, 1>(shared.image, &all, detail::sources(keys.begin()),
                                 detail::sources(detail::begin_of(values)));
    }
    platform::block_barrier();
    typename tile::image::row items;
    shared.image.get_row(row_begin, items);
    // A short row is read whole, into the places of the next segment.
    platform::block_barrier();
    shared.image.sort(items, index, {first, first + length}, widest, targets.order);
    platform::block_barrier();
    if (now.has_gaps != 0) {
      store_rows(shared.image, my_row);
    } else {
      targets.store(shared.image, all, 0);
    }
    return now.end;
  }

  /// Rows that may lie anywhere are moved by their warp, with neighbouring lanes on neighbouring
  /// items. This gives the caller's item in a round as a run that is empty if there is none.
  WAVEPRIM_DEVICE static placed_run item_of_rows(const placed_run& my_row, unsigned round) {
    // Hiding the lane keeps the compiler from working out every round ahead, in registers.
    const unsigned slot = round * warp::width + platform::opaque(warp::lane()) % warp::width;
    placed_run item = detail::from_lane(warp{}, my_row, slot / tile::items);
    item.places.begin += slot % tile::items;
    return item;
  }

  WAVEPRIM_DEVICE void load_rows(typename tile::image& image, const placed_run& my_row) const {
    constexpr unsigned none = ~0U;
    typename tile::image::row items;
    unsigned places[tile::items];
    platform::start_unset_in_loop(items);
    WAVEPRIM_UNROLL
    for (unsigned i = 0; i < tile::items; ++i) {
      const placed_run item = item_of_rows(my_row, i);
      places[i] = item.places.begin < item.places.end ? item.places.begin : none;
      if (places[i] != none) {
        items.keys[i] = detail::read(keys.begin(), item.offset + places[i]);
        if constexpr (has_values<typename tile::value>) {
          items.values[i] = detail::read(values.begin(), item.offset + places[i]);
        }
      }
    }
    WAVEPRIM_UNROLL
    for (unsigned i = 0; i < tile::items; ++i) {
      if (places[i] != none) {
        image.keys.set(places[i], items.keys[i]);
        image.values.set(places[i], items.values[i]);
      }
    }
  }

  WAVEPRIM_DEVICE void store_rows(const typename tile::image& image,
                                  const placed_run& my_row) const {
    WAVEPRIM_NO_UNROLL
    for (unsigned i = 0; i < tile::items; ++i) {
      const placed_run item = item_of_rows(my_row, i);
      const unsigned place = item.places.begin;
      if (place < item.places.end) {
        targets.keys.write(item.offset + place, image.keys.get(place));
        targets.values.write(item.offset + place, image.values.get(place));
      }
    }
  }
};

}  // namespace waveprim::detail
