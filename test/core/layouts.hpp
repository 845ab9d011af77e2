// Generates record types from a seed. Each holds three small numbers, in members whose types and
// arrangement the seed chooses, so that padding falls in every place that it can.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <tuple>

#include "waveprim/core/traits.hpp"

namespace layouts {

// Every form has the members `a`, `b` and `c`, and `make` sets them.

template <class A, class B, class C>
struct plain {
  A a;
  B b;
  C c;

  __host__ __device__ static plain make(A x, B y, C z) { return {x, y, z}; }
};

/// A constructor makes the compiler spell the padding out, and this one rules out constants.
template <class A, class B, class C>
struct constructed {
  A a;
  B b;
  C c;

  __host__ __device__ constructed(A x, B y, C z) : a(x), b(y), c(z) {}
  __host__ __device__ static constructed make(A x, B y, C z) { return {x, y, z}; }
};

template <class A, class B>
struct pair {
  A a;
  B b;
};

template <class A, class B, class C>
struct nested {
  pair<A, B> inner;
  C c;

  __host__ __device__ static nested make(A x, B y, C z) { return {{x, y}, z}; }
};

template <class A, class B, class C>
struct derived : pair<A, B> {
  C c;

  __host__ __device__ static derived make(A x, B y, C z) { return {{x, y}, z}; }
};

template <class A, class B, class C>
struct alignas(16) overaligned {
  A a;
  B b;
  C c;

  __host__ __device__ static overaligned make(A x, B y, C z) { return {x, y, z}; }
};

template <class A, class B, class C>
struct with_bit_field {
  A a;
  unsigned b : 7;
  C c;

  __host__ __device__ static with_bit_field make(A x, B y, C z) {
    return {x, static_cast<unsigned>(y), z};
  }
};

/// The union's longer member is never set.
template <class A, class B, class C>
struct with_union {
  A a;
  union {
    B b;
    unsigned char longer[sizeof(B) + 1];
  };
  C c;

  __host__ __device__ static with_union make(A x, B y, C z) { return {x, {y}, z}; }
};

struct nothing {};

template <class A, class B, class C>
struct with_empty_member {
  A a;
  nothing gap;
  B b;
  C c;

  __host__ __device__ static with_empty_member make(A x, B y, C z) { return {x, {}, y, z}; }
};

inline constexpr int forms = 8;

/// A record as one number, which is all that the host's references work on.
using code = int;

template <class T>
__host__ __device__ code code_from(const T& first_two, int third) {
  return (static_cast<int>(first_two.a) * 64 + static_cast<int>(first_two.b)) * 64 + third;
}

template <class T>
__host__ __device__ code encode(const T& item) {
  return code_from(item, static_cast<int>(item.c));
}

template <class A, class B, class C>
__host__ __device__ code encode(const nested<A, B, C>& item) {
  return code_from(item.inner, static_cast<int>(item.c));
}

template <class T>
__host__ __device__ T decode(code number) {
  return T::make(number >> 12, number >> 6 & 63, number & 63);
}

/// Choice `which` of a seed, below `limit`.
constexpr std::size_t choice(std::uint64_t seed, int which, std::size_t limit) {
  std::uint64_t mixed = (seed * 4 + which + 1) * 0x9e37'79b9'7f4a'7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58'476d'1ce4'e5b9;
  return (mixed >> 40) % limit;
}

template <std::uint64_t Seed, int Which>
using member =
    std::tuple_element_t<choice(Seed, Which, 6),
                         std::tuple<std::uint8_t, std::int16_t, int, float, std::int64_t, double>>;

template <std::size_t Form, class... Members>
using of_form = std::tuple_element_t<
    Form, std::tuple<plain<Members...>, constructed<Members...>, nested<Members...>,
                     with_union<Members...>, derived<Members...>, overaligned<Members...>,
                     with_bit_field<Members...>, with_empty_member<Members...>>>;

/// The first seed from `Seed` on whose members are not all of one size, which would leave no
/// padding.
template <std::uint64_t Seed>
constexpr std::uint64_t padded_seed() {
  if constexpr (sizeof(member<Seed, 0>) == sizeof(member<Seed, 1>) &&
                sizeof(member<Seed, 1>) == sizeof(member<Seed, 2>)) {
    return padded_seed<Seed + 1000>();
  } else {
    return Seed;
  }
}

/// Neighbouring seeds take the forms in turn.
template <std::uint64_t Seed, std::uint64_t Members = padded_seed<Seed>()>
using generated = of_form<Seed % forms, member<Members, 0>, member<Members, 1>, member<Members, 2>>;

template <std::uint64_t First, std::size_t... Offsets>
testing::Types<generated<First + Offsets>...> types_from(std::index_sequence<Offsets...>);

/// The records of `Count` seeds from `First` on.
template <std::uint64_t First, std::size_t Count>
using types = decltype(types_from<First>(std::make_index_sequence<Count>{}));

}  // namespace layouts
