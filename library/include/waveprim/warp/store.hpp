// Stores a tile to memory, across a logical warp or any other team.
#pragma once

#include "waveprim/core/iterators.hpp"
#include "waveprim/warp/detail/lds_tile.hpp"

namespace waveprim {
namespace detail {

/// Whether `T`s can pass through `Room` bytes per thread in the form that each output array stores.
template <class Iterator, class T, int Items, unsigned Room>
inline constexpr bool stores_vectorized = is_discard<Iterator>;
template <class Stored, class T, int Items, unsigned Room>
inline constexpr bool stores_vectorized<Stored*, T, Items, Room> =
    is_contiguous<Stored*> && lds_tile<Stored, Items>::bytes_per_thread <= Room;
template <class... Bases, class... Members, int Items, unsigned Room>
inline constexpr bool stores_vectorized<zip_iterator<Bases...>, tuple<Members...>, Items, Room> =
    (stores_vectorized<Bases, Members, Items, Room> && ...);

template <class Team, class Iterator, class Tile, class Count>
WAVEPRIM_DEVICE void store_direct(Iterator output, const Tile& items, Count count) {
  WAVEPRIM_UNROLL
  for (int i = 0; i < items_of<Tile>; ++i) {
    const unsigned position = Team::template position<layout_of<Tile>, items_of<Tile>>(i);
    if (is_within(position, count)) {
      detail::write(output, position, items[i]);
    }
  }
}

/// `Threads` threads copy an LDS tile out, with neighbouring threads on neighbouring addresses.
template <unsigned Threads, class Iterator, class T, int Items, class Count>
WAVEPRIM_DEVICE void store_from_lds(unsigned rank, Iterator output, lds_tile<T, Items> lds,
                                    Count count) {
  if constexpr (std::is_same_v<Iterator, T*>) {
    if (detail::can_vectorize(output)) {
      auto* bytes = reinterpret_cast<unsigned char*>(output);
      detail::copy_vectorized<Threads, sizeof(T) * Threads * Items, raw_vector<vector_bytes>,
                              global_vector<T>>(
          rank, count_of(Threads * Items, count) * sizeof(T),
          [&](unsigned offset) { return lds.at(offset); },
          [&](unsigned offset) { return bytes + offset; });
    } else if constexpr (platform::vectors_need_alignment) {
      detail::copy_scalar<Threads, Items>(
          rank, count, [&](unsigned position) { return lds.get(position); },
          [&](unsigned position, const T& item) { detail::write(output, position, item); });
    }
  } else {
    WAVEPRIM_UNROLL
    for (unsigned i = 0; i < Items; ++i) {
      if (is_within(i * Threads + rank, count)) {
        detail::write(output, i * Threads + rank, lds.get(i * Threads + rank));
      }
    }
  }
}

/// The mirror image of `load_blocked`.
template <class Team, unsigned Room, class Iterator, class Tile, class Count>
WAVEPRIM_DEVICE void store_blocked(unsigned char* storage, Iterator output, const Tile& items,
                                   Count count) {
  using T = tile_item_t<Tile>;
  using group = typename Team::group;
  constexpr int length = items_of<Tile>;
  constexpr bool vectorizes = stores_vectorized<Iterator, T, length, Room>;

  if constexpr (length == 1 || is_discard<Iterator>) {
    detail::store_direct<Team>(output, items, count);
  } else if constexpr (vectorizes && is_instance<zip_iterator, Iterator>) {
    detail::for_each_index<std::tuple_size<T>::value>([&](auto member) {
      constexpr std::size_t which = decltype(member)::value;
      blocked<member_t<which, T>, length> column;
      WAVEPRIM_UNROLL
      for (int i = 0; i < length; ++i) {
        column[i] = waveprim::get<which>(items[i]);
      }
      detail::store_blocked<Team, Room>(storage, waveprim::get<which>(output.bases), column, count);
    });
  } else {
    using staged = std::conditional_t<vectorizes, stored_t<Iterator>, T>;

    const unsigned first = group::first_thread();
    const lds_tile<staged, length> lds{storage + first * Room};
    if constexpr (std::is_same_v<staged, T>) {
      lds.set_blocked(group::rank(), items);
    } else {
      const auto mine = remaining(Team::rank() * length, count);
      dense_tile<staged, length> thread_items;
      WAVEPRIM_UNROLL
      for (int i = 0; i < length; ++i) {
        if (is_within(i, mine)) {
          thread_items[i] = detail::convert<staged>(items[i]);
        }
      }
      lds.set_blocked(group::rank(), thread_items);
    }
    group::barrier();
    detail::store_from_lds<group::size>(group::rank(), output + first * length, lds,
                                        remaining(first * length, count));
    group::barrier();
  }
}

template <class Team, class T, int Items>
class tile_storer {
 public:
  struct storage {
    transfer_storage<T, Team::max_threads, Items> lds;
  };

  WAVEPRIM_DEVICE explicit tile_storer(storage& shared) : shared_(shared) {
    require_item_types<T>();
  }

  /// Stores an array, or a `blocked`, `striped` or `warp_striped` tile.
  template <class Tile, class Iterator, class... Options>
  WAVEPRIM_DEVICE void store(const Tile& items, Iterator output, Options... options) const {
    accepts<valid_option, no_barrier_option>::check(options...);
    require_tile<Tile, T, Items>();
    const auto count = detail::valid_items<Team::size * Items>(options...);
    if constexpr (is_warp_team<Team>) {
      if (Team::calling().is_partial) {
        detail::store_direct<typename Team::cut_short>(output, items, count);
        Team::close(options...);
        return;
      }
    }
    if constexpr (layout_of<Tile> == layout::blocked) {
      detail::store_blocked<Team, lds_tile<T, Items>::bytes_per_thread>(shared_.lds.bytes, output,
                                                                        items, count);
    } else {
      detail::store_direct<Team>(output, items, count);
    }
    Team::close(options...);
  }

 private:
  storage& shared_;
};

}  // namespace detail

/// `store(tile, output)` is the reverse of `warp_load`. Options: `valid(n)`, counted in items, past
/// which nothing is written; `no_barrier`.
template <class T, int Items, int Width = whole_wave>
class warp_store : public detail::tile_storer<detail::warp_team<Width>, T, Items> {
 public:
  using detail::tile_storer<detail::warp_team<Width>, T, Items>::tile_storer;
};

}  // namespace waveprim
