#pragma once

#include "hipcub/detail/collective.hpp"
#include "waveprim/block/adjacent.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

struct take_neighbour {
  template <class T>
  WAVEPRIM_DEVICE T operator()(const T& /*item*/, const T& neighbour) const {
    return neighbour;
  }
};

/// The flag calls of two classes. `BlockDiscontinuity` flags whether `op(earlier, later)` holds.
/// With `AreDifferences`, for `BlockAdjacentDifference`, a flag is `op(later, earlier)` itself.
/// Either operator may take the later item's index too.
template <class T, int Threads, bool AreDifferences>
class flagger : public collective<typename waveprim::block_adjacent<T, Threads>::storage> {
 public:
  using flagger::collective::collective;

  template <int Items, class Flag, class Operator>
  WAVEPRIM_DEVICE void FlagHeads(Flag (&heads)[Items], T (&input)[Items], Operator op) const {
    flag</*Heads=*/true>(heads, input, op);
  }

  template <int Items, class Flag, class Operator>
  WAVEPRIM_DEVICE void FlagHeads(Flag (&heads)[Items], T (&input)[Items], Operator op,
                                 T before) const {
    flag</*Heads=*/true>(heads, input, op, waveprim::preceded_by(before));
  }

  template <int Items, class Flag, class Operator>
  WAVEPRIM_DEVICE void FlagTails(Flag (&tails)[Items], T (&input)[Items], Operator op) const {
    flag</*Heads=*/false>(tails, input, op);
  }

  template <int Items, class Flag, class Operator>
  WAVEPRIM_DEVICE void FlagTails(Flag (&tails)[Items], T (&input)[Items], Operator op,
                                 T after) const {
    flag</*Heads=*/false>(tails, input, op, waveprim::followed_by(after));
  }

  template <int Items, class Flag, class Operator>
  WAVEPRIM_DEVICE void FlagHeadsAndTails(Flag (&heads)[Items], Flag (&tails)[Items],
                                         T (&input)[Items], Operator op) const {
    FlagHeads(heads, input, op);
    FlagTails(tails, input, op);
  }

  template <int Items, class Flag, class Operator>
  WAVEPRIM_DEVICE void FlagHeadsAndTails(Flag (&heads)[Items], Flag (&tails)[Items], T after,
                                         T (&input)[Items], Operator op) const {
    FlagHeads(heads, input, op);
    FlagTails(tails, input, op, after);
  }

  template <int Items, class Flag, class Operator>
  WAVEPRIM_DEVICE void FlagHeadsAndTails(Flag (&heads)[Items], T before, Flag (&tails)[Items],
                                         T (&input)[Items], Operator op) const {
    FlagHeads(heads, input, op, before);
    FlagTails(tails, input, op);
  }

  template <int Items, class Flag, class Operator>
  WAVEPRIM_DEVICE void FlagHeadsAndTails(Flag (&heads)[Items], T before, Flag (&tails)[Items],
                                         T after, T (&input)[Items], Operator op) const {
    FlagHeads(heads, input, op, before);
    FlagTails(tails, input, op, after);
  }

 protected:
  WAVEPRIM_DEVICE waveprim::block_adjacent<T, Threads> adjacent() const {
    return waveprim::block_adjacent<T, Threads>{this->shared()};
  }

 private:
  template <bool Heads, int Items, class Flag, class Operator, class... Edge>
  WAVEPRIM_DEVICE void flag(Flag (&flags)[Items], T (&input)[Items], Operator op,
                            Edge... edge) const {
    waveprim::blocked<T, Items> items;  // The flags may be the input.
    waveprim::blocked<T, Items> neighbours;
    detail::copy_items<Items>(input, items);
    if constexpr (Heads) {
      adjacent().difference_left(items, neighbours, take_neighbour{}, edge...);
    } else {
      adjacent().difference_right(items, neighbours, take_neighbour{}, edge...);
    }
    WAVEPRIM_UNROLL
    for (int i = 0; i < Items; ++i) {
      const int index = static_cast<int>(native::platform::thread_rank()) * Items + i;
      if (sizeof...(Edge) == 0 && index == (Heads ? 0 : Threads * Items - 1)) {
        flags[i] = 1;
      } else {
        T earlier = Heads ? neighbours[i] : items[i];
        T later = Heads ? items[i] : neighbours[i];
        const int later_index = Heads ? index : index + 1;
        if constexpr (AreDifferences) {
          flags[i] = static_cast<Flag>(apply(op, later, earlier, later_index, 0));
        } else {
          flags[i] = static_cast<bool>(apply(op, earlier, later, later_index, 0));
        }
      }
    }
  }

  template <class Operator>
  WAVEPRIM_DEVICE static auto apply(Operator& op, T& a, T& b, int index, int /*preferred*/)
      -> decltype(op(a, b, index)) {
    return op(a, b, index);
  }

  template <class Operator>
  WAVEPRIM_DEVICE static auto apply(Operator& op, T& a, T& b, int /*index*/, long /*fallback*/)
      -> decltype(op(a, b)) {
    return op(a, b);
  }
};

}  // namespace detail

END_HIPCUB_NAMESPACE
