// Gives each side of a case its own library's operators.
#pragma once

#include "case.hpp"
#include "waveprim/core/operators.hpp"
#include "waveprim/core/options.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/version.cuh>
#include <cuda/functional>
#include <cuda/std/functional>
#else
// Some releases of rocPRIM use these two without including them.
#include <cstring>
#include <iostream>
#include <rocprim/functional.hpp>
#include <rocprim/rocprim_version.hpp>
#endif

// Newer peers have calls for which older ones need a stand-in. rocPRIM 3.4 is that of ROCm 6.4.
#if WAVEPRIM_NVIDIA
#define HAS_ROCPRIM_3_4 0
#define HAS_CUB_3_2 (CUB_VERSION >= 300200)
#else
#define HAS_ROCPRIM_3_4 (ROCPRIM_VERSION >= 300400)
#define HAS_CUB_3_2 0
#endif

namespace comparison {

using reproducible = std::remove_const_t<decltype(wp::reproducible)>;

/// Like `support::join`, with the default constructor that the peers need.
struct join {
  __host__ __device__ support::digits operator()(const support::digits& a,
                                                 const support::digits& b) const {
    return support::join{0}(a, b);
  }
};

/// The peers' reductions take it to be commutative. Ours are not told so, since that is a hint.
struct add_fields {
  __host__ __device__ support::digits operator()(const support::digits& a,
                                                 const support::digits& b) const {
    return {a.value + b.value, a.scale + b.scale};
  }
};

template <class Operator, class T>
auto peer_operator() {
#if WAVEPRIM_NVIDIA
  using plus = cuda::std::plus<>;
  using minimum = cuda::minimum<>;
  using maximum = cuda::maximum<>;
#else
  using plus = rocprim::plus<T>;
  using minimum = rocprim::minimum<T>;
  using maximum = rocprim::maximum<T>;
#endif
  if constexpr (std::is_same_v<Operator, wp::plus>) {
    return plus{};
  } else if constexpr (std::is_same_v<Operator, wp::minimum>) {
    return minimum{};
  } else if constexpr (std::is_same_v<Operator, wp::maximum>) {
    return maximum{};
  } else {
    return Operator{};
  }
}

/// CUB picks its offset type from this one, and is at its best with 32 bits.
template <class Range>
int peer_size(const Range& items) {
  return static_cast<int>(items.size());
}

}  // namespace comparison
