// Stores a tile to memory. The rules for all block collectives are in warps.hpp.
#pragma once

#include "waveprim/block/image.hpp"
#include "waveprim/core/iterators.hpp"

namespace waveprim {
namespace detail {

/// Whether `T`s can pass through `Room` bytes per thread in the form that each output array stores.
template <class Iterator, class T, int Items, unsigned Room>
inline constexpr bool stores_wide = is_discard<Iterator>;
template <class Stored, class T, int Items, unsigned Room>
inline constexpr bool stores_wide<Stored*, T, Items, Room> =
    is_contiguous<Stored*> && tile_image<Stored, Items>::bytes_per_thread <= Room;
template <class... Bases, class... Members, int Items, unsigned Room>
inline constexpr bool stores_wide<zip_iterator<Bases...>, tuple<Members...>, Items, Room> =
    (stores_wide<Bases, Members, Items, Room> && ...);

template <int Threads, class Iterator, class Tile, class Count>
WAVEPRIM_DEVICE void store_direct(Iterator output, const Tile& items, Count count) {
  WAVEPRIM_UNROLL
  for (int i = 0; i < items_of<Tile>; ++i) {
    const unsigned place = place_of<layout_of<Tile>, Threads, items_of<Tile>>(i);
    if (is_within(place, count)) {
      detail::write(output, place, items[i]);
    }
  }
}

/// `Threads` threads copy an image out, with neighbouring threads on neighbouring addresses.
template <unsigned Threads, class Iterator, class T, int Items, class Count>
WAVEPRIM_DEVICE void drain_image(unsigned rank, Iterator output, tile_image<T, Items> image,
                                 Count count) {
  if constexpr (std::is_same_v<Iterator, T*>) {
    if (takes_packets(output)) {
      auto* bytes = reinterpret_cast<unsigned char*>(output);
      detail::copy_wide<Threads, sizeof(T) * Threads * Items, packet<wide_bytes>, global_packet<T>>(
          rank, count_of(Threads * Items, count) * sizeof(T),
          [&](unsigned offset) { return image.at(offset); },
          [&](unsigned offset) { return bytes + offset; });
      return;
    }
  }
  WAVEPRIM_UNROLL
  for (unsigned i = 0; i < Items; ++i) {
    if (is_within(i * Threads + rank, count)) {
      detail::write(output, i * Threads + rank, image.get(i * Threads + rank));
    }
  }
}

/// The mirror image of `load_blocked`.
template <int Threads, unsigned Room, class Iterator, class Tile, class Count>
WAVEPRIM_DEVICE void store_blocked(unsigned char* storage, Iterator output, const Tile& items,
                                   Count count) {
  using T = tile_item_t<Tile>;
  using group = transfer_group<Threads>;
  constexpr int length = items_of<Tile>;
  constexpr bool wide = stores_wide<Iterator, T, length, Room>;

  if constexpr (length == 1 || is_discard<Iterator>) {
    detail::store_direct<Threads>(output, items, count);
  } else if constexpr (wide && is_instance<zip_iterator, Iterator>) {
    detail::for_each_index<std::tuple_size<T>::value>([&](auto member) {
      constexpr std::size_t which = decltype(member)::value;
      blocked<member_t<which, T>, length> column;
      WAVEPRIM_UNROLL
      for (int i = 0; i < length; ++i) {
        column[i] = waveprim::get<which>(items[i]);
      }
      detail::store_blocked<Threads, Room>(storage, waveprim::get<which>(output.bases), column,
                                           count);
    });
  } else {
    using staged = std::conditional_t<wide, stored_t<Iterator>, T>;

    const unsigned first = group::first_thread();
    const tile_image<staged, length> image{storage + first * Room};
    if constexpr (std::is_same_v<staged, T>) {
      image.set_row(group::rank(), items);
    } else {
      const auto mine = after(platform::thread_rank() * length, count);
      dense_tile<staged, length> row;
      WAVEPRIM_UNROLL
      for (int i = 0; i < length; ++i) {
        if (is_within(i, mine)) {
          row[i] = detail::convert<staged>(items[i]);
        }
      }
      image.set_row(group::rank(), row);
    }
    group::barrier();
    detail::drain_image<group::size>(group::rank(), output + first * length, image,
                                     after(first * length, count));
    group::barrier();
  }
}

}  // namespace detail

/// Stores `Threads * Items` items to a pointer of any alignment, or another iterator. Options:
/// `valid(n)`, past which nothing is written; `no_barrier`.
template <class T, int Threads, int Items>
class block_store : detail::block_requirements<T, Threads> {
 public:
  struct storage {
    detail::transfer_storage<T, Threads, Items> image;
  };

  WAVEPRIM_DEVICE explicit block_store(storage& shared) : shared_(shared) {}

  /// Stores an array, or a `blocked`, `striped` or `warp_striped` tile.
  template <class Tile, class Iterator, class... Options>
  WAVEPRIM_DEVICE void store(const Tile& items, Iterator output, Options... options) const {
    using namespace detail;
    accepts<valid_option, no_barrier_option>::check(options...);
    require_tile<Tile, T, Items>();
    const auto count = detail::valid_items<Threads * Items>(options...);
    if constexpr (layout_of<Tile> == layout::blocked) {
      detail::store_blocked<Threads, tile_image<T, Items>::bytes_per_thread>(shared_.image.bytes,
                                                                             output, items, count);
    } else {
      detail::store_direct<Threads>(output, items, count);
    }
    detail::closing_barrier(options...);
  }

 private:
  storage& shared_;
};

}  // namespace waveprim
