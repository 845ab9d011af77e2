// Sort keys of every type and shape, and their order on the host, written apart from the library's.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "support/items.hpp"
#include "waveprim/core/convert.hpp"

namespace support {

enum class key_shape { random, sorted, reversed, all_equal, few_distinct };

inline constexpr key_shape key_shapes[] = {key_shape::random, key_shape::sorted,
                                           key_shape::reversed, key_shape::all_equal,
                                           key_shape::few_distinct};

template <class Key>
using key_bits_t = waveprim::detail::bits_t<Key>;

template <class Key>
inline constexpr key_bits_t<Key> sign_bit = key_bits_t<Key>{1} << (8 * sizeof(Key) - 1);

template <class Key>
key_bits_t<Key> bits_of(const Key& key) {
  key_bits_t<Key> bits;
  std::memcpy(&bits, &key, sizeof bits);
  return bits;
}

template <class Key>
Key key_with_bits(key_bits_t<Key> bits) {
  Key key;
  std::memcpy(static_cast<void*>(&key), &bits, sizeof bits);
  return key;
}

template <class Float>
double value_of(const Float& key) {
  return static_cast<double>(waveprim::detail::widen(key));
}

/// How numbers are to be ordered. By default all bits count.
struct key_order {
  bool descending = false;
  bool nans_greatest = false;
  int begin_bit = 0;
  int end_bit = -1;

  template <class Key>
  bool operator()(const Key& a, const Key& b) const {
    return descending ? rises(b, a) : rises(a, b);
  }

 private:
  template <class Key>
  bool rises(const Key& a, const Key& b) const {
    if (end_bit >= 0) {
      return field(a) < field(b);
    }
    if constexpr (waveprim::detail::is_float<Key>) {
      const bool has_nan = std::isnan(value_of(a)) || std::isnan(value_of(b));
      return has_nan ? code(a) < code(b) : value_of(a) < value_of(b);
    } else {
      return a < b;
    }
  }

  /// Counts up from the least key.
  template <class Key>
  key_bits_t<Key> code(const Key& key) const {
    using bits = key_bits_t<Key>;
    if constexpr (waveprim::detail::is_float<Key>) {
      if (nans_greatest && std::isnan(value_of(key))) {
        return static_cast<bits>(-1);
      }
      const bits magnitude = bits_of(key) % sign_bit<Key>;
      const bool is_negative = bits_of(key) > sign_bit<Key>;
      return is_negative ? sign_bit<Key> - 1 - magnitude : sign_bit<Key> + magnitude;
    } else {
      return bits_of(key) + (static_cast<Key>(-1) < static_cast<Key>(1) ? sign_bit<Key> : 0);
    }
  }

  template <class Key>
  key_bits_t<Key> field(const Key& key) const {
    const int above = 8 * static_cast<int>(sizeof(Key)) - end_bit;
    return begin_bit == end_bit
               ? 0
               : static_cast<key_bits_t<Key>>(code(key) << above) >> (above + begin_bit);
  }
};

/// A number with any bits. One float in eight is a zero, an infinity or a NaN, of either sign.
template <class Key>
Key random_key(random_bits& random) {
  using bits = key_bits_t<Key>;
  auto pattern = static_cast<bits>(random.next());
  if constexpr (sizeof(Key) > 8) {
    pattern = pattern << 64 | random.next();
  }
  if constexpr (waveprim::detail::is_float<Key>) {
    const bits infinity = bits_of(Key(HUGE_VALF));
    const bits specials[] = {0, infinity, static_cast<bits>(infinity + 1), sign_bit<Key> - 1};
    if (random.below(8) == 0) {
      pattern = (pattern & sign_bit<Key>) | specials[random.below(4)];
    }
  }
  return key_with_bits<Key>(pattern);
}

template <class Key>
std::vector<Key> make_keys(std::size_t size, key_shape shape = key_shape::random,
                           std::uint64_t seed = 1) {
  random_bits random{seed};
  const std::size_t distinct =
      shape == key_shape::all_equal ? 1 : (shape == key_shape::few_distinct ? 5 : size);
  std::vector<Key> keys;
  keys.reserve(size);
  while (keys.size() < size) {
    keys.push_back(keys.size() < distinct ? random_key<Key>(random) : keys[random.below(distinct)]);
  }
  if (shape == key_shape::sorted || shape == key_shape::reversed) {
    std::sort(keys.begin(), keys.end(), key_order{shape == key_shape::reversed});
  }
  return keys;
}

/// The indices of `keys` in the order of a stable sort.
template <class Index = std::uint32_t, class Key, class Compare>
std::vector<Index> stable_order(const std::vector<Key>& keys, Compare compare) {
  std::vector<Index> order(keys.size());
  std::iota(order.begin(), order.end(), Index{0});
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return compare(keys[a], keys[b]); });
  return order;
}

template <class T, class Index>
std::vector<T> gathered(const std::vector<T>& items, const std::vector<Index>& indices) {
  std::vector<T> result;
  result.reserve(indices.size());
  for (const Index index : indices) {
    result.push_back(items[index]);
  }
  return result;
}

}  // namespace support
