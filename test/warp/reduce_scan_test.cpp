#include <cmath>

#include "support/checks.hpp"
#include "support/reference.hpp"
#include "waveprim/warp/reduce.hpp"
#include "waveprim/warp/scan.hpp"

namespace {

using namespace support;

constexpr int threads = 192;

enum result {
  reduced,
  head_segment,
  tail_segment,
  first_of_each,
  second_of_each,
  inclusive_plain,
  inclusive_total,
  inclusive_seeded,
  exclusive_seeded,
  both_inclusive,
  both_exclusive,
  seeded_total,
  results_per_thread
};

// Some warps stay away, so that the others run diverged from their neighbours. Absent lanes call
// only in even warps.
template <int Width, class T, class Operator, class... Valid>
__global__ void combine(const T* values, const std::uint8_t* flags, T initial, Operator op,
                        T* results, int valid, Valid... present) {
  const int warp = wp::warp_id<Width>();
  const bool absent = wp::lane_id<Width>() >= valid;
  if (warp % 4 == 1 || (absent && warp % 2 == 1)) {
    return;
  }
  const T value = values[threadIdx.x];
  const bool flag = flags[threadIdx.x] != 0;
  const auto keep = [&](result which, const T& item) {
    if (!absent) {
      results[threadIdx.x * results_per_thread + which] = item;
    }
  };
  keep(reduced, wp::warp_reduce<Width>(value, op, present...));
  keep(head_segment, wp::warp_head_segmented_reduce<Width>(value, flag, op, present...));
  keep(tail_segment, wp::warp_tail_segmented_reduce<Width>(value, flag, op, present...));
  T pair[2] = {value, values[threads + threadIdx.x]};
  wp::warp_reduce_each<Width>(pair, pair, op, present...);
  keep(first_of_each, pair[0]);
  keep(second_of_each, pair[1]);

  T total = value;
  keep(inclusive_plain,
       wp::warp_inclusive_scan<Width>(value, op, wp::total_to(&total), present...));
  keep(inclusive_total, total);
  keep(inclusive_seeded, wp::warp_inclusive_scan<Width>(value, initial, op, present...));
  keep(exclusive_seeded, wp::warp_exclusive_scan<Width>(value, initial, op, present...));
  const auto both = wp::warp_scan<Width>(value, initial, op, present..., wp::total_to(&total));
  keep(both_inclusive, both.inclusive);
  keep(both_exclusive, both.exclusive);
  keep(seeded_total, total);
}

template <class T, class Operator>
void expect_warp(T* expected, const T* values, const std::uint8_t* flags, int valid, T initial,
                 Operator op) {
  const auto plain = inclusive<T>(values, valid, op);
  const auto seeded = prefixes(initial, values, valid, op);
  // A tail flag on one lane is a head flag on the next.
  const auto segment = [&](int lane, int flag_offset) {
    int begin = lane;
    int end = lane + 1;
    for (; begin > 0 && flags[begin + flag_offset] == 0; --begin) {
    }
    for (; end < valid && flags[end + flag_offset] == 0; ++end) {
    }
    return inclusive<T>(values + begin, end - begin, op).back();
  };
  for (int lane = 0; lane < valid; ++lane) {
    T* want = expected + lane * results_per_thread;
    want[reduced] = want[first_of_each] = want[inclusive_total] = plain.back();
    want[second_of_each] = inclusive<T>(values + threads, valid, op).back();
    want[head_segment] = segment(lane, 0);
    want[tail_segment] = segment(lane, -1);
    want[inclusive_plain] = plain[lane];
    want[inclusive_seeded] = want[both_inclusive] = seeded[lane + 1];
    want[exclusive_seeded] = want[both_exclusive] = seeded[lane];
    want[seeded_total] = seeded.back();
  }
}

/// With `Partial`, tries every valid count; without, passes no such option.
template <int Width, class T, bool Partial = false, class Operator>
void check(Operator op) {
  const int width = Width == wp::whole_wave ? wave_size() : Width;
  const T initial = item_from<T>(0x0bad'cafe'0123'4567);
  for (int round = 1; round <= (Partial ? width : 4); ++round) {
    const int valid = Partial ? round : width;
    auto values = random_items<T>(2 * threads, round);
    auto flags = random_items<std::uint8_t>(threads, round);
    for (int thread = 0; thread < threads; ++thread) {
      flags[thread] = flags[thread] % (round % 2 == 0 ? 3 : 23) == 0 ? 1 : 0;
      if (thread % width >= valid) {
        values[thread] = values[threads + thread] = untouched<T>();
      }
    }
    const device_array<T> input{values};
    const device_array<std::uint8_t> device_flags{flags};
    const device_array<T> output{threads * results_per_thread};
    const auto launch = [&](auto... present) {
      run(combine<Width, T, Operator, decltype(present)...>, 1, threads, input.data(),
          device_flags.data(), initial, op, output.data(), valid, present...);
    };
    if constexpr (Partial) {
      launch(wp::valid(valid));
    } else {
      launch();
    }

    std::vector<T> expected(output.size(), untouched<T>());
    for (int first = 0; first < threads; first += width) {
      if (first / width % 4 != 1) {
        expect_warp(&expected[first * results_per_thread], &values[first], &flags[first], valid,
                    initial, op);
      }
    }
    ASSERT_TRUE(holds(output, expected)) << "width " << width << ", valid " << valid;
  }
}

TEST(WarpCombine, LibraryOperators) {
  check<wp::whole_wave, int>(wp::plus{});
  check<wp::whole_wave, std::int64_t>(wp::plus{});
  check<wp::whole_wave, std::int8_t>(wp::minimum{});
  check<wp::whole_wave, float>(wp::maximum{});
  check<32, unsigned>(wp::multiplies{});
  check<32, double>(wp::plus{});
  check<16, std::uint16_t>(wp::maximum{});
  check<16, unsigned>(wp::bit_and{});
  check<8, int>(wp::plus{});
  check<4, int>(wp::bit_xor{});
  check<2, float>(wp::minimum{});
  check<1, int>(wp::bit_or{});
}

TEST(WarpCombine, KeepsOperandOrder) {
  check<wp::whole_wave, digits>(join{0});
  check<32, record<3>>(join{0});
  check<16, digits>(join{0});
  check<4, record<3>>(join{0});
}

TEST(WarpCombine, AbsentLanesNeverReachTheOperator) {
  check<wp::whole_wave, record<3>, true>(join{0});
  check<wp::whole_wave, int, true>(wp::plus{});
  check<32, float, true>(wp::minimum{});
  check<8, record<3>, true>(join{0});
}

// Clang 15 moved the step across rows into the branch, where the other row's lanes were off.
__global__ void reduce_for_one_lane(const int* values, int* total) {
  const int sum = wp::warp_reduce<32>(values[threadIdx.x], wp::plus{});
  if (threadIdx.x == 0) {
    *total = sum;
  }
}

TEST(WarpCombine, AResultThatOnlyOneLaneUses) {
  const device_array<int> ones{std::vector<int>(32, 1)};
  const device_array<int> total{1};
  run(reduce_for_one_lane, 1, 32, ones.data(), total.data());
  EXPECT_EQ(total.front(), 32);
}

__global__ void extremes(const float* values, float* results) {
  const float value = values[threadIdx.x];
  const float mine[] = {
      wp::warp_reduce<4>(value, wp::minimum{}), wp::warp_reduce<4>(value, wp::maximum{}),
      wp::warp_reduce<4>(value, wp::min_number{}), wp::warp_reduce<4>(value, wp::max_number{})};
  results[threadIdx.x] = mine[threadIdx.x % 4];
}

TEST(WarpCombine, NanAndSignedZeros) {
  const device_array<float> input{std::vector<float>{1, -NAN, 3, NAN, 0.0F, -0.0F, -0.0F, 0.0F}};
  const device_array<float> output{8};
  run(extremes, 1, 8, input.data(), output.data());
  const auto results = output.read();
  EXPECT_TRUE(std::isnan(results[0]) && std::isnan(results[1]));
  EXPECT_TRUE(same(slice(results, 2, 6), {1, 3, -0.0F, 0.0F, -0.0F, 0.0F}));
}

}  // namespace
