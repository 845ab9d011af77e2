// The kernel that copies a tile through LDS, in the source's order on the way in and in the
// target's on the way out.
#pragma once

#include "waveprim/engine/kernel.hpp"
#include "waveprim/tensor/chunk.hpp"
#include "waveprim/tensor/transpose_plan.hpp"

namespace waveprim::detail {

/// Larger items fill lines of memory well enough by themselves.
inline constexpr std::size_t most_transposed_bytes = 32;

template <class From, class To>
struct transpose_kernel {
  static constexpr std::size_t item_bytes = greater_of(sizeof(From), sizeof(To));
  static constexpr int items = items_in(64, std::size_t{1} << bits_to_count(item_bytes), 16);
  using shape = tile_shape<1 << tile_thread_bits, items>;
  using storage = shared_array<From, shape::size>;
  static constexpr int source_length = lesser(chunk_length<From>, items);
  static constexpr int target_length = lesser(chunk_length<To>, items);

  const From* source;
  To* target;
  unsigned tiles;
  tile_walk<items / source_length, source_length> source_walk;
  tile_walk<items / target_length, target_length> target_walk;
  tile_grid grid;

  WAVEPRIM_DEVICE void run(const grid_state& /*grid*/, storage& shared) const {
    unsigned number = platform::block_rank();
    if (number >= tiles) {
      return;
    }
    tensor_offsets<2> corner = grid.origin;
    edges bounds{0, grid.carries};
    WAVEPRIM_NO_UNROLL
    for (int i = 0; i < grid.rank; ++i) {
      const auto parts = grid.axes[i].tiles.divide(number);
      corner.of[0] += parts.remainder * grid.axes[i].stride.of[0];
      corner.of[1] += parts.remainder * grid.axes[i].stride.of[1];
      bounds.overhang |= parts.remainder == grid.axes[i].last ? grid.axes[i].overhang : 0;
      number = parts.quotient;
    }
    load(shared, source + corner.of[1], bounds);
    platform::block_barrier();
    store(shared, target + corner.of[0], bounds);
  }

 private:
  using word = raw_t<From>;

  struct edges {
    unsigned overhang;
    unsigned carries;

    WAVEPRIM_DEVICE bool hold(const tile_place& place) const {
      return ((place.code + overhang) & carries) == 0;
    }
  };

  template <class Walk>
  WAVEPRIM_DEVICE static tile_place first_place(const Walk& walk) {
    tile_place sum{};
    WAVEPRIM_UNROLL
    for (int bit = 0; bit < tile_thread_bits; ++bit) {
      const unsigned is_set = platform::thread_rank() >> bit & 1;
      sum =
          sum + tile_place{walk.rank_bits[bit].offset * is_set, walk.rank_bits[bit].code * is_set};
    }
    return sum;
  }

  WAVEPRIM_DEVICE static unsigned index_of(const tile_place& place) {
    return place.code % (1U << most_tile_bits);
  }

  WAVEPRIM_DEVICE static unsigned char* in_lds(storage& shared, const tile_place& round,
                                               const tile_place& item) {
    constexpr unsigned size = sizeof(From);
    if constexpr ((size & (size - 1)) == 0) {
      return shared.bytes + (index_of(round) * size ^ index_of(item) * size);
    } else {
      return shared.bytes + (index_of(round) ^ index_of(item)) * size;
    }
  }

  WAVEPRIM_DEVICE void load(storage& shared, const From* corner, const edges& bounds) const {
    constexpr int rounds = items / source_length;
    using piece = chunk<word, source_length>;
    const auto& walk = source_walk;
    const tile_place mine = first_place(walk);
    const word* first = reinterpret_cast<const word*>(corner) + mine.offset;
    piece pieces[rounds];
    WAVEPRIM_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const tile_place start = mine + walk.rounds[round];
      const word* from = first + walk.rounds[round].offset;
      if (walk.has_chunks != 0 && bounds.hold(start + walk.items[source_length - 1])) {
        pieces[round] = piece::load(from);
      } else {
        pieces[round] = piece::of([&](int i) {
          word item{};
          if (bounds.hold(start + walk.items[i])) {
            item = from[walk.items[i].offset];
          }
          return item;
        });
      }
    }
    WAVEPRIM_UNROLL
    for (int i = 0; i < items; ++i) {
      const int round = i / source_length;
      detail::store_item(in_lds(shared, mine + walk.rounds[round], walk.items[i % source_length]),
                         pieces[round][i % source_length]);
    }
  }

  WAVEPRIM_DEVICE void store(storage& shared, To* corner, const edges& bounds) const {
    const auto& walk = target_walk;
    const tile_place mine = first_place(walk);
    To* first = corner + mine.offset;
    WAVEPRIM_UNROLL
    for (int round = 0; round < items / target_length; ++round) {
      const tile_place start = mine + walk.rounds[round];
      To* to = first + walk.rounds[round].offset;
      const auto converted = [&](int i) {
        const chunk<From, 1> item{load_item<word>(in_lds(shared, start, walk.items[i]))};
        return detail::convert<To>(item[0]);
      };
      if (walk.has_chunks != 0 && bounds.hold(start + walk.items[target_length - 1])) {
        chunk<To, target_length>::of(converted).store(to);
      } else {
        WAVEPRIM_NO_UNROLL
        for (int i = 0; i < target_length; ++i) {
          if (bounds.hold(start + walk.items[i])) {
            to[walk.items[i].offset] = converted(i);
          }
        }
      }
    }
  }
};

/// Copies through LDS if that is needed to coalesce both sides, and tells whether it did. `joined`
/// follows the target, which is its tensor 0.
template <class From, class To>
WAVEPRIM_LOCAL bool try_transpose(workspace& work, const joint_axes<2>& joined, const From* source,
                                  To* target) {
  using kernel = transpose_kernel<From, To>;
  transpose_plan plan{joined};
  if (joined.volume() < kernel::shape::size || !plan.is_needed(lesser(sizeof(From), sizeof(To)))) {
    return false;
  }
  plan.cut(bits_to_count(kernel::shape::size));
  if (plan.tiles() > fast_divisor<std::uint32_t>::most) {
    return false;
  }
  plan.try_chunks(0, kernel::target_length, reinterpret_cast<std::uintptr_t>(target) / sizeof(To));
  plan.try_chunks(1, kernel::source_length,
                  reinterpret_cast<std::uintptr_t>(source) / sizeof(From));
  plan.lay_out(sizeof(From));
  kernel made{source, target, static_cast<unsigned>(plan.tiles()), {}, {}, plan.grid()};
  plan.describe(0, made.target_walk);
  plan.describe(1, made.source_walk);
  detail::launch(work, made, made.tiles);
  return true;
}

}  // namespace waveprim::detail
