// Rearranges a tile across a block. The rules for all block collectives are in warps.hpp.
#pragma once

#include "waveprim/block/image.hpp"

namespace waveprim {
namespace detail {

struct flags_kind;
template <class Flags>
struct flags_option : option<flags_kind> {
  const Flags* flags;
};

}  // namespace detail

/// Makes a scatter or gather skip the items whose entry in the array `flags` is false.
template <class Flags>
WAVEPRIM_DEVICE detail::flags_option<Flags> only_if(const Flags& flags) {
  return {{}, &flags};
}

/// Moves the items of a tile between threads. Input and output are arrays, or `blocked`, `striped`
/// or `warp_striped` tiles, and may be the same one. Option: `no_barrier`.
template <class T, int Threads, int Items>
class block_exchange : detail::block_requirements<T, Threads> {
 public:
  struct storage {
    detail::image_storage<T, Threads, Items> image;
  };

  WAVEPRIM_DEVICE explicit block_exchange(storage& shared) : image_{shared.image.bytes} {}

  /// The same items in the arrangement of `output`.
  template <class Input, class Output, class... Options>
  WAVEPRIM_DEVICE void rearrange(const Input& input, Output& output, Options... options) const {
    using namespace detail;
    accepts<no_barrier_option>::check(options...);
    put(input);
    // Both arrangements keep a wave's items in that wave.
    if constexpr (layout_of<Input> != layout::striped && layout_of<Output> != layout::striped) {
      transfer_group<Threads>::barrier();
    } else {
      platform::block_barrier();
    }
    take(output, whole_tile{});
    detail::closing_barrier(options...);
  }

  /// Moves `input[i]` to place `ranks[i]` of the tile. A rank outside the tile, or past `valid(n)`,
  /// drops the item, as does `only_if`. Outputs past n are kept; others that get no item, or
  /// several, are unspecified.
  template <class Input, class Output, class Ranks, class... Options>
  WAVEPRIM_DEVICE void scatter(const Input& input, Output& output, const Ranks& ranks,
                               Options... options) const {
    detail::require_tile<Input, T, Items>();
    for_each_rank(ranks, [&](int i, unsigned rank) { image_.set(rank, input[i]); }, options...);
    detail::platform::block_barrier();
    take(output, detail::valid_items<Threads * Items>(options...));
    detail::closing_barrier(options...);
  }

  /// Gives `output[i]` the item at place `ranks[i]` of the tile. A rank outside the tile, or past
  /// `valid(n)`, keeps the output, as does `only_if`.
  template <class Input, class Output, class Ranks, class... Options>
  WAVEPRIM_DEVICE void gather(const Input& input, Output& output, const Ranks& ranks,
                              Options... options) const {
    detail::require_tile<Output, T, Items>();
    put(input);
    detail::platform::block_barrier();
    for_each_rank(ranks, [&](int i, unsigned rank) { output[i] = image_.get(rank); }, options...);
    detail::closing_barrier(options...);
  }

 private:
  template <class Tile>
  WAVEPRIM_DEVICE void put(const Tile& items) const {
    using namespace detail;
    require_tile<Tile, T, Items>();
    if constexpr (layout_of<Tile> == layout::blocked) {
      image_.set_row(platform::thread_rank(), items);
    } else {
      WAVEPRIM_UNROLL
      for (int i = 0; i < Items; ++i) {
        image_.set(place_of<layout_of<Tile>, Threads, Items>(i), items[i]);
      }
    }
  }

  template <class Tile, class Count>
  WAVEPRIM_DEVICE void take(Tile& items, [[maybe_unused]] Count count) const {
    using namespace detail;
    require_tile<Tile, T, Items>();
    if constexpr (layout_of<Tile> == layout::blocked && std::is_same_v<Count, whole_tile>) {
      image_.get_row(platform::thread_rank(), items);
    } else {
      WAVEPRIM_UNROLL
      for (int i = 0; i < Items; ++i) {
        const unsigned place = place_of<layout_of<Tile>, Threads, Items>(i);
        if (is_within(place, count)) {
          items[i] = image_.get(place);
        }
      }
    }
  }

  template <class Ranks, class Move, class... Options>
  WAVEPRIM_DEVICE static void for_each_rank(const Ranks& ranks, Move move, Options... options) {
    using namespace detail;
    accepts<valid_option, flags_kind, no_barrier_option>::check(options...);
    static_assert(items_of<Ranks> == Items && is_integer<tile_item_t<Ranks>>,
                  "waveprim: pass an array with one integer rank per item");
    const auto count = static_cast<unsigned>(detail::valid_count(Threads * Items, options...));
    WAVEPRIM_UNROLL
    for (int i = 0; i < Items; ++i) {
      // A negative rank becomes a huge one.
      const auto rank = static_cast<rules::wrapping_t<tile_item_t<Ranks>>>(ranks[i]);
      bool wanted = rank < count;
      if constexpr (has_option<flags_kind, Options...>) {
        wanted = wanted && (*detail::find_option<flags_kind>(0, options...).flags)[i];
      }
      if (wanted) {
        move(i, static_cast<unsigned>(rank));
      }
    }
  }

  detail::tile_image<T, Items> image_;
};

}  // namespace waveprim
