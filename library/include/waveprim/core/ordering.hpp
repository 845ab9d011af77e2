// The order that a sort, merge or top-k works in, from its trailing `[compare,] options...`.
//
// Numbers, enumerations, tuples of them and decomposed records are ordered by their radix keys: -0
// equals +0, NaNs lie beyond the infinity of their sign, and a bool is its byte != 0. Other keys
// use their `<`. A comparator sees only real keys. One that is no strict weak order leaves the
// order of the result open, but never loses or repeats an item.
#pragma once

#include "waveprim/core/invoke.hpp"
#include "waveprim/core/operators.hpp"
#include "waveprim/core/options.hpp"
#include "waveprim/core/radix_key.hpp"

namespace waveprim {
namespace detail {

struct descending_option : option<descending_option> {};

struct nans_kind;
template <nan_order Nans>
struct nans_option : option<nans_kind> {
  static constexpr bool greatest = Nans == nan_order::greatest;
};

struct decomposer_kind;
template <class Function>
struct decomposer_option : option<decomposer_kind> {
  Function function;
};

struct members_kind;
template <std::size_t... Members>
struct members_option : option<members_kind> {};

}  // namespace detail

/// Greatest first. Equal keys still keep their order.
inline constexpr detail::descending_option descending{};

/// Turns the order of these members of a tuple round, counted from 0: those of a zipped key, or of
/// a decomposer's result. `descending` then turns the whole order round.
template <std::size_t... Members>
inline constexpr detail::members_option<Members...> descending_members{};

/// All NaNs are equal, and above +infinity. The default of top-k and `nth_element`.
inline constexpr detail::nans_option<detail::nan_order::greatest> nans_greatest{};

/// NaNs are ordered by their bits, beyond the infinity of their sign. The default of sorts.
inline constexpr detail::nans_option<detail::nan_order::by_bits> nans_by_bits{};

/// Only bits `begin` to before `end` of each radix key count. Unless 0 <= begin <= end <= the key's
/// bits, a device call gives `errc::configuration`, and a collective clamps them.
struct bits : detail::option<bits> {
  std::int64_t begin;
  std::int64_t end;

  template <class Begin, class End>
  WAVEPRIM_HOST_DEVICE constexpr bits(Begin first, End past_last)
      : begin(detail::to_length(first)), end(detail::to_length(past_last)) {}
};

/// Orders records by `function(record)`: a number, or a `tuple` of them, most significant first.
template <class Function>
WAVEPRIM_HOST_DEVICE constexpr detail::decomposer_option<Function> decomposer(Function function) {
  return {{}, function};
}

namespace detail {

/// Stands for the values, and their output, of a call that has only keys.
struct no_values {};

template <class Values>
inline constexpr bool has_values = !std::is_void_v<Values> && !std::is_same_v<Values, no_values>;

struct whole_key {};

template <class Key, class Decomposer>
struct decomposed : item_result<Decomposer, Key> {};
template <class Key>
struct decomposed<Key, whole_key> : type_tag<Key> {};

template <bool HasCode>
WAVEPRIM_HOST_DEVICE void expect_radix_key() {
  static_assert(HasCode,
                "waveprim: this needs a number, a tuple of numbers, or a record with "
                "decomposer(f), where f returns one of those");
}

/// Turns a key into its radix key, whatever the direction and bit range.
template <class Key, class Decomposer, bool NansGreatest>
struct key_encoder {
  static constexpr int given_bits = radix_key_bits<typename decomposed<Key, Decomposer>::type>;
  static constexpr bool has_radix_key = given_bits > 0;
  static constexpr int key_bits = has_radix_key ? given_bits : 32;
  using radix_key_type = radix_key_t<key_bits>;

  Decomposer decomposer;

  WAVEPRIM_DEVICE radix_key_type operator()([[maybe_unused]] const Key& key) const {
    if constexpr (!has_radix_key) {
      return 0;
    } else if constexpr (std::is_same_v<Decomposer, whole_key>) {
      return detail::radix_key_of<NansGreatest>(key);
    } else {
      Decomposer copy = decomposer;  // Its call operator need not be const.
      return detail::radix_key_of<NansGreatest>(detail::invoke(copy, key));
    }
  }
};

/// An encoder that inverts the bits of some members of `Parts`, the tuple that it encodes.
template <class Encoder, class Parts, std::size_t... Members>
struct inverting_encoder : Encoder {
  using radix_key_type = typename Encoder::radix_key_type;

  template <class Key>
  WAVEPRIM_DEVICE radix_key_type operator()(const Key& key) const {
    radix_key_type inverted{};
    int end = Encoder::key_bits;
    detail::for_each_index<member_count<Parts>>([&](auto index) {
      constexpr std::size_t which = decltype(index)::value;
      const int begin = end - radix_key_bits<member_t<which, Parts>>;
      if constexpr (((which == Members) || ...)) {
        inverted = inverted | (low_ones<radix_key_type>(end) ^ low_ones<radix_key_type>(begin));
      }
      end = begin;
    });
    return Encoder::operator()(key) ^ inverted;
  }
};

template <bool AreMembers>
WAVEPRIM_HOST_DEVICE void expect_members() {
  static_assert(AreMembers,
                "waveprim: descending_members counts from 0 among the members of a zipped key, or "
                "of a decomposer's tuple, and this key has no such member");
}

template <class Parts, class Encoder, std::size_t... Members>
WAVEPRIM_HOST_DEVICE auto with_members(const Encoder& encoder,
                                       members_option<Members...> /*which*/) {
  constexpr bool are_members = ((Members < member_count<Parts>) && ...);
  expect_members<are_members || !Encoder::has_radix_key>();
  if constexpr (sizeof...(Members) > 0 && are_members && Encoder::has_radix_key) {
    return inverting_encoder<Encoder, Parts, Members...>{encoder};
  } else {
    return encoder;
  }
}

/// Which bits of a radix key count: all, or a range that is known only at run time.
enum class key_range { all_bits, given_bits };

template <class Key, class Encoder, direction Direction, key_range Range>
struct radix_order {
  using radix_key_type = typename Encoder::radix_key_type;
  static constexpr int key_bits = Encoder::key_bits;
  static constexpr bool is_descending = Direction == direction::descending;

  Encoder encoder;
  std::int16_t first_bit;
  std::int16_t end_bit;

  WAVEPRIM_HOST_DEVICE int begin() const { return Range == key_range::given_bits ? first_bit : 0; }
  WAVEPRIM_HOST_DEVICE int end() const {
    return Range == key_range::given_bits ? end_bit : key_bits;
  }

  /// Ascends in the wanted order. Bits outside the range are zero.
  WAVEPRIM_DEVICE radix_key_type radix_key(const Key& key) const {
    const radix_key_type in_range =
        low_ones<radix_key_type>(end()) ^ low_ones<radix_key_type>(begin());
    const radix_key_type kept = encoder(key) & in_range;
    if constexpr (is_descending) {
      return kept ^ in_range;
    } else {
      return kept;
    }
  }

  WAVEPRIM_DEVICE bool operator()(const Key& a, const Key& b) const {
    const radix_order<Key, Encoder, direction::ascending, Range> rising{encoder, first_bit,
                                                                        end_bit};
    return is_descending ? rising.radix_key(b) < rising.radix_key(a)
                         : rising.radix_key(a) < rising.radix_key(b);
  }
};

template <class Order>
inline constexpr bool is_radix_order = false;
template <class Key, class Encoder, direction Direction, key_range Range>
inline constexpr bool is_radix_order<radix_order<Key, Encoder, Direction, Range>> = true;

/// Whether an order is sure to be a strict weak one. A comparator may contradict itself, as `<`
/// does when it meets a NaN, or even answer the same question in two ways.
template <class Order>
inline constexpr bool is_consistent = is_radix_order<Order>;

template <class Key, class Compare, bool Descending>
struct compared_order {
  Compare compare;

  WAVEPRIM_DEVICE bool operator()(const Key& a, const Key& b) const {
    Compare copy = compare;  // Its call operator need not be const.
    return static_cast<bool>(Descending ? copy(b, a) : copy(a, b));
  }
};

/// The order by radix keys. `Nans` is the default, which an option overrides.
template <class Key, direction Direction, nan_order Nans, class... Options>
WAVEPRIM_HOST_DEVICE auto make_radix_order(Options... options) {
  const auto parts =
      detail::find_option<decomposer_kind>(decomposer_option<whole_key>{}, options...);
  using nans = decltype(detail::find_option<nans_kind>(nans_option<Nans>{}, options...));
  using encoder = key_encoder<Key, decltype(parts.function), nans::greatest>;
  // A key that is no item at all has its own message.
  expect_radix_key<encoder::has_radix_key || !is_item<Key>>();
  require_item_types<Key>();
  const bits range = detail::find_option<bits>(bits{0, encoder::key_bits}, options...);
  const auto end = clamp<std::int64_t>(range.end, 0, encoder::key_bits);
  auto encode = detail::with_members<typename decomposed<Key, decltype(parts.function)>::type>(
      encoder{parts.function}, detail::find_option<members_kind>(members_option<>{}, options...));
  return radix_order<Key, decltype(encode), Direction,
                     has_option<bits, Options...> ? key_range::given_bits : key_range::all_bits>{
      encode, static_cast<std::int16_t>(clamp<std::int64_t>(range.begin, 0, end)),
      static_cast<std::int16_t>(end)};
}

template <class... Options>
inline constexpr bool asks_for_radix_keys =
    has_option<bits, Options...> || has_option<decomposer_kind, Options...> ||
    has_option<nans_kind, Options...> || has_option<members_kind, Options...>;

/// Opens every call that sorts: `accepts_order<Kinds...>::check([compare,] options...)` takes the
/// options of this file and those kinds.
template <class... Kinds>
struct accepts_order {
  template <class... Options, if_options<Options...> = 0>
  WAVEPRIM_HOST_DEVICE static constexpr void check(Options... options) {
    accepts<descending_option, nans_kind, bits, decomposer_kind, members_kind, Kinds...>::check(
        options...);
  }

  template <class Compare, class... Options, if_operand<Compare> = 0>
  WAVEPRIM_HOST_DEVICE static constexpr void check(Compare /*compare*/, Options... options) {
    static_assert(!asks_for_radix_keys<Options...>,
                  "waveprim: bits, decomposer, descending_members and the NaN options cannot go "
                  "with a comparator");
    accepts<descending_option, nans_kind, bits, decomposer_kind, members_kind, Kinds...>::check(
        options...);
  }
};

/// An enumeration may have a `<` of its own.
template <class Key>
inline constexpr bool has_enumeration = std::is_enum_v<Key>;
template <class... Members>
inline constexpr bool has_enumeration<tuple<Members...>> = (has_enumeration<Members> || ...);

/// `less` and `greater` order keys as their radix keys do, so they get the faster methods too.
template <class Key, nan_order Nans = nan_order::by_bits, class Compare, class... Options,
          if_operand<Compare> = 0>
WAVEPRIM_HOST_DEVICE auto make_order([[maybe_unused]] Compare compare,
                                     [[maybe_unused]] Options... options) {
  constexpr bool reverses = has_option<descending_option, Options...>;
  constexpr bool is_greater = std::is_same_v<Compare, greater>;
  if constexpr (radix_key_bits<Key> > 0 && !has_enumeration<Key> &&
                (is_greater || std::is_same_v<Compare, less>)) {
    return detail::make_radix_order<
        Key, reverses != is_greater ? direction::descending : direction::ascending, Nans>();
  } else {
    return compared_order<Key, Compare, reverses>{compare};
  }
}

template <class Key, nan_order Nans = nan_order::by_bits, class... Options,
          if_options<Options...> = 0>
WAVEPRIM_HOST_DEVICE auto make_order([[maybe_unused]] Options... options) {
  constexpr bool reverses = has_option<descending_option, Options...>;
  if constexpr (radix_key_bits<Key> > 0 || asks_for_radix_keys<Options...>) {
    return detail::make_radix_order<Key, reverses ? direction::descending : direction::ascending,
                                    Nans>(options...);
  } else {
    return compared_order<Key, less, reverses>{};
  }
}

}  // namespace detail
}  // namespace waveprim
