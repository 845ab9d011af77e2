// `CubVector`: up to four numbers with the members x, y, z and w.
#pragma once

#include "hipcub/config.hpp"

BEGIN_HIPCUB_NAMESPACE

enum { MAX_VEC_ELEMENTS = 4 };

/// The vector of a type that the platform has none for.
template <class T, int Count>
struct GenericCubVector {
  static_assert(Count >= 1 && Count <= MAX_VEC_ELEMENTS,
                "waveprim: a CubVector has 1 to 4 members");
};
template <class T>
struct GenericCubVector<T, 1> {
  using BaseType = T;
  using Type = GenericCubVector;
  T x;
};
template <class T>
struct GenericCubVector<T, 2> {
  using BaseType = T;
  using Type = GenericCubVector;
  T x;
  T y;
};
template <class T>
struct GenericCubVector<T, 3> {
  using BaseType = T;
  using Type = GenericCubVector;
  T x;
  T y;
  T z;
};
template <class T>
struct GenericCubVector<T, 4> {
  using BaseType = T;
  using Type = GenericCubVector;
  T x;
  T y;
  T z;
  T w;
};

template <class T, int Count>
struct CubVectorType {
  using Type = GenericCubVector<T, Count>;
};

// CUDA 13 deprecates its vectors of four 64-bit numbers.
#if WAVEPRIM_NVIDIA
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1444
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif
#define WAVEPRIM_HIPCUB_VECTORS(member, stem)                                              \
  template <int Count>                                                                     \
  struct CubVectorType<member, Count> : GenericCubVector<member, Count> {                  \
    using Type =                                                                           \
        std::conditional_t<(Count <= 2), std::conditional_t<Count == 1, stem##1, stem##2>, \
                           std::conditional_t<Count == 3, stem##3, stem##4>>;              \
  }
WAVEPRIM_HIPCUB_VECTORS(char, char);
WAVEPRIM_HIPCUB_VECTORS(signed char, char);
WAVEPRIM_HIPCUB_VECTORS(unsigned char, uchar);
WAVEPRIM_HIPCUB_VECTORS(bool, uchar);
WAVEPRIM_HIPCUB_VECTORS(short, short);
WAVEPRIM_HIPCUB_VECTORS(unsigned short, ushort);
WAVEPRIM_HIPCUB_VECTORS(int, int);
WAVEPRIM_HIPCUB_VECTORS(unsigned, uint);
WAVEPRIM_HIPCUB_VECTORS(long, long);
WAVEPRIM_HIPCUB_VECTORS(unsigned long, ulong);
WAVEPRIM_HIPCUB_VECTORS(long long, longlong);
WAVEPRIM_HIPCUB_VECTORS(unsigned long long, ulonglong);
WAVEPRIM_HIPCUB_VECTORS(float, float);
WAVEPRIM_HIPCUB_VECTORS(double, double);
#undef WAVEPRIM_HIPCUB_VECTORS
#if WAVEPRIM_NVIDIA
#pragma GCC diagnostic pop
#pragma nv_diagnostic pop
#endif

template <class T, int Count>
using CubVector = typename CubVectorType<T, Count>::Type;

END_HIPCUB_NAMESPACE
