#pragma once

#include "hipcub/detail/collective.hpp"
#include "waveprim/block/reduce.hpp"

BEGIN_HIPCUB_NAMESPACE

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS,
};

/// Every thread gets the result. With `valid`, the block may have that few threads.
template <class T, int Width, BlockReduceAlgorithm Algorithm = BLOCK_REDUCE_WARP_REDUCTIONS,
          int Height = 1, int Depth = 1, int Arch = HIPCUB_ARCH>
class BlockReduce : public detail::collective<
                        typename waveprim::block_reduce<T, Width * Height * Depth>::storage> {
  using native = waveprim::block_reduce<T, Width * Height * Depth>;

 public:
  using BlockReduce::collective::collective;

  template <class Operator>
  WAVEPRIM_DEVICE T Reduce(T input, Operator op) const {
    return reduce(input, op);
  }

  template <class Operator>
  WAVEPRIM_DEVICE T Reduce(T input, Operator op, int valid) const {
    return reduce(input, op, waveprim::valid(valid));
  }

  template <int Items, class Operator>
  WAVEPRIM_DEVICE T Reduce(T (&input)[Items], Operator op) const {
    return reduce(input, op);
  }

  WAVEPRIM_DEVICE T Sum(T input) const { return reduce(input, hipcub::Sum{}); }
  WAVEPRIM_DEVICE T Sum(T input, int valid) const { return Reduce(input, hipcub::Sum{}, valid); }

  template <int Items>
  WAVEPRIM_DEVICE T Sum(T (&input)[Items]) const {
    return reduce(input, hipcub::Sum{});
  }

 private:
  template <class Input, class Operator, class... Options>
  WAVEPRIM_DEVICE T reduce(const Input& input, Operator op, Options... options) const {
    return native{this->shared()}.reduce(input, detail::operator_for<T>(op), options...);
  }
};

END_HIPCUB_NAMESPACE
