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

END_HIPCUB_NAMESPACE
