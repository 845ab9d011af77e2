// How the workers of one axis reduction combine their states: not at all, across lanes, or through
// LDS. Blocks meet in a second launch. A warp has 32 lanes here on every GPU, so a plan has one
// tree, and the host needs no wave size.
#pragma once

#include "waveprim/block/warps.hpp"
#include "waveprim/platform/xor_lanes.hpp"
#include "waveprim/tensor/geometry.hpp"

namespace waveprim::detail {

/// Combines the members of a team that are in one warp. The first gets the result.
template <int Bit = 0, class Reducer, class State, int Width>
WAVEPRIM_DEVICE void combine_in_warp(unsigned member_mask, Reducer& op,
                                     blocked<State, Width>& states) {
  constexpr int step = 1 << Bit;
  if constexpr (step < common_width) {
    if ((member_mask & step) != 0) {
      WAVEPRIM_UNROLL
      for (int i = 0; i < Width; ++i) {
        const State other = detail::move_words(states[i], [](unsigned word, int) {
          return platform::from_xor_lane<step>(word, logical_warp<2 * step>{}.members());
        });
        if (Reducer::is_commutative ||
            (platform::thread_rank() & (2 * step - 1) & member_mask) == 0) {
          states[i] = op.combine(states[i], other);
        }
      }
    }
    detail::combine_in_warp<Bit + 1>(member_mask, op, states);
  }
}

/// Goes on from there for a team that spans warps. The whole block calls.
template <class Reducer, class State, int Width>
WAVEPRIM_DEVICE void combine_in_block(unsigned char* shared, unsigned member_mask, Reducer& op,
                                      blocked<State, Width>& states) {
  const unsigned rank = platform::thread_rank();
  if ((rank & member_mask) % common_width == 0) {
    detail::store_item(shared + rank * sizeof states, states);
  }
  platform::block_barrier();
  if ((rank & member_mask) == 0) {
    WAVEPRIM_NO_UNROLL
    for (unsigned later = common_width; later <= member_mask; later += common_width) {
      const auto others = load_item<blocked<State, Width>>(shared + (rank + later) * sizeof states);
      WAVEPRIM_UNROLL
      for (int i = 0; i < Width; ++i) {
        states[i] = op.combine(states[i], others[i]);
      }
    }
  }
}

}  // namespace waveprim::detail
