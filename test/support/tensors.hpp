// Tensors in every kind of layout, built and read without the library's own view functions.
#pragma once

#include <numeric>

#include "support/checks.hpp"
#include "waveprim/tensor/view.hpp"

namespace support {

using dimensions = std::vector<std::int64_t>;

inline std::int64_t volume(const dimensions& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>{});
}

inline dimensions with_length(dimensions shape, int axis, std::int64_t length) {
  shape[axis] = length;
  return shape;
}

/// A row-major array seen as [outer, length, inner] around one axis.
struct around_axis {
  around_axis(const dimensions& shape, int axis)
      : outer(volume({shape.begin(), shape.begin() + axis})),
        length(shape[axis]),
        inner(volume({shape.begin() + axis + 1, shape.end()})) {}

  /// There are `outer * inner` lines along the axis.
  std::int64_t lines() const { return outer * inner; }
  std::int64_t index(std::int64_t line, std::int64_t along) const {
    return (line / inner * length + along) * inner + line % inner;
  }

  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner;
};

/// Bits that may be combined. Only an input can be `broadcast`.
enum arrangement : unsigned {
  contiguous = 0,
  permuted = 1,
  sliced = 2,
  flipped = 4,
  broadcast = 8,
  misaligned = 16,
  any_output = permuted | sliced | flipped | misaligned,
  any_input = any_output | broadcast,
};

/// Where the items of a tensor lie in an allocation of `room` items.
struct placement {
  dimensions shape;
  dimensions strides;
  std::int64_t first = 0;
  std::int64_t room = 0;

  /// Of each item, in row-major order.
  dimensions places() const {
    dimensions all{first};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      dimensions longer;
      for (const std::int64_t place : all) {
        for (std::int64_t i = 0; i < shape[axis]; ++i) {
          longer.push_back(place + i * strides[axis]);
        }
      }
      all = std::move(longer);
    }
    return all;
  }

  std::string text() const {
    return "shape " + testing::PrintToString(shape) + ", strides " +
           testing::PrintToString(strides) + ", first " + std::to_string(first);
  }
};

/// Each kind of arrangement changes a random choice of the axes. The allocation ends with the
/// tensor's highest item, so that the simulator reports any access past it.
inline placement arrange(const dimensions& shape, unsigned kinds = contiguous,
                         std::uint64_t seed = 1) {
  random_bits random{seed};
  const auto rank = static_cast<int>(shape.size());
  const auto sometimes = [&](unsigned kind, std::size_t one_in) {
    return (kinds & kind) != 0 && random.below(one_in) == 0;
  };
  std::vector<int> order(rank);
  std::iota(order.begin(), order.end(), 0);
  for (int i = rank - 1; i > 0 && (kinds & permuted) != 0; --i) {
    std::swap(order[i], order[random.below(i + 1)]);
  }

  const auto skipped =
      static_cast<std::int64_t>((kinds & misaligned) != 0 ? 1 + random.below(7) : 0);
  placement placed{shape, dimensions(rank), skipped, skipped + (volume(shape) > 0 ? 1 : 0)};
  std::int64_t stride = 1;
  for (int i = rank - 1; i >= 0; --i) {
    const int axis = order[i];
    if (sometimes(broadcast, 3)) {
      continue;
    }
    stride *= sometimes(sliced, 2 + rank / 2) ? 2 : 1;
    const std::int64_t reach = volume(shape) > 0 ? stride * (shape[axis] - 1) : 0;
    const bool is_flipped = sometimes(flipped, 2);
    placed.strides[axis] = is_flipped ? -stride : stride;
    placed.first += is_flipped ? reach : 0;
    placed.room += reach;
    stride *= std::max<std::int64_t>(shape[axis], 1) + (sometimes(sliced, 2 + rank / 2) ? 1 : 0);
  }
  return placed;
}

/// Lengths of 1, small numbers and primes, with at most `most` items in all. Now and then one is 0.
inline dimensions random_shape(random_bits& random, int rank, std::int64_t most) {
  const std::int64_t lengths[] = {1,  1,  2,  2,  3,  4,   5,   7,    8,
                                  13, 16, 31, 64, 67, 256, 257, 1031, 4099};
  dimensions shape(rank, 1);
  for (int turn = 0; turn < 2 * rank; ++turn) {
    const auto axis = static_cast<int>(random.below(rank));
    const dimensions tried = with_length(shape, axis, lengths[random.below(std::size(lengths))]);
    shape = volume(tried) <= most && tried[axis] > shape[axis] ? tried : shape;
  }
  return rank > 0 && random.below(20) == 0
             ? with_length(shape, static_cast<int>(random.below(rank)), 0)
             : shape;
}

/// `Stored` stands for `T` on the host, where `bool` needs bytes.
template <class T, class Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>
class device_tensor {
 public:
  /// Holds memory that nothing wrote.
  explicit device_tensor(placement placed)
      : placed_(std::move(placed)), memory_(static_cast<std::size_t>(placed_.room)) {}

  /// Where a broadcast gives several items one place, the last wins: `read()` tells the outcome.
  device_tensor(placement placed, const std::vector<Stored>& row_major)
      : device_tensor(std::move(placed)) {
    assign(row_major);
  }

  void assign(const std::vector<Stored>& row_major) {
    std::vector<Stored> all(memory_.size(), untouched<Stored>());
    const dimensions places = placed_.places();
    for (std::size_t i = 0; i < places.size(); ++i) {
      all[places[i]] = row_major[i];
    }
    memory_.assign(all);
  }

  wp::tensor_view<T> view() const {
    return {reinterpret_cast<T*>(memory_.data()) + placed_.first, placed_.shape, placed_.strides};
  }

  const placement& placed() const { return placed_; }
  const device_array<Stored>& memory() const { return memory_; }

  /// The items in row-major order. Also checks that nothing between them was written.
  std::vector<Stored> read() const {
    std::vector<Stored> all = memory_.read();
    const dimensions places = placed_.places();
    std::vector<Stored> items;
    items.reserve(places.size());
    for (const std::int64_t place : places) {
      items.push_back(all[place]);
    }
    for (const std::int64_t place : places) {
      all[place] = untouched<Stored>();
    }
    if (!same(all, then_untouched<Stored>({}, all.size()))) {
      throw std::runtime_error("memory between the items of a tensor was written");
    }
    return items;
  }

 private:
  placement placed_;
  device_array<Stored> memory_;
};

}  // namespace support
