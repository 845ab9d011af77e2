// Small types that hipCUB's calls take and give.
#pragma once

#include "waveprim/platform/hide_macros.hpp"

#include <iterator>

#include "waveprim/platform/restore_macros.hpp"

#include "hipcub/detail/traits.hpp"
#include "hipcub/detail/vectors.hpp"
#include "hipcub/tuple.hpp"
#include "hipcub/util_macro.hpp"
#include "hipcub/util_math.hpp"

BEGIN_HIPCUB_NAMESPACE

template <int Value>
struct Int2Type {
  enum { VALUE = Value };
};

template <int N>
struct PowerOfTwo {
  static constexpr bool VALUE = (N & (N - 1)) == 0;
};

/// Rounded up.
template <int N>
struct Log2 {
  static_assert(N > 0, "waveprim: Log2 needs a positive number");
  static constexpr int VALUE = 1 + Log2<N - N / 2>::VALUE;
};
template <>
struct Log2<1> {
  static constexpr int VALUE = 0;
};

template <bool Condition, class Then, class Else>
struct If {
  using Type = std::conditional_t<Condition, Then, Else>;
};

template <class T>
struct IsPointer {
  static constexpr bool VALUE = std::is_pointer_v<T>;
};

template <class T>
struct IsVolatile {
  static constexpr bool VALUE = std::is_volatile_v<T>;
};

template <class T>
struct RemoveQualifiers {
  using Type = std::remove_cv_t<T>;
};

template <class T>
struct AlignBytes {
  enum { ALIGN_BYTES = alignof(T) };
  using Type = T;
};

/// The widest words, up to 4, 8 and 16 bytes, into which any `T` divides.
template <class T>
struct UnitWord {
  enum { ALIGN_BYTES = alignof(T) };
  using ShuffleWord = typename detail::native::unsigned_of_size<HIPCUB_MIN(alignof(T), 4U)>::type;
  using VolatileWord = std::conditional_t<(alignof(T) >= 8), unsigned long long, ShuffleWord>;
  using DeviceWord = std::conditional_t<(alignof(T) >= 16), ulonglong2, VolatileWord>;
  using TextureWord = std::conditional_t<(alignof(T) >= 16), uint4,
                                         std::conditional_t<(alignof(T) >= 8), uint2, ShuffleWord>>;
};

/// `std::common_type`, in which a 16-bit float beside another kind of number counts as `float`.
template <class First, class... Rest>
struct common_type : std::common_type<First> {};
template <class A, class B, class... Rest>
struct common_type<A, B, Rest...>
    : common_type<typename std::conditional_t<
                      std::is_same_v<std::decay_t<A>, std::decay_t<B>>, std::common_type<A>,
                      std::common_type<detail::native::widened_t<std::decay_t<A>>,
                                       detail::native::widened_t<std::decay_t<B>>>>::type,
                  Rest...> {};

template <class... Types>
using common_type_t = typename common_type<Types...>::type;

/// Room for a `T` whose constructor must not run, as in LDS.
template <class T>
struct Uninitialized {
  alignas(T) unsigned char storage[sizeof(T)];

  WAVEPRIM_HOST_DEVICE T& Alias() { return *reinterpret_cast<T*>(storage); }
};

template <class KeyType, class ValueType>
struct KeyValuePair {
  using Key = KeyType;
  using Value = ValueType;
  using key_type = Key;
  using value_type = Value;

  Key key;
  Value value;

  KeyValuePair() = default;
  WAVEPRIM_HOST_DEVICE constexpr KeyValuePair(const Key& key, const Value& value)
      : key(key), value(value) {}

  WAVEPRIM_HOST_DEVICE bool operator==(const KeyValuePair& other) const {
    return key == other.key && value == other.value;
  }
  WAVEPRIM_HOST_DEVICE bool operator!=(const KeyValuePair& other) const {
    return !(*this == other);
  }
};

/// Two arrays, of which `selector` names the one that holds the items.
template <class T>
struct DoubleBuffer {
  T* d_buffers[2] = {};
  int selector = 0;

  DoubleBuffer() = default;
  WAVEPRIM_HOST_DEVICE DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}

  WAVEPRIM_HOST_DEVICE T* Current() const { return d_buffers[selector]; }
  WAVEPRIM_HOST_DEVICE T* Alternate() const { return d_buffers[selector ^ 1]; }
};

/// An initial value that is read on the device, in stream order.
template <class T, class Iterator = T*>
class FutureValue {
 public:
  using value_type = T;
  using iterator_type = Iterator;

  WAVEPRIM_HOST_DEVICE explicit FutureValue(Iterator source) : source_(source) {}

  WAVEPRIM_HOST_DEVICE operator T() const { return *source_; }
  WAVEPRIM_HOST_DEVICE Iterator source() const { return source_; }

 private:
  Iterator source_;
};

END_HIPCUB_NAMESPACE
