#pragma once

#include "hipcub/detail/radix_order.hpp"
#include "hipcub/util_ptx.hpp"

BEGIN_HIPCUB_NAMESPACE

/// Between a key's bits and an unsigned integer that ascends in the wanted order.
template <bool Descending, class Key>
struct RadixSortTwiddle {
  using TraitsT = Traits<Key>;
  using UnsignedBits = typename TraitsT::UnsignedBits;

  WAVEPRIM_HOST_DEVICE static UnsignedBits In(UnsignedBits key) {
    return flip(TraitsT::TwiddleIn(key));
  }
  WAVEPRIM_HOST_DEVICE static UnsignedBits Out(UnsignedBits code) {
    return TraitsT::TwiddleOut(flip(code));
  }

  /// The key that comes last.
  WAVEPRIM_HOST_DEVICE static UnsignedBits DefaultKey() {
    return Out(static_cast<UnsignedBits>(-1));
  }

 private:
  WAVEPRIM_HOST_DEVICE static UnsignedBits flip(UnsignedBits code) {
    return static_cast<UnsignedBits>(Descending ? ~code : code);
  }
};

template <class Key>
struct BaseDigitExtractor {
  using TraitsT = Traits<Key>;
  using UnsignedBits = typename TraitsT::UnsignedBits;

  WAVEPRIM_DEVICE static UnsignedBits ProcessFloatMinusZero(UnsignedBits code) {
    return detail::with_one_zero<Key>(code);
  }
};

/// Gives `num_bits` bits of a twiddled key, from `bit_start` on.
template <class Key>
struct BFEDigitExtractor : BaseDigitExtractor<Key> {
  unsigned bit_start;
  unsigned num_bits;

  WAVEPRIM_DEVICE explicit BFEDigitExtractor(unsigned bit_start = 0, unsigned num_bits = 0)
      : bit_start(bit_start), num_bits(num_bits) {}

  WAVEPRIM_DEVICE unsigned Digit(typename Traits<Key>::UnsignedBits code) const {
    return hipcub::BFE(this->ProcessFloatMinusZero(code), bit_start, num_bits);
  }
};

template <class Key>
struct ShiftDigitExtractor : BFEDigitExtractor<Key> {
  using BFEDigitExtractor<Key>::BFEDigitExtractor;
};

namespace detail::radix {

/// Shows a record as a radix sort sees it: each member that the decomposer names becomes bits that
/// ascend with its value. CUB's examples use this to explain decomposers.
template <class Key>
struct traits_t {
  struct bit_ordered_conversion_policy {
    template <class Decomposer>
    WAVEPRIM_HOST_DEVICE static Key to_bit_ordered(Decomposer decomposer, Key key) {
      return changed(decomposer, key,
                     [](auto traits, auto bits) { return traits.TwiddleIn(bits); });
    }

    template <class Decomposer>
    WAVEPRIM_HOST_DEVICE static Key from_bit_ordered(Decomposer decomposer, Key key) {
      return changed(decomposer, key,
                     [](auto traits, auto bits) { return traits.TwiddleOut(bits); });
    }
  };

  struct bit_ordered_inversion_policy {
    template <class Decomposer>
    WAVEPRIM_HOST_DEVICE static Key inverse(Decomposer decomposer, Key key) {
      return changed(decomposer, key, [](auto /*traits*/, auto bits) { return ~bits; });
    }
  };

  template <class Decomposer>
  WAVEPRIM_HOST_DEVICE static Key min_raw_binary_key(Decomposer decomposer) {
    return changed(decomposer, Key{}, [](auto traits, auto /*bits*/) { return traits.LOWEST_KEY; });
  }

  template <class Decomposer>
  WAVEPRIM_HOST_DEVICE static Key max_raw_binary_key(Decomposer decomposer) {
    return changed(decomposer, Key{}, [](auto traits, auto /*bits*/) { return traits.MAX_KEY; });
  }

  template <class Decomposer>
  WAVEPRIM_HOST_DEVICE static int default_end_bit(Decomposer /*decomposer*/) {
    return native::radix_key_bits<typename parts_of<Key, Decomposer>::parts>;
  }

 private:
  template <class Decomposer, class Change>
  WAVEPRIM_HOST_DEVICE static Key changed(Decomposer decomposer, Key key, Change change) {
    const auto members = decomposer(key);
    change_each(members, change,
                std::make_index_sequence<std::tuple_size<decltype(members)>::value>{});
    return key;
  }

  template <class Members, class Change, std::size_t... Indices>
  WAVEPRIM_HOST_DEVICE static void change_each(const Members& members, Change change,
                                               std::index_sequence<Indices...> /*all*/) {
    (change_one(get<Indices>(members), change), ...);
  }

  template <class T, class Change>
  WAVEPRIM_HOST_DEVICE static void change_one(T& member, Change change) {
    using bits = typename Traits<T>::UnsignedBits;
    member = native::copy_bits<T>(
        static_cast<bits>(change(Traits<T>{}, native::copy_bits<bits>(member))));
  }
};

}  // namespace detail::radix

END_HIPCUB_NAMESPACE
