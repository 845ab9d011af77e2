// The shapes of segments that a load-balanced algorithm must cope with.
#pragma once

#include <numeric>

#include "support/checks.hpp"
#include "support/merging.hpp"
#include "waveprim/core/segments.hpp"

namespace support {

/// Offsets over about `items` items: empty, tiny, even, huge and power-law segments, piles of empty
/// ones, and bounds that leave both ends out or lie outside the items.
inline std::vector<std::vector<int>> bounds_of_every_shape(std::size_t items) {
  const int size = static_cast<int>(items);
  std::vector<int> piles{size / 7};
  piles.insert(piles.end(), 3000, size / 3);
  piles.insert(piles.end(), 2000, size - size / 5);
  return {{},
          {size / 2},
          {0, size},
          {-9, -2, size / 2, size / 2, size + 1, size + 70'000},
          piles,
          even_bounds(items, 1, 1),
          even_bounds(items, 0, 16),
          even_bounds(items, 1000, 1000),
          even_bounds(items, 0, 12'000),
          power_law_bounds(items, 3)};
}

inline std::vector<index_range> ranges_of(const std::vector<int>& begins,
                                          const std::vector<int>& ends, std::size_t items) {
  const auto held = [&](int bound) { return std::min<std::size_t>(std::max(bound, 0), items); };
  std::vector<index_range> ranges;
  ranges.reserve(ends.size());
  for (std::size_t i = 0; i < ends.size(); ++i) {
    ranges.push_back({held(begins[i]), std::max(held(begins[i]), held(ends[i]))});
  }
  return ranges;
}

/// Segments on the device, and the items that each should cover.
struct offset_table {
  offset_table(const std::vector<int>& host_bounds, std::size_t items)
      : bounds{host_bounds, 1},
        ranges{ranges_of(host_bounds,
                         {host_bounds.begin() + (host_bounds.empty() ? 0 : 1), host_bounds.end()},
                         items)} {}

  auto segments() const { return wp::offsets(bounds.span()); }

  device_array<int> bounds;
  std::vector<index_range> ranges;
};

struct listed_table {
  listed_table(const std::vector<int>& host_begins, const std::vector<int>& host_ends,
               std::size_t items)
      : begins{host_begins}, ends{host_ends, 1}, ranges{ranges_of(host_begins, host_ends, items)} {}

  auto segments() const { return wp::segments(begins.span(), ends.span()); }

  device_array<int> begins;
  device_array<int> ends;
  std::vector<index_range> ranges;
};

/// The same segments in random order. Each loses up to two items, so some end before they begin.
inline listed_table shuffled_with_gaps(const std::vector<int>& bounds, std::size_t items) {
  std::vector<std::size_t> order(std::max<std::size_t>(bounds.size(), 1) - 1);
  std::iota(order.begin(), order.end(), 0);
  random_bits random{items};
  for (std::size_t i = order.size(); i > 1; --i) {
    std::swap(order[i - 1], order[random.below(i)]);
  }
  std::vector<int> begins;
  std::vector<int> ends;
  for (const std::size_t i : order) {
    begins.push_back(bounds[i] + static_cast<int>(random.below(2)));
    ends.push_back(bounds[i + 1] - static_cast<int>(random.below(2)));
  }
  return {begins, ends, items};
}

struct fixed_table {
  fixed_table(std::size_t length, std::size_t capacity, std::size_t items) : length(length) {
    for (std::size_t begin = 0; begin < capacity; begin += length) {
      ranges.push_back({std::min(begin, items), std::min(begin + length, items)});
    }
  }

  auto segments() const { return wp::fixed_segments(length); }

  std::size_t length;
  std::vector<index_range> ranges;
};

/// Calls `work(bounds, items)` for every shape at each size, under changing schedules.
inline void for_each_shape(const std::set<std::size_t>& sizes,
                           const std::function<void(const std::vector<int>&, std::size_t)>& work) {
  for (const std::size_t items : sizes) {
    const auto shapes = bounds_of_every_shape(items);
    std::size_t shape = 0;
    for_each_schedule(static_cast<int>(shapes.size()), [&] {
      SCOPED_TRACE(std::to_string(items) + " items, shape " + std::to_string(shape));
      work(shapes[shape++], items);
    });
  }
}

}  // namespace support
