// A tile laid out in LDS, in item order, where threads trade one arrangement for another.
//
// Loads, stores and exchanges are written once, for a team: the threads that hold a tile. That is
// `warp_team` below, or `block_team`. A team's `group` is those of them that share an image.
#pragma once

#include "waveprim/core/bytes.hpp"
#include "waveprim/core/counts.hpp"
#include "waveprim/core/tile.hpp"
#include "waveprim/platform/registers.hpp"
#include "waveprim/platform/tuning.hpp"
#include "waveprim/warp/lane_set.hpp"

namespace waveprim::detail {

/// Threads that each own `Items` items in a row would meet in the same LDS banks when a row is a
/// multiple of 32 bytes. A gap of 16 bytes, at most once per line of banks, parts them and keeps
/// every 16-byte access aligned.
template <class T, int Items>
struct tile_image {
  static constexpr unsigned bank_line = 128;
  static constexpr unsigned row_bytes = sizeof(T) * Items;
  static constexpr unsigned rows_per_period =
      row_bytes % bank_line == 0 ? 1 : (row_bytes % 64 == 0 ? 2 : 4);
  static constexpr unsigned period = row_bytes % 32 == 0 ? row_bytes * rows_per_period : 0;
  static constexpr unsigned bytes_per_thread =
      row_bytes + (period == 0 ? 0 : wide_bytes / rows_per_period);

  unsigned char* bytes;

  WAVEPRIM_DEVICE unsigned char* at(unsigned offset) const {
    if constexpr (period == 0) {
      return bytes + offset;
    } else {
      return bytes + (offset + offset / period * wide_bytes);
    }
  }

  WAVEPRIM_DEVICE T get(unsigned index) const { return load_item<T>(at(index * sizeof(T))); }
  WAVEPRIM_DEVICE void set(unsigned index, const T& item) const {
    detail::store_item(at(index * sizeof(T)), item);
  }
  template <class Tile>
  WAVEPRIM_DEVICE void get_row(unsigned row, Tile& items) const {
    load_bytes<row_bytes, row_bytes>(at(row * row_bytes), &items);
  }
  template <class Tile>
  WAVEPRIM_DEVICE void set_row(unsigned row, const Tile& items) const {
    store_bytes<row_bytes, row_bytes, T>(at(row * row_bytes), &items);
  }
};

template <class T, int Threads, int Items>
using image_storage = shared_array<unsigned char, tile_image<T, Items>::bytes_per_thread * Threads>;

/// Storage for loads and stores, which need none for one item per thread.
template <class T, int Threads, int Items>
using transfer_storage = image_storage<T, (Items == 1 ? 1 : Threads), Items>;

/// A logical warp that the block's end may cut short. Its tile is then as much shorter.
template <int Width>
struct short_warp_team {
  WAVEPRIM_DEVICE static unsigned size() {
    using warp = logical_warp<Width>;
    const unsigned first_thread = platform::thread_rank() - warp::lane();
    return lesser<unsigned>(warp::width, platform::block_threads() - first_thread);
  }

  template <layout Layout, int Items>
  WAVEPRIM_DEVICE static unsigned place(int i) {
    const unsigned lane = logical_warp<Width>::lane();
    return Layout == layout::blocked ? lane * Items + i : i * size() + lane;
  }
};

template <int Width>
struct warp_team {
  using group = warp_team;
  static constexpr int size = logical_warp<Width>::width;

  /// What storage is sized for, the same on the host and on every GPU.
  static constexpr int most_threads = Width == whole_wave ? max_wave_size : Width;

  WAVEPRIM_DEVICE static unsigned rank() { return logical_warp<Width>::lane(); }
  WAVEPRIM_DEVICE static unsigned first_thread() { return 0; }
  WAVEPRIM_DEVICE static void barrier() { logical_warp<Width>{}.barrier(); }

  /// If lanes are absent, the others cannot share out the work, and take their places from this.
  using cut_short = short_warp_team<Width>;
  WAVEPRIM_DEVICE static callers calling() { return detail::callers_in(logical_warp<Width>{}); }

  /// The place in the tile of the caller's item `i`.
  template <layout Layout, int Items>
  WAVEPRIM_DEVICE static unsigned place(int i) {
    return Layout == layout::blocked ? rank() * Items + i : i * size + rank();
  }

  template <class... Options>
  WAVEPRIM_DEVICE static void close(Options... /*options*/) {
    if constexpr (!has_option<no_barrier_option, Options...>) {
      barrier();
    }
  }
};

template <class Team>
inline constexpr bool is_warp_team = false;
template <int Width>
inline constexpr bool is_warp_team<warp_team<Width>> = true;

/// `Threads` threads copy the first `bytes` of at most `MaxBytes`, 16 at a time but for the end.
/// `source(offset)` and `target(offset)` give addresses, and each `Packet` says how they are
/// aligned.
template <unsigned Threads, unsigned MaxBytes, class SourcePacket, class TargetPacket, class Source,
          class Target>
WAVEPRIM_DEVICE void copy_wide(unsigned rank, unsigned bytes, Source source, Target target) {
  constexpr unsigned rounds = divide_up(MaxBytes, Threads * wide_bytes);
  // All loads go out before the first store waits for one.
  packet<wide_bytes> pieces[rounds];
  platform::start_unset(pieces);
  WAVEPRIM_UNROLL
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned offset = (round * Threads + rank) * wide_bytes;
    if (offset + wide_bytes <= bytes) {
      pieces[round] = load_packet<SourcePacket>(source(offset));
    }
  }
  WAVEPRIM_UNROLL
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned offset = (round * Threads + rank) * wide_bytes;
    if (offset + wide_bytes <= bytes) {
      store_packet<TargetPacket>(target(offset), pieces[round]);
    }
  }
  WAVEPRIM_NO_UNROLL
  for (unsigned end = rank; end < bytes % wide_bytes; end += Threads) {
    *target(bytes - 1 - end) = *source(bytes - 1 - end);
  }
}

/// `Threads` threads pass on the first `count` of `Threads * Items` items that are not aligned for
/// wide accesses: `put(place, get(place))`, with neighbouring threads on neighbouring places. Each
/// item takes a register, however narrow, so they go in batches.
template <unsigned Threads, int Items, class Count, class Get, class Put>
WAVEPRIM_DEVICE void copy_narrow(unsigned rank, Count count, Get get, Put put) {
  constexpr int batches = divide_up(Items, platform::narrow_loads_in_flight);
  constexpr int batch = divide_up(Items, batches);
  // Hidden, or the places of a load would stay in registers until the store.
  const unsigned first = platform::opaque(rank) % Threads;
  const unsigned present = count_of(Threads * Items, count);
  constexpr bool is_whole = std::is_same_v<Count, whole_tile> && Items % batch == 0;
  WAVEPRIM_NO_UNROLL
  for (unsigned done = 0; done < Threads * Items; done += Threads * batch) {
    const int left = static_cast<int>(present - done - first);
    striped<decltype(get(0U)), batch> items;
    platform::start_unset(items);
    WAVEPRIM_UNROLL
    for (unsigned i = 0; i < batch; ++i) {
      if (is_whole || is_within(i * Threads, left)) {
        items[i] = get(done + first + i * Threads);
      }
    }
    WAVEPRIM_UNROLL
    for (unsigned i = 0; i < batch; ++i) {
      if (is_whole || is_within(i * Threads, left)) {
        put(done + first + i * Threads, items[i]);
      }
    }
  }
}

}  // namespace waveprim::detail
