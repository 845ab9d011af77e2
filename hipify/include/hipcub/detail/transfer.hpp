#pragma once

#include "hipcub/detail/collective.hpp"
#include "hipcub/detail/iterator_base.hpp"
#include "waveprim/warp/load.hpp"
#include "waveprim/warp/store.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// The first values of every enumeration of load and store algorithms. The rest all transpose.
enum transfer : int { direct_transfer, striped_transfer, vector_transfer };

/// Programs choose time slicing where a whole tile would not fit in LDS.
template <int Algorithm, int TimeSliced>
inline constexpr int transfer_for = Algorithm == TimeSliced ? vector_transfer : Algorithm;

/// Where a thread's items lie: from `first` on, `step` apart.
struct spacing {
  int first;
  int step;
};

template <int Items>
WAVEPRIM_DEVICE spacing blocked_spacing(int thread) {
  return {thread * Items, 1};
}

/// How many lanes a warp's items are striped across. Code from NVIDIA runs warps of the default
/// width in blocks that fill only half of a wave of 64, and expects CUB's tile there.
template <int Width>
WAVEPRIM_DEVICE int stripe_lanes() {
  constexpr int cub_width = 32;
  return Width > cub_width && native::short_warp_team<Width>::size() <= cub_width ? cub_width
                                                                                  : Width;
}

template <int Items>
WAVEPRIM_DEVICE spacing warp_striped_spacing(int thread) {
  const int lane = thread % waveprim::wave_size();
  return {(thread - lane) * Items + lane, stripe_lanes<native::platform::wave_lanes>()};
}

/// Items past `count` are kept.
template <class Iterator, class T, int Items, class Count = native::full_tile>
WAVEPRIM_DEVICE void load_spaced(spacing places, Iterator input, T (&items)[Items],
                                 Count count = {}) {
  const auto mine = input + places.first;
  WAVEPRIM_UNROLL
  for (int i = 0; i < Items; ++i) {
    if (native::is_within(places.first + i * places.step, count)) {
      items[i] = native::convert<T>(native::read(mine, i * places.step));
    }
  }
}

template <class Iterator, class T, int Items, class Padding>
WAVEPRIM_DEVICE void load_spaced(spacing places, Iterator input, T (&items)[Items], int count,
                                 Padding padding) {
  WAVEPRIM_UNROLL
  for (T& item : items) {
    item = native::convert<T>(padding);
  }
  detail::load_spaced(places, input, items, count);
}

template <class Iterator, class T, int Items, class Count = native::full_tile>
WAVEPRIM_DEVICE void store_spaced(spacing places, Iterator output, const T (&items)[Items],
                                  Count count = {}) {
  const auto mine = detail::output_twin_of(output) + places.first;
  WAVEPRIM_UNROLL
  for (int i = 0; i < Items; ++i) {
    if (native::is_within(places.first + i * places.step, count)) {
      native::write(mine, i * places.step, items[i]);
    }
  }
}

/// Whether a blocked tile can move as plain bytes in its widest units.
template <class T, int Items, class Iterator>
WAVEPRIM_DEVICE bool is_vector_aligned([[maybe_unused]] Iterator first) {
  if constexpr (std::is_same_v<Iterator, T*> || std::is_same_v<Iterator, const T*>) {
    return reinterpret_cast<std::uintptr_t>(first) % native::widest_access(sizeof(T) * Items) == 0;
  } else {
    return false;
  }
}

template <class Iterator, class T, int Items>
WAVEPRIM_DEVICE void load_vector(int thread, Iterator input, T (&items)[Items]) {
  if (!detail::is_vector_aligned<T, Items>(input)) {
    detail::load_spaced(blocked_spacing<Items>(thread), input, items);
  } else if constexpr (std::is_convertible_v<Iterator, const T*>) {
    native::load_bytes<sizeof(items), sizeof(items)>(input + thread * Items, items);
  }
}

template <class Iterator, class T, int Items>
WAVEPRIM_DEVICE void store_vector(int thread, Iterator output, const T (&items)[Items]) {
  if (!detail::is_vector_aligned<T, Items>(output)) {
    detail::store_spaced(blocked_spacing<Items>(thread), output, items);
  } else if constexpr (std::is_same_v<Iterator, T*>) {
    native::store_bytes<sizeof(items), sizeof(items), T>(output + thread * Items, items);
  }
}

template <class Team, int Items, int Method>
WAVEPRIM_DEVICE spacing my_spacing() {
  const auto thread = static_cast<int>(Team::rank());
  if constexpr (Method != striped_transfer) {
    return blocked_spacing<Items>(thread);
  } else if constexpr (native::is_warp_team<Team>) {
    return {thread, stripe_lanes<Team::size>()};
  } else {
    return {thread, Team::size};
  }
}

/// Only a transposing transfer has storage and barriers. The others may be called by any threads.
template <class Native, int Method>
using transfer_base =
    collective<std::conditional_t<(Method > vector_transfer), typename Native::storage, void>>;

/// What `BlockLoad` and `WarpLoad` are. Items past `valid` are kept, or become `padding`.
template <class Team, class T, int Items, int Method>
class loader : public transfer_base<native::tile_loader<Team, T, Items>, Method> {
 public:
  using transfer_base<native::tile_loader<Team, T, Items>, Method>::transfer_base;

  template <class Iterator>
  WAVEPRIM_DEVICE void Load(Iterator input, T (&items)[Items]) const {
    if constexpr (Method > vector_transfer) {
      transpose(input, items);
    } else if constexpr (Method == vector_transfer) {
      detail::load_vector(Team::rank(), detail::twin_of(input), items);
    } else {
      detail::load_spaced(my_spacing<Team, Items, Method>(), input, items);
    }
  }

  template <class Iterator, class... Padding>
  WAVEPRIM_DEVICE void Load(Iterator input, T (&items)[Items], int valid,
                            Padding... padding) const {
    if constexpr (Method > vector_transfer) {
      transpose(input, items, waveprim::valid(valid), waveprim::pad_with(padding)...);
    } else {
      detail::load_spaced(my_spacing<Team, Items, Method>(), input, items, valid, padding...);
    }
  }

 private:
  template <class Iterator, class... Options>
  WAVEPRIM_DEVICE void transpose(Iterator input, T (&items)[Items], Options... options) const {
    native::tile_loader<Team, T, Items>{this->shared()}.load(detail::twin_of(input), items,
                                                             options...);
  }
};

/// What `BlockStore` and `WarpStore` are.
template <class Team, class T, int Items, int Method>
class storer : public transfer_base<native::tile_storer<Team, T, Items>, Method> {
 public:
  using transfer_base<native::tile_storer<Team, T, Items>, Method>::transfer_base;

  template <class Iterator>
  WAVEPRIM_DEVICE void Store(Iterator output, const T (&items)[Items]) const {
    if constexpr (Method > vector_transfer) {
      transpose(output, items);
    } else if constexpr (Method == vector_transfer) {
      detail::store_vector(Team::rank(), output, items);
    } else {
      detail::store_spaced(my_spacing<Team, Items, Method>(), output, items);
    }
  }

  template <class Iterator>
  WAVEPRIM_DEVICE void Store(Iterator output, const T (&items)[Items], int valid) const {
    if constexpr (Method > vector_transfer) {
      transpose(output, items, waveprim::valid(valid));
    } else {
      detail::store_spaced(my_spacing<Team, Items, Method>(), output, items, valid);
    }
  }

 private:
  template <class Iterator, class... Options>
  WAVEPRIM_DEVICE void transpose(Iterator output, const T (&items)[Items],
                                 Options... options) const {
    native::tile_storer<Team, T, Items>{this->shared()}.store(items, detail::output_twin_of(output),
                                                              options...);
  }
};

}  // namespace detail

END_HIPCUB_NAMESPACE
