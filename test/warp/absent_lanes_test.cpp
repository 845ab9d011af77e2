// Warp calls in which lanes are absent and no `valid` says so: the block lacks them, or they have
// returned.
#include <numeric>

#include "support/reference.hpp"
#include "support/traps.hpp"
#include "waveprim/warp/exchange.hpp"
#include "waveprim/warp/load.hpp"
#include "waveprim/warp/reduce.hpp"
#include "waveprim/warp/sort.hpp"
#include "waveprim/warp/store.hpp"
#include "waveprim/warp/vote.hpp"

namespace {

using namespace support;

struct combined {
  digits reduced, head_segment, tail_segment, inclusive, exclusive, total, from_above, broadcast;
  int sum, matches;
};

template <int Width>
__global__ void combine(const digits* values, const int* stays, digits initial, combined* results) {
  if (stays[threadIdx.x] == 0) {
    return;
  }
  const digits value = values[threadIdx.x];
  const bool flag = value.value % 4 == 0;
  combined mine;
  mine.reduced = wp::warp_reduce<Width>(value, join{0});
  mine.head_segment = wp::warp_head_segmented_reduce<Width>(value, flag, join{0});
  mine.tail_segment = wp::warp_tail_segmented_reduce<Width>(value, flag, join{0});
  const auto both = wp::warp_scan<Width>(value, initial, join{0}, wp::total_to(&mine.total));
  mine.inclusive = both.inclusive;
  mine.exclusive = both.exclusive;
  mine.from_above = wp::warp_shuffle_down<Width>(value, 1);
  mine.broadcast = wp::warp_broadcast<Width>(value, wp::lane_id<Width>() % 3);
  mine.sum = wp::warp_reduce<Width>(1, wp::plus{});
  mine.matches = wp::warp_match_any<Width>(flag).count();
  results[threadIdx.x] = mine;
}

/// What the threads in `present`, which are those of one warp that stay, should get.
void expect_warp(const std::vector<int>& present, int width, const std::vector<digits>& values,
                 digits initial, std::vector<combined>& expected) {
  const int count = static_cast<int>(present.size());
  const auto is_flagged = [&](int rank) { return values[present[rank]].value % 4 == 0; };
  const auto fold = [&](digits total, int begin, int end) {
    for (int rank = begin; rank < end; ++rank) {
      total = join{0}(total, values[present[rank]]);
    }
    return total;
  };
  // A tail flag on one lane is a head flag on the next.
  const auto segment = [&](int rank, int flag_offset) {
    int begin = rank;
    int end = rank + 1;
    for (; begin > 0 && !is_flagged(begin + flag_offset); --begin) {
    }
    for (; end < count && !is_flagged(end + flag_offset); ++end) {
    }
    return fold({0, 1}, begin, end);
  };
  for (int rank = 0; rank < count; ++rank) {
    const int thread = present[rank];
    const auto value_of = [&](int source) {
      return values[std::binary_search(present.begin(), present.end(), source) ? source : thread];
    };
    int matches = 0;
    for (int other = 0; other < count; ++other) {
      matches += is_flagged(other) == is_flagged(rank) ? 1 : 0;
    }
    expected[thread] = {fold({0, 1}, 0, count),
                        segment(rank, 0),
                        segment(rank, -1),
                        fold(initial, 0, rank + 1),
                        fold(initial, 0, rank),
                        fold(initial, 0, count),
                        value_of(thread + 1),
                        value_of(thread / width * width + thread % width % 3),
                        count,
                        matches};
  }
}

template <int Width>
void check_combinations() {
  const int width = Width == wp::whole_wave ? wave_size() : Width;
  const auto initial = item_from<digits>(0x0bad'cafe'0123'4567);
  for (const int threads : {1, 20, 32, 101, 128}) {
    for (const unsigned eighths_staying : {8, 7, 2}) {
      const auto values = random_items<digits>(threads, threads);
      random_bits random{eighths_staying};
      std::vector<int> stays(threads);
      std::vector<std::vector<int>> warps(threads / width + 1);
      for (int thread = 0; thread < threads; ++thread) {
        if (random.below(8) < eighths_staying) {
          stays[thread] = 1;
          warps[thread / width].push_back(thread);
        }
      }
      const device_array<combined> output{values.size()};
      run(combine<Width>, 1, threads, device_array<digits>{values}.data(),
          device_array<int>{stays}.data(), initial, output.data());

      std::vector<combined> expected(threads, untouched<combined>());
      for (const std::vector<int>& present : warps) {
        expect_warp(present, width, values, initial, expected);
      }
      ASSERT_TRUE(holds(output, expected)) << "width " << width << ", " << threads << " threads, "
                                           << eighths_staying << " in 8 stay";
    }
  }
}

TEST(AbsentLanes, AreLeftOutOfCombinationsAndMoves) {
  check_combinations<wp::whole_wave>();
  check_combinations<8>();
}

__global__ void sum_twice(const float* values, int count, float* sums) {
  const float value = values[threadIdx.x];
  const float with_option = wp::warp_reduce(value, wp::plus{}, wp::valid(count));
  if (static_cast<int>(threadIdx.x) >= count) {
    return;
  }
  sums[0] = with_option;
  sums[1] = wp::warp_reduce(value, wp::plus{});
}

TEST(AbsentLanes, RoundAsValidDoes) {
  random_bits random{1};
  std::vector<float> values(wave_size());
  for (float& value : values) {
    value = 1 / static_cast<float>(1 + random.below(1000));
  }
  const device_array<float> input{values};
  for (int count = 1; count <= wave_size(); ++count) {
    const device_array<float> sums{2};
    run(sum_twice, 1, wave_size(), input.data(), count, sums.data());
    EXPECT_EQ(sums.read()[0], sums.read()[1]) << count << " lanes";
  }
}

// Clang 15 took the first call's vote for the second's.
__global__ void count_twice(int* counts) {
  const int all = wp::active_lanes().count();
  const int neighbour = wp::warp_shuffle_xor(wp::lane_id(), 1);
  if (threadIdx.x % 2 == 0) {
    return;
  }
  const int half = wp::active_lanes().count();
  const int own = wp::warp_shuffle_xor(wp::lane_id(), 3);
  if (threadIdx.x == 5) {
    counts[0] = all;
    counts[1] = neighbour;
    counts[2] = half;
    counts[3] = own;
  }
}

TEST(AbsentLanes, AreFoundAnewByEachCall) {
  const device_array<int> counts{4};
  run(count_twice, 1, wave_size(), counts.data());
  const std::vector<int> actual = counts.read();
  EXPECT_EQ(actual[1], 4);
  EXPECT_EQ(actual[3], 5);
  // NVIDIA does not promise that the lanes of one branch run it together.
  if (!WAVEPRIM_NVIDIA) {
    EXPECT_EQ(actual[0], wave_size());
    EXPECT_EQ(actual[2], wave_size() / 2);
  }
}

constexpr int nobody = -1;

/// Stores the input as it is, and then as each lane's stripe.
__global__ void move_tiles(const int* input, int* copy, int* stripes, int leaver) {
  __shared__ wp::warp_load<int, 4>::storage loading;
  __shared__ wp::warp_store<int, 4>::storage storing;
  __shared__ wp::warp_exchange<int, 4>::storage exchanging;
  if (wp::lane_id() == leaver) {
    return;
  }
  int row[4];
  wp::striped<int, 4> stripe;
  wp::warp_load<int, 4>{loading}.load(input, row);
  if (stripes == nullptr) {
    wp::warp_store<int, 4>{storing}.store(row, copy);
    return;
  }
  wp::warp_exchange<int, 4>{exchanging}.rearrange(row, stripe);
  wp::warp_store<int, 4>{storing}.store(stripe, copy);
  for (int i = 0; i < 4; ++i) {
    stripes[4 * threadIdx.x + i] = stripe[i];
  }
}

TEST(AbsentLanes, PastTheBlockShortenATile) {
  for (const int threads : {1, 20, 32}) {
    const auto items = random_items<int>(std::size_t{4} * threads);
    const device_array<int> copy{items.size()};
    const device_array<int> stripes{items.size()};
    run(move_tiles, 1, threads, device_array<int>{items}.data(), copy.data(), stripes.data(),
        nobody);
    EXPECT_TRUE(holds(copy, items));
    std::vector<int> expected(items.size());
    for (int i = 0; i < 4 * threads; ++i) {
      expected[i] = items[i % 4 * threads + i / 4];
    }
    EXPECT_TRUE(holds(stripes, expected));
  }
}

TEST(AbsentLanes, ThatReturnedMoveNoItemsAndStopAnExchange) {
  auto items = random_items<int>(128);
  const device_array<int> input{items};
  const device_array<int> copy{128};
  run(move_tiles, 1, 32, input.data(), copy.data(), nullptr, 5);
  std::fill_n(items.begin() + 20, 4, untouched<int>());
  EXPECT_TRUE(holds(copy, items));
  expect_trap([&] { run(move_tiles, 1, 32, input.data(), copy.data(), copy.data(), 5); });
}

__global__ void sort_pairs(int* keys, int leaver) {
  if (wp::lane_id() == leaver) {
    return;
  }
  int* mine = keys + 2 * threadIdx.x;
  int pair[2] = {mine[0], mine[1]};
  wp::warp_sort(pair);
  mine[0] = pair[0];
  mine[1] = pair[1];
}

TEST(AbsentLanes, ShortenASortAndStopOneWithAGap) {
  auto keys = random_items<int>(42);
  const device_array<int> items{keys};
  run(sort_pairs, 1, 21, items.data(), 20);
  std::sort(keys.begin(), keys.begin() + 40);
  EXPECT_TRUE(holds(items, keys));
  expect_trap([&] { run(sort_pairs, 1, 21, items.data(), 5); });
}

}  // namespace
