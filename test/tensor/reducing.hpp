// What the tests of reduce_axis share: a host reference, and the layouts and plans to try.
#pragma once

#include "support/tensors.hpp"
#include "waveprim/tensor/reduce.hpp"

namespace support {

struct layout_case {
  placement placed;
  std::vector<int> axes;
  unsigned output_kinds = contiguous;

  std::size_t size() const { return volume(placed.shape); }
  std::string text() const { return placed.text() + ", axes " + testing::PrintToString(axes); }
};

/// An input and the axes along which it is reduced.
template <class T>
struct reduction_case {
  using stored = typename decltype(std::declval<device_tensor<T>>().read())::value_type;

  reduction_case(const layout_case& layout, const std::vector<stored>& items)
      : input(layout.placed, items),
        axes(layout.axes),
        shape(layout.placed.shape),
        kinds(layout.output_kinds) {
    for (const int axis : axes) {
      length *= std::exchange(shape[axis], 1);
    }
    // Broadcasting the result over the input names each item's group.
    placement results = arrange(shape);
    results.shape = layout.placed.shape;
    for (const int axis : axes) {
      results.strides[axis] = 0;
    }
    groups.resize(volume(shape));
    const dimensions owners = results.places();
    const std::vector<stored> values = input.read();
    for (std::size_t i = 0; i < values.size(); ++i) {
      groups[owners[i]].push_back(values[i]);
    }
  }

  template <class Result>
  device_tensor<Result> output(std::uint64_t seed = 7) const {
    return device_tensor<Result>{arrange(shape, kinds, seed + groups.size())};
  }

  template <class Reference>
  auto expected(Reference reference) const {
    std::vector<decltype(reference(groups.front()))> results;
    results.reserve(groups.size());
    for (const auto& group : groups) {
      results.push_back(reference(group));
    }
    return results;
  }

  device_tensor<T> input;
  std::vector<int> axes;
  dimensions shape;  // Of the outputs.
  unsigned kinds;
  std::size_t length = 1;
  std::vector<std::vector<stored>> groups;  // The items of each result, in order.
};

/// Ranks 1 to 8 in every arrangement, mostly along one axis.
inline std::vector<layout_case> random_layouts(int count, std::uint64_t seed) {
  const unsigned kinds[] = {contiguous, misaligned, permuted, sliced,
                            flipped,    broadcast,  any_input};
  random_bits random{seed};
  std::vector<layout_case> cases;
  for (int i = 0; i < count; ++i) {
    const int rank = 1 + i % 8;
    std::vector<int> axes{i / 8 % rank};
    for (int axis = 0; axis < rank && i % 3 == 0; ++axis) {
      if (axis != axes.front() && random.below(2) == 0) {
        axes.push_back(axis);
      }
    }
    const dimensions shape = random_shape(random, rank, 5000);
    cases.push_back(
        {arrange(shape, kinds[i % 7], random.next()), axes, i % 5 < 2 ? any_output : contiguous});
  }
  return cases;
}

/// Small shapes that reach each reader and writer, with items of any size.
inline std::vector<layout_case> telling_layouts() {
  const auto along = [](const dimensions& shape, std::vector<int> axes,
                        unsigned kinds = contiguous) {
    return layout_case{arrange(shape, kinds), std::move(axes), kinds & any_output};
  };
  return {along({3, 1024}, {1}),
          along({3, 1031}, {1}, misaligned),
          along({259, 16}, {1}),
          along({2, 131, 7}, {2}, misaligned),
          along({37, 67}, {1}),
          along({131, 64}, {0}),
          along({3, 67, 37}, {1}, misaligned),
          along({1031, 3}, {0}),
          along({5, 3, 96}, {0, 2}),
          along({7, 3, 5, 19}, {0, 2}, any_input)};
}

using plan_check = std::function<void(const layout_case&, const wp::axis_plan&)>;

/// Calls `check` with the planner's own choice and with each routine.
inline void for_each_routine(const layout_case& layout, const plan_check& check) {
  for (const wp::routine routine : {wp::routine::automatic, wp::routine::thread, wp::routine::warp,
                                    wp::routine::block, wp::routine::blocks}) {
    SCOPED_TRACE(layout.text() + ", routine " + std::to_string(static_cast<int>(routine)));
    if (!testing::Test::HasFailure()) {
      check(layout, wp::axis_plan{routine});
    }
  }
}

/// The telling layouts under each routine, and then random ones.
inline void for_each_layout(int random_count, const plan_check& check) {
  for (const layout_case& layout : telling_layouts()) {
    for_each_routine(layout, check);
  }
  for (const layout_case& layout : random_layouts(random_count, random_count)) {
    SCOPED_TRACE(layout.text());
    if (!testing::Test::HasFailure()) {
      check(layout, wp::axis_plan{});
    }
  }
}

}  // namespace support
