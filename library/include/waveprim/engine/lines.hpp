// Writes part of a tile from LDS in whole, aligned lines.
#pragma once

#include "waveprim/block/image.hpp"

namespace waveprim::detail {

inline constexpr unsigned line_bytes = 64;

/// Copies the bytes from `begin` to `end` between two arrays that start on a line.
template <class Shape, class T>
WAVEPRIM_DEVICE void copy_out(const unsigned char* source, unsigned char* target, unsigned begin,
                              unsigned end) {
  using wide = packet<wide_bytes>;
  const unsigned rank = platform::thread_rank();
  const unsigned wide_begin = round_up(begin, wide_bytes);
  const unsigned wide_end = end / wide_bytes * wide_bytes;
  constexpr unsigned round_bytes = Shape::threads * wide_bytes;
  WAVEPRIM_UNROLL
  for (unsigned first = 0; first < sizeof(T) * Shape::size + line_bytes; first += round_bytes) {
    const unsigned offset = first + rank * wide_bytes;
    if (offset >= wide_end) {
      break;
    }
    if (first > 0 || offset >= wide_begin) {
      detail::store_packet<wide>(target + offset, detail::load_packet<wide>(source + offset));
    }
  }
  // The first threads take the ragged start, and the last ones the ragged end.
  using narrow = packet<widest_unit(alignof(T))>;
  constexpr unsigned pieces = wide_bytes / sizeof(narrow);
  if (pieces > 1 && rank - pieces >= Shape::threads - 2 * pieces) {
    const bool at_start = rank < pieces;
    const unsigned offset =
        (at_start ? begin : greater_of(wide_begin, wide_end)) + rank % pieces * sizeof(narrow);
    if (offset < (at_start ? lesser(wide_begin, end) : end)) {
      detail::store_packet<narrow>(target + offset, detail::load_packet<narrow>(source + offset));
    }
  }
}

}  // namespace waveprim::detail
