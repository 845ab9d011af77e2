#pragma once

#include "hipcub/detail/neighbours.hpp"

BEGIN_HIPCUB_NAMESPACE

/// An item that has no neighbour, or lies past `valid`, is copied.
template <class T, int Width, int Height = 1, int Depth = 1, int Arch = HIPCUB_ARCH>
class BlockAdjacentDifference : public detail::flagger<T, Width * Height * Depth, true> {
 public:
  using BlockAdjacentDifference::flagger::flagger;

  template <int Items, class Output, class Operator>
  WAVEPRIM_DEVICE void SubtractLeft(T (&input)[Items], Output (&output)[Items], Operator op) const {
    this->adjacent().difference_left(input, output, detail::on_copies(op));
  }

  template <int Items, class Output, class Operator>
  WAVEPRIM_DEVICE void SubtractLeft(T (&input)[Items], Output (&output)[Items], Operator op,
                                    T before) const {
    this->adjacent().difference_left(input, output, detail::on_copies(op),
                                     waveprim::preceded_by(before));
  }

  template <int Items, class Output, class Operator>
  WAVEPRIM_DEVICE void SubtractLeftPartialTile(T (&input)[Items], Output (&output)[Items],
                                               Operator op, int valid) const {
    this->adjacent().difference_left(input, output, detail::on_copies(op), waveprim::valid(valid));
    copy_rest(input, output, valid);
  }

  template <int Items, class Output, class Operator>
  WAVEPRIM_DEVICE void SubtractLeftPartialTile(T (&input)[Items], Output (&output)[Items],
                                               Operator op, int valid, T before) const {
    this->adjacent().difference_left(input, output, detail::on_copies(op), waveprim::valid(valid),
                                     waveprim::preceded_by(before));
    copy_rest(input, output, valid);
  }

  template <int Items, class Output, class Operator>
  WAVEPRIM_DEVICE void SubtractRight(T (&input)[Items], Output (&output)[Items],
                                     Operator op) const {
    this->adjacent().difference_right(input, output, detail::on_copies(op));
  }

  template <int Items, class Output, class Operator>
  WAVEPRIM_DEVICE void SubtractRight(T (&input)[Items], Output (&output)[Items], Operator op,
                                     T after) const {
    this->adjacent().difference_right(input, output, detail::on_copies(op),
                                      waveprim::followed_by(after));
  }

  template <int Items, class Output, class Operator>
  WAVEPRIM_DEVICE void SubtractRightPartialTile(T (&input)[Items], Output (&output)[Items],
                                                Operator op, int valid) const {
    this->adjacent().difference_right(input, output, detail::on_copies(op), waveprim::valid(valid));
    copy_rest(input, output, valid);
  }

 private:
  template <int Items, class Output>
  WAVEPRIM_DEVICE static void copy_rest(T (&input)[Items], Output (&output)[Items], int valid) {
    WAVEPRIM_UNROLL
    for (int i = 0; i < Items; ++i) {
      if (!detail::native::is_within(detail::native::platform::thread_rank() * Items + i, valid)) {
        output[i] = detail::native::convert<Output>(input[i]);
      }
    }
  }
};

END_HIPCUB_NAMESPACE
