// Data and host references for the calls on runs.
#pragma once

#include "support/checks.hpp"
#include "support/reference.hpp"

namespace support {

/// Every item by itself, short runs, runs of a few threads, of a few warps, and of many tiles.
inline constexpr std::size_t run_lengths[] = {1, 2, 40, 900, 30'000};

/// Calls `work(size, run_length)` with those lengths in turn, several for a size of some tiles.
inline void for_each_shape(const std::set<std::size_t>& sizes,
                           const std::function<void(std::size_t, std::size_t)>& work) {
  std::size_t turn = 0;
  for (const std::size_t size : sizes) {
    const int takes = size > 256 && size < past_a_million ? 3 : 1;
    for (int i = 0; i < takes && !testing::Test::HasFailure(); ++i) {
      const std::size_t run_length = run_lengths[turn++ % std::size(run_lengths)];
      SCOPED_TRACE(std::to_string(size) + " items in runs of " + std::to_string(run_length));
      work(size, run_length);
    }
  }
}

/// Keys that belong together when all but their last two bits agree, so that it shows which of a
/// run's keys is reported. Not symmetric either, and traps on a key that is not real.
struct same_group {
  __host__ __device__ explicit same_group(int /*unused*/) {}

  __host__ __device__ bool operator()(const record<3>& before, const record<3>& key) const {
    if (!before.is_real() || !key.is_real()) {
      join::trap();
    }
    return before.number.value / 4 == key.number.value / 4 &&
           (before.number.value % 4 + 1) % 4 == key.number.value % 4;
  }
};

template <class Key>
std::vector<Key> keys_in_runs(std::size_t size, std::size_t run_length) {
  std::vector<Key> keys = random_runs<Key>(size, run_length, size);
  if constexpr (std::is_same_v<Key, record<3>>) {
    for (std::size_t i = 0; i < size; ++i) {
      keys[i] = Key{{static_cast<std::uint32_t>(keys[i].number.value / 4 * 4 + i % 4), 1}};
    }
  }
  return keys;
}

/// Where each run starts, and then where the last one ends.
template <class Key, class... Equal>
std::vector<std::size_t> run_bounds(const std::vector<Key>& keys, Equal... equal) {
  std::vector<std::size_t> bounds;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i == 0 || !((keys[i - 1] == keys[i]) || ... || equal(keys[i - 1], keys[i]))) {
      bounds.push_back(i);
    }
  }
  bounds.push_back(keys.size());
  return bounds;
}

/// What `of(begin, end)` makes of each run.
template <class T, class Of>
std::vector<T> per_run(const std::vector<std::size_t>& bounds, Of of) {
  std::vector<T> results;
  for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
    results.push_back(static_cast<T>(of(bounds[i], bounds[i + 1])));
  }
  return results;
}

/// The scan of each run. An exclusive one needs an initial value.
template <class T, class Value, class Operator, class... Initial>
std::vector<T> scanned_runs(const std::vector<std::size_t>& bounds,
                            const std::vector<Value>& values, bool is_inclusive, Operator op,
                            Initial... initial) {
  std::vector<T> results;
  for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
    const auto first = values.begin() + bounds[i];
    const std::size_t length = bounds[i + 1] - bounds[i];
    std::vector<T> run;
    if constexpr (sizeof...(Initial) == 0) {
      run = inclusive<T>(first, length, op);
    } else {
      run = slice(prefixes<T>(initial..., first, length, op), is_inclusive ? 1 : 0, length);
    }
    results.insert(results.end(), run.begin(), run.end());
  }
  return results;
}

/// Too little room, just enough or plenty, depending on `turn`.
inline std::size_t room_for(std::size_t needed, std::size_t turn) {
  const std::size_t rooms[] = {needed + 3, needed * 2 / 3, needed, needed - (needed > 0 ? 1 : 0)};
  return rooms[turn % 4];
}

/// Whether `array` holds as many of `items` as it has room for, and nothing else.
template <class T>
testing::AssertionResult holds_what_fits(const device_array<T>& array,
                                         const std::vector<T>& items) {
  return holds(array, then_untouched(items, array.size()));
}

/// Floats whose sums depend on their grouping.
inline std::vector<float> inexact_floats(std::size_t size) {
  random_bits random{5};
  std::vector<float> items(size);
  for (float& item : items) {
    item = static_cast<float>(random.below(1 << 20)) / 1'000'003;
  }
  return items;
}

}  // namespace support
