// Loads a tile from memory, across a logical warp or any other team.
#pragma once

#include "waveprim/core/iterators.hpp"
#include "waveprim/warp/detail/lds_tile.hpp"

namespace waveprim {
namespace detail {

struct padding_kind;
template <class T>
struct padding_option : option<padding_kind> {
  T value;
};

/// Whether every array behind an iterator can pass, as it is, through `Room` bytes per thread.
template <class Iterator, int Items, unsigned Room>
inline constexpr bool loads_vectorized = is_generated<Iterator>;
template <class T, int Items, unsigned Room>
inline constexpr bool loads_vectorized<T*, Items, Room> =
    is_contiguous<T*> && lds_tile<T, Items>::bytes_per_thread <= Room;
template <class Base, class Function, int Items, unsigned Room>
inline constexpr bool loads_vectorized<transform_iterator<Base, Function>, Items, Room> =
    loads_vectorized<Base, Items, Room>;
template <class... Bases, int Items, unsigned Room>
inline constexpr bool loads_vectorized<zip_iterator<Bases...>, Items, Room> =
    std::conjunction_v<std::bool_constant<loads_vectorized<Bases, Items, Room>>...>;

/// What a load leaves in the items that lie past its count.
enum class rest_of_tile { unspecified, kept };

/// Each thread reads its own items. It keeps those past `count`.
template <class Team, class Iterator, class Tile, class Count>
WAVEPRIM_DEVICE void load_direct(Iterator input, Tile& items, Count count) {
  WAVEPRIM_UNROLL
  for (int i = 0; i < items_of<Tile>; ++i) {
    const unsigned position = Team::template position<layout_of<Tile>, items_of<Tile>>(i);
    if (is_within(position, count)) {
      items[i] = detail::convert<tile_item_t<Tile>>(detail::read(input, position));
    }
  }
}

/// `Threads` threads copy items into an LDS tile, with neighbouring threads on neighbouring
/// addresses.
template <unsigned Threads, class Iterator, class T, int Items, class Count>
WAVEPRIM_DEVICE void load_to_lds(unsigned rank, Iterator input, lds_tile<T, Items> lds,
                                 Count count) {
  if constexpr (is_contiguous<Iterator> && std::is_same_v<item_t<Iterator>, T>) {
    if (detail::can_vectorize(input)) {
      const auto* bytes = reinterpret_cast<const unsigned char*>(input);
      detail::copy_vectorized<Threads, sizeof(T) * Threads * Items, global_vector<T>,
                              raw_vector<vector_bytes>>(
          rank, count_of(Threads * Items, count) * sizeof(T),
          [&](unsigned offset) { return bytes + offset; },
          [&](unsigned offset) { return lds.at(offset); });
    } else if constexpr (platform::vectors_need_alignment) {
      detail::copy_scalar<Threads, Items>(
          rank, count, [&](unsigned position) -> T { return detail::read(input, position); },
          [&](unsigned position, const T& item) { lds.set(position, item); });
    }
  } else {
    striped<T, Items> items;
    WAVEPRIM_UNROLL
    for (unsigned i = 0; i < Items; ++i) {
      if (is_within(i * Threads + rank, count)) {
        items[i] = detail::convert<T>(detail::read(input, i * Threads + rank));
      }
    }
    WAVEPRIM_UNROLL
    for (unsigned i = 0; i < Items; ++i) {
      if (is_within(i * Threads + rank, count)) {
        lds.set(i * Threads + rank, items[i]);
      }
    }
  }
}

/// Loads a blocked tile through `Room` bytes of LDS per thread. A view's arrays come in as they
/// are, 16 bytes at a time, and the view is applied afterwards. Each group keeps to its
/// own part of the storage and may reuse it at once.
template <class Team, unsigned Room, rest_of_tile Rest = rest_of_tile::unspecified, class Iterator,
          class Tile, class Count>
WAVEPRIM_DEVICE void load_blocked(unsigned char* storage, Iterator input, Tile& items,
                                  Count count) {
  using T = tile_item_t<Tile>;
  using group = typename Team::group;
  constexpr int length = items_of<Tile>;
  constexpr bool vectorizes = loads_vectorized<Iterator, length, Room>;
  [[maybe_unused]] const auto for_each_mine = [&](auto assign) {
    const auto mine = remaining(Team::rank() * length, count);
    WAVEPRIM_UNROLL
    for (int i = 0; i < length; ++i) {
      if (is_within(i, mine)) {
        assign(i);
      }
    }
  };

  if constexpr (length == 1 || is_generated<Iterator>) {
    detail::load_direct<Team>(input, items, count);
  } else if constexpr (vectorizes && is_instance<transform_iterator, Iterator>) {
    dense_tile<item_t<decltype(input.base)>, length> base;
    detail::load_blocked<Team, Room>(storage, input.base, base, count);
    for_each_mine(
        [&](int i) { items[i] = detail::convert<T>(input.apply(detail::item_at(base, i))); });
  } else if constexpr (vectorizes && is_instance<zip_iterator, Iterator>) {
    using zipped = item_t<Iterator>;
    blocked<zipped, length> zipped_items;
    detail::for_each_index<std::tuple_size<zipped>::value>([&](auto member) {
      constexpr std::size_t which = decltype(member)::value;
      blocked<member_t<which, zipped>, length> column;
      detail::load_blocked<Team, Room>(storage, waveprim::get<which>(input.bases), column, count);
      for_each_mine(
          [&](int i) { waveprim::get<which>(zipped_items[i]) = detail::item_at(column, i); });
    });
    for_each_mine([&](int i) { items[i] = detail::convert<T>(zipped_items[i]); });
  } else {
    using staged = std::conditional_t<vectorizes, item_t<Iterator>, T>;
    const unsigned first = group::first_thread();
    const lds_tile<staged, length> lds{storage + first * Room};
    detail::load_to_lds<group::size>(group::rank(), input + first * length, lds,
                                     remaining(first * length, count));
    group::barrier();
    if constexpr (std::is_same_v<staged, T> &&
                  (Rest != rest_of_tile::kept || std::is_same_v<Count, full_tile>)) {
      lds.get_blocked(group::rank(), items);
    } else {
      dense_tile<staged, length> thread_items;
      lds.get_blocked(group::rank(), thread_items);
      for_each_mine(
          [&](int i) { items[i] = detail::convert<T>(detail::item_at(thread_items, i)); });
    }
    group::barrier();
  }
}

template <class Team, class T, int Items>
class tile_loader {
 public:
  struct storage {
    transfer_storage<T, Team::max_threads, Items> lds;
  };

  WAVEPRIM_DEVICE explicit tile_loader(storage& shared) : shared_(shared) {
    require_item_types<T>();
  }

  /// Loads an array, or a `blocked`, `striped` or `warp_striped` tile. Also takes `pad_with`.
  template <class Iterator, class Tile, class... Options>
  WAVEPRIM_DEVICE void load(Iterator input, Tile& items, Options... options) const {
    accepts<valid_option, padding_kind, no_barrier_option>::check(options...);
    require_tile<Tile, T, Items>();
    if constexpr (has_option<padding_kind, Options...>) {
      WAVEPRIM_UNROLL
      for (int i = 0; i < Items; ++i) {
        items[i] = detail::convert<T>(detail::find_option<padding_kind>(0, options...).value);
      }
    }
    const auto count = detail::valid_items<Team::size * Items>(options...);
    if constexpr (is_warp_team<Team>) {
      if (Team::calling().is_partial) {
        detail::load_direct<typename Team::cut_short>(input, items, count);
        Team::close(options...);
        return;
      }
    }
    if constexpr (layout_of<Tile> == layout::blocked) {
      detail::load_blocked<Team, lds_tile<T, Items>::bytes_per_thread, rest_of_tile::kept>(
          shared_.lds.bytes, input, items, count);
    } else {
      detail::load_direct<Team>(input, items, count);
    }
    Team::close(options...);
  }

 private:
  storage& shared_;
};

}  // namespace detail

/// With `valid(n)`, makes a load give `value` for the items past n.
template <class T>
WAVEPRIM_HOST_DEVICE constexpr detail::padding_option<T> pad_with(T value) {
  return {{}, value};
}

/// `load(input, tile)` loads `Items` items for each lane of a logical warp, from a pointer of any
/// alignment or another iterator, converting them to `T`. Each warp has its own `storage`. One
/// that the block's end cuts short has a shorter tile, and the items of a lane that has returned
/// are skipped. Options: `valid(n)`, counted in items, past which nothing is read and outputs are
/// kept; `pad_with`; `no_barrier`.
template <class T, int Items, int Width = whole_wave>
class warp_load : public detail::tile_loader<detail::warp_team<Width>, T, Items> {
 public:
  using detail::tile_loader<detail::warp_team<Width>, T, Items>::tile_loader;
};

}  // namespace waveprim
