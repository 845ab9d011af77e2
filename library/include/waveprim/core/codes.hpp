// Sort keys as unsigned integers in the same order, their codes.
#pragma once

#include "waveprim/core/order.hpp"
#include "waveprim/core/tuple.hpp"

namespace waveprim::detail {

/// A code of more than 64 bits. Word 0 is the least significant.
template <int Words>
struct long_code {
  unsigned at[Words];

  template <class Combine>
  WAVEPRIM_DEVICE long_code with(const long_code& other, Combine combine) const {
    long_code result;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Words; ++i) {
      result.at[i] = combine(at[i], other.at[i]);
    }
    return result;
  }
  WAVEPRIM_DEVICE long_code operator&(const long_code& other) const {
    return with(other, [](unsigned a, unsigned b) { return a & b; });
  }
  WAVEPRIM_DEVICE long_code operator|(const long_code& other) const {
    return with(other, [](unsigned a, unsigned b) { return a | b; });
  }
  WAVEPRIM_DEVICE long_code operator^(const long_code& other) const {
    return with(other, [](unsigned a, unsigned b) { return a ^ b; });
  }
  WAVEPRIM_DEVICE bool operator<(const long_code& other) const {
    bool is_less = false;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Words; ++i) {
      is_less = at[i] == other.at[i] ? is_less : at[i] < other.at[i];
    }
    return is_less;
  }
  WAVEPRIM_DEVICE bool operator==(const long_code& other) const {
    unsigned difference = 0;
    WAVEPRIM_UNROLL
    for (int i = 0; i < Words; ++i) {
      difference |= at[i] ^ other.at[i];
    }
    return difference == 0;
  }
};

template <int Bits>
using code_t =
    std::conditional_t<Bits <= 32, unsigned,
                       std::conditional_t<Bits <= 64, std::uint64_t, long_code<(Bits + 31) / 32>>>;

/// The code whose `count` lowest bits are set.
template <class Code>
WAVEPRIM_DEVICE Code low_ones(int count) {
  if constexpr (is_integer<Code>) {
    return count >= static_cast<int>(8 * sizeof(Code)) ? ~Code{0} : (Code{1} << count) - 1;
  } else {
    Code ones;
    WAVEPRIM_UNROLL
    for (int i = 0; i < static_cast<int>(sizeof(Code) / 4); ++i) {
      ones.at[i] = low_ones<unsigned>(greater_of(count - 32 * i, 0));
    }
    return ones;
  }
}

/// The 32 bits of a code from `shift` on, which must lie within it.
template <class Code>
WAVEPRIM_DEVICE unsigned bits_from(const Code& code, unsigned shift) {
  if constexpr (is_integer<Code>) {
    return static_cast<unsigned>(code >> shift);
  } else {
    // Masks, because choosing between words would become an index, which sends them to memory.
    constexpr unsigned words = sizeof(Code) / 4;
    unsigned low = 0;
    unsigned high = 0;
    WAVEPRIM_UNROLL
    for (unsigned i = 0; i < words; ++i) {
      low |= code.at[i] & (shift / 32 == i ? ~0U : 0U);
      high |= code.at[i] & (shift / 32 + 1 == i ? ~0U : 0U);
    }
    return static_cast<unsigned>(platform::join_words(low, high) >> shift % 32);
  }
}

/// A `bool` in memory, whose byte may be anything. Compilers look at just one bit of a real one.
struct bool_byte {
  std::uint8_t byte;

  bool_byte() = default;
  WAVEPRIM_HOST_DEVICE bool_byte(bool value) : byte(value ? 1 : 0) {}
  WAVEPRIM_HOST_DEVICE operator bool() const { return byte != 0; }
};

/// How many bits a key's code has, or 0 if it has none.
template <class Key>
inline constexpr int code_bits =
    is_number<Key> || std::is_enum_v<Key> || std::is_same_v<Key, bool_byte> ? 8 * sizeof(Key) : 0;
template <class... Members>
inline constexpr int code_bits<tuple<Members...>> =
    std::conjunction_v<std::bool_constant<(code_bits<Members> > 0)>...> ? (code_bits<Members> + ...)
                                                                        : 0;

// A class, because nvcc cannot substitute `code_bits` in a function's result type.
template <class Key>
struct key_code : type_tag<code_t<code_bits<Key>>> {};

/// Both zeros get the code of +0. NaNs lie beyond the infinity of their sign, or all at the top.
template <bool NansGreatest, class Float>
WAVEPRIM_DEVICE bits_t<Float> float_code(const Float& key) {
  using bits = bits_t<Float>;
  constexpr int fraction_bits =
      std::is_same_v<Float, half> ? 10 : (sizeof(bits) == 2 ? 7 : (sizeof(bits) == 4 ? 23 : 52));
  constexpr bits sign = bits{1} << (8 * sizeof(bits) - 1);
  constexpr bits infinity = sign - (bits{1} << fraction_bits);
  const auto raw = detail::copy_bits<bits>(key);
  const bits code = raw == sign ? sign : detail::ordered_bits(key);
  return NansGreatest && (raw & (sign - 1)) > infinity ? static_cast<bits>(-1) : code;
}

template <bool NansGreatest, class Key>
WAVEPRIM_DEVICE typename key_code<Key>::type code_of(const Key& key);

/// Appends the members from `Index` on, which take the lowest `Bits` bits.
template <bool NansGreatest, std::size_t Index, int Bits, class Tuple, class Code>
WAVEPRIM_DEVICE void place_members(const Tuple& key, Code& code) {
  constexpr int width = code_bits<member_t<Index, Tuple>>;
  constexpr int shift = Bits - width;
  const auto part = detail::code_of<NansGreatest>(waveprim::get<Index>(key));
  if constexpr (is_integer<Code>) {
    code |= static_cast<Code>(part) << shift;
  } else {
    WAVEPRIM_UNROLL
    for (int done = 0; done < width; done += 32) {
      const unsigned word = detail::bits_from(part, done);
      code.at[(shift + done) / 32] |= word << shift % 32;
      if constexpr (shift % 32 != 0) {
        if (shift % 32 + lesser(width - done, 32) > 32) {
          code.at[(shift + done) / 32 + 1] |= word >> (32 - shift % 32);
        }
      }
    }
  }
  if constexpr (shift > 0) {
    detail::place_members<NansGreatest, Index + 1, shift>(key, code);
  }
}

/// A tuple's first member is the most significant.
template <bool NansGreatest, class Key>
WAVEPRIM_DEVICE typename key_code<Key>::type code_of(const Key& key) {
  using code = typename key_code<Key>::type;
  if constexpr (is_tuple<Key>) {
    code joined{};
    detail::place_members<NansGreatest, 0, code_bits<Key>>(key, joined);
    return joined;
  } else if constexpr (std::is_enum_v<Key>) {
    return detail::code_of<NansGreatest>(static_cast<std::underlying_type_t<Key>>(key));
  } else if constexpr (is_float<Key>) {
    return detail::float_code<NansGreatest>(key);
  } else if constexpr (std::is_same_v<Key, bool_byte>) {
    return key.byte != 0 ? 1 : 0;
  } else {
    using bits = bits_t<Key>;
    constexpr bits sign = bits{is_signed_integer<Key> ? 1 : 0} << (code_bits<Key> - 1);
    const auto flipped = static_cast<bits>(static_cast<bits>(key) ^ sign);
    if constexpr (is_integer<code>) {
      return flipped;
    } else {
      return detail::copy_bits<code>(flipped);
    }
  }
}

}  // namespace waveprim::detail
