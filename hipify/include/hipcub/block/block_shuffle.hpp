#pragma once

#include "hipcub/detail/collective.hpp"
#include "waveprim/block/shuffle.hpp"

BEGIN_HIPCUB_NAMESPACE

template <class T, int Width, int Height = 1, int Depth = 1, int Arch = HIPCUB_ARCH>
class BlockShuffle : public detail::collective<
                         typename waveprim::block_shuffle<T, Width * Height * Depth>::storage> {
  using native = waveprim::block_shuffle<T, Width * Height * Depth>;

 public:
  using BlockShuffle::collective::collective;

  WAVEPRIM_DEVICE void Offset(T input, T& output, int distance = 1) const {
    native{this->shared()}.offset(input, output, distance);
  }

  WAVEPRIM_DEVICE void Rotate(T input, T& output, unsigned distance = 1) const {
    output = native{this->shared()}.rotate(input, distance);
  }

  template <int Items>
  WAVEPRIM_DEVICE void Up(T (&input)[Items], T (&output)[Items]) const {
    native{this->shared()}.shift_up(input, output);
  }

  template <int Items>
  WAVEPRIM_DEVICE void Up(T (&input)[Items], T (&output)[Items], T& last) const {
    last = native{this->shared()}.shift_up(input, output);
  }

  template <int Items>
  WAVEPRIM_DEVICE void Down(T (&input)[Items], T (&output)[Items]) const {
    native{this->shared()}.shift_down(input, output);
  }

  template <int Items>
  WAVEPRIM_DEVICE void Down(T (&input)[Items], T (&output)[Items], T& first) const {
    first = native{this->shared()}.shift_down(input, output);
  }
};

END_HIPCUB_NAMESPACE
