// Writes a thread's neighbouring items in one access, where the output allows.
#pragma once

#include "waveprim/engine/rows.hpp"

namespace waveprim::detail {

/// The neighbours that one store through `Output` takes.
template <class Output>
constexpr unsigned stored_neighbours() {
  if constexpr (is_contiguous<Output>) {
    return fetch_traits<Output>::neighbours;
  } else {
    return 1;
  }
}

/// Writes `at(i)` to `output[i]` for each i below `Length`, a divisor of `stored_neighbours`.
template <int Length, class Output, class At>
WAVEPRIM_DEVICE void write_row(Output output, At at) {
  if constexpr (Length > 1) {
    using stored = stored_t<Output>;
    constexpr std::size_t bytes = sizeof(stored) * Length;
    if (detail::takes_packets<bytes>(output)) {
      dense_tile<stored, Length> row;
      WAVEPRIM_UNROLL
      for (int i = 0; i < Length; ++i) {
        row[i] = detail::convert<stored>(at(i));
      }
      detail::store_packet<global_packet<stored, bytes>>(output, detail::copy_bits<packet<bytes>>(row));
      return;
    }
  }
  WAVEPRIM_UNROLL
  for (int i = 0; i < Length; ++i) {
    detail::write(output, i, at(i));
  }
}

}  // namespace waveprim::detail
