// Rearranges a tile across a logical warp or any other team.
#pragma once

#include "waveprim/core/operators.hpp"
#include "waveprim/warp/detail/lds_tile.hpp"

namespace waveprim {
namespace detail {

struct flags_kind;
template <class Flags>
struct flags_option : option<flags_kind> {
  const Flags* flags;
};

template <class Team, class T, int Items>
class tile_exchanger {
 public:
  struct storage {
    lds_tile_storage<T, Team::max_threads, Items> lds;
  };

  WAVEPRIM_DEVICE explicit tile_exchanger(storage& shared) : image_{shared.lds.bytes} {
    require_item_types<T>();
  }

  /// The same items in the arrangement of `output`.
  template <class Input, class Output, class... Options>
  WAVEPRIM_DEVICE void rearrange(const Input& input, Output& output, Options... options) const {
    accepts<no_barrier_option>::check(options...);
    require_every_lane();
    put(input);
    // Both arrangements keep a wave's items in that wave.
    if constexpr (layout_of<Input> != layout::striped && layout_of<Output> != layout::striped) {
      Team::group::barrier();
    } else {
      Team::barrier();
    }
    take(output, full_tile{});
    Team::close(options...);
  }

  /// Moves `input[i]` to position `ranks[i]` of the tile. A rank outside the tile, or past
  /// `valid(n)`, drops the item, as does `only_if`. Outputs past n are kept; others that get no
  /// item, or several, are unspecified.
  template <class Input, class Output, class Ranks, class... Options>
  WAVEPRIM_DEVICE void scatter(const Input& input, Output& output, const Ranks& ranks,
                               Options... options) const {
    require_tile<Input, T, Items>();
    require_every_lane();
    for_each_rank(ranks, [&](int i, unsigned rank) { image_.set(rank, input[i]); }, options...);
    Team::barrier();
    take(output, detail::valid_items<Team::size * Items>(options...));
    Team::close(options...);
  }

  /// Gives `output[i]` the item at position `ranks[i]` of the tile. A rank outside the tile, or
  /// past `valid(n)`, keeps the output, as does `only_if`.
  template <class Input, class Output, class Ranks, class... Options>
  WAVEPRIM_DEVICE void gather(const Input& input, Output& output, const Ranks& ranks,
                              Options... options) const {
    require_tile<Output, T, Items>();
    require_every_lane();
    put(input);
    Team::barrier();
    for_each_rank(ranks, [&](int i, unsigned rank) { output[i] = image_.get(rank); }, options...);
    Team::close(options...);
  }

 private:
  /// A lane that has returned would neither give its items nor take any.
  WAVEPRIM_DEVICE static void require_every_lane() {
    if constexpr (is_warp_team<Team>) {
      platform::trap_if(Team::calling().count() != Team::cut_short::size());
    }
  }

  template <class Tile>
  WAVEPRIM_DEVICE void put(const Tile& items) const {
    require_tile<Tile, T, Items>();
    if constexpr (layout_of<Tile> == layout::blocked) {
      image_.set_blocked(Team::rank(), items);
    } else {
      for_each_position<layout_of<Tile>>(
          [&](int i, unsigned position) { image_.set(position, items[i]); });
    }
  }

  template <class Tile, class Count>
  WAVEPRIM_DEVICE void take(Tile& items, [[maybe_unused]] Count count) const {
    require_tile<Tile, T, Items>();
    if constexpr (layout_of<Tile> == layout::blocked && std::is_same_v<Count, full_tile>) {
      image_.get_blocked(Team::rank(), items);
    } else {
      for_each_position<layout_of<Tile>>([&](int i, unsigned position) {
        if (is_within(position, count)) {
          items[i] = image_.get(position);
        }
      });
    }
  }

  template <layout Layout, class Move>
  WAVEPRIM_DEVICE static void for_each_position(Move move) {
    if constexpr (is_warp_team<Team> && Layout != layout::blocked) {
      if (Team::calling().is_partial) {
        WAVEPRIM_UNROLL
        for (int i = 0; i < Items; ++i) {
          move(i, Team::cut_short::template position<Layout, Items>(i));
        }
        return;
      }
    }
    WAVEPRIM_UNROLL
    for (int i = 0; i < Items; ++i) {
      move(i, Team::template position<Layout, Items>(i));
    }
  }

  template <class Ranks, class Move, class... Options>
  WAVEPRIM_DEVICE static void for_each_rank(const Ranks& ranks, Move move, Options... options) {
    accepts<valid_option, flags_kind, no_barrier_option>::check(options...);
    static_assert(items_of<Ranks> == Items && is_integer<tile_item_t<Ranks>>,
                  "waveprim: pass an array with one integer rank per item");
    int threads = Team::size;
    if constexpr (is_warp_team<Team>) {
      threads = static_cast<int>(Team::cut_short::size());
    }
    const auto count = static_cast<unsigned>(detail::valid_count(threads * Items, options...));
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

  lds_tile<T, Items> image_;
};

}  // namespace detail

/// Makes a scatter or gather skip the items whose entry in the array `flags` is false.
template <class Flags>
WAVEPRIM_DEVICE detail::flags_option<Flags> only_if(const Flags& flags) {
  return {{}, &flags};
}

/// Moves the items of a tile between the lanes of a logical warp, by `rearrange`, `scatter` and
/// `gather`. Input and output are arrays, or `blocked` or `striped` tiles, and may be the same one.
/// Each warp has its own `storage`. One that the block's end cuts short has a shorter tile, and one
/// with a lane that has returned stops the kernel. Option: `no_barrier`.
template <class T, int Items, int Width = whole_wave>
class warp_exchange : public detail::tile_exchanger<detail::warp_team<Width>, T, Items> {
 public:
  using detail::tile_exchanger<detail::warp_team<Width>, T, Items>::tile_exchanger;
};

}  // namespace waveprim
