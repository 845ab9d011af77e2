// The least or greatest item of a sequence, and where it is.
//
// The lowest index wins a tie. Floats follow `minimum` and `maximum`: the first NaN wins, and -0 is
// below +0. Other types are ordered by `<`. No items give an index with all bits set, and the value
// that `min` or `max` gives. Either output may be `discard`. An index type that is too small for
// the input gives `errc::length`. Option: `tuning`.
#pragma once

#include "waveprim/core/order.hpp"
#include "waveprim/core/views.hpp"
#include "waveprim/engine/reduction.hpp"

namespace waveprim {
namespace detail {

template <class Key>
struct candidate {
  member<Key> key;
  std::size_t index;
};

template <class Key>
inline constexpr bool has_hazardous_padding<candidate<Key>> = has_hazardous_padding<Key>;

/// Floats compete as integers, among which a NaN is simply the best.
template <class T>
struct key_of : std::conditional_t<is_float<T>, unsigned_of_size<sizeof(T)>, type_tag<T>> {};

template <bool Greatest>
struct to_candidate {
  template <class T>
  WAVEPRIM_DEVICE candidate<typename key_of<T>::type> operator()(
      const tuple<std::size_t, T>& indexed) const {
    const T& item = waveprim::get<1>(indexed);
    if constexpr (is_float<T>) {
      return {{detail::extreme_key<Greatest>(item)}, waveprim::get<0>(indexed)};
    } else {
      return {{item}, waveprim::get<0>(indexed)};
    }
  }
};

template <bool Greatest>
struct best_candidate {
  template <class Key>
  WAVEPRIM_DEVICE static bool beats(const candidate<Key>& a, const candidate<Key>& b) {
    return Greatest ? b.key.value < a.key.value : a.key.value < b.key.value;
  }

  template <class Key>
  WAVEPRIM_DEVICE static candidate<Key> pick(bool second, const candidate<Key>& a,
                                             const candidate<Key>& b) {
    return {{detail::choose(second, b.key.value, a.key.value)},
            detail::choose(second, b.index, a.index)};
  }

  template <class Key>
  WAVEPRIM_DEVICE candidate<Key> operator()(const candidate<Key>& a,
                                            const candidate<Key>& b) const {
    return pick(beats(b, a) || (!beats(a, b) && b.index < a.index), a, b);
  }

  struct in_order {
    template <class Key>
    WAVEPRIM_DEVICE candidate<Key> operator()(const candidate<Key>& earlier,
                                              const candidate<Key>& later) const {
      return pick(beats(later, earlier), earlier, later);
    }
  };
};

template <bool Greatest, class T>
inline constexpr bool is_commutative<best_candidate<Greatest>, T> = true;
template <bool Greatest>
inline constexpr bool has_in_order_form<best_candidate<Greatest>> = true;

template <bool Greatest, class ValueOutput, class IndexOutput>
struct write_best {
  ValueOutput value;
  IndexOutput index;

  template <class Key, class Candidates>
  WAVEPRIM_DEVICE void operator()(const running<candidate<Key>>& best, Candidates items) const {
    const auto input = waveprim::get<1>(items.base.bases);
    using T = item_t<plain_t<decltype(input)>>;
    if (best.present) {
      // Read again, since a float's key has lost its NaN payload.
      detail::write(value, 0, detail::read(input, static_cast<std::int64_t>(best.value.index)));
      detail::write(index, 0, best.value.index);
    } else {
      detail::write_identity<T>(value, std::conditional_t<Greatest, maximum, minimum>{});
      detail::write(index, 0, std::int64_t{-1});
    }
  }
};

template <bool Greatest, class Input, class ValueOutput, class IndexOutput, class... Options>
WAVEPRIM_LOCAL status arg_reduce(context& ctx, const Input& input, ValueOutput value,
                                 IndexOutput index, Options... options) {
  accepts<tuning_kind>::check(options...);
  call algorithm{ctx, Greatest ? "arg_max" : "arg_min"};
  algorithm.input("input", input);
  require_items<range_item_t<Input>>();
  algorithm.result("value", value);
  algorithm.integer_result("index", index, greater_of<std::size_t>(input.size(), 1) - 1, 1);
  const auto candidates =
      waveprim::transformed(waveprim::enumerate(input), to_candidate<Greatest>{});
  return detail::launch_reduction<range_item_t<plain_t<decltype(candidates)>>>(
      algorithm, candidates, best_candidate<Greatest>{},
      write_best<Greatest, ValueOutput, IndexOutput>{value, index}, options...);
}

}  // namespace detail

template <class Input, class ValueOutput, class IndexOutput, class... Options>
WAVEPRIM_LOCAL status arg_min(context& ctx, Input input, ValueOutput value, IndexOutput index,
                              Options... options) {
  return detail::arg_reduce<false>(ctx, input, value, index, options...);
}

template <class Input, class ValueOutput, class IndexOutput, class... Options>
WAVEPRIM_LOCAL status arg_max(context& ctx, Input input, ValueOutput value, IndexOutput index,
                              Options... options) {
  return detail::arg_reduce<true>(ctx, input, value, index, options...);
}

}  // namespace waveprim
