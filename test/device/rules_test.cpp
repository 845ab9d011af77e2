// The rules that hold for every device algorithm. A new algorithm joins with one entry in the
// table.
#include "support/checks.hpp"
#include "support/keys.hpp"
#include "support/reference.hpp"
#include "waveprim/waveprim.hpp"

namespace {

using namespace support;

constexpr int capacity = 45'000;
constexpr std::size_t nth = 7000;

using numbers = std::vector<int>;
using input_type = decltype(wp::first(wp::span<int>{}, static_cast<int*>(nullptr)));

/// What a call leaves in its sequence output and its single result.
struct outcome {
  numbers output;
  int result;
};

struct algorithm {
  const char* name;
  wp::status (*call)(wp::context&, input_type, wp::span<int> output, int* result);
  outcome (*expected)(const numbers&);
  bool is_streaming = true;  // One launch, and next to no scratch.
  bool has_result = true;
  void (*settle)(numbers&, std::size_t length) = nullptr;  // Orders what may come in any order.
};

/// An entry for an algorithm that has several launches and only a sequence for its output.
algorithm reordering(const char* name, decltype(algorithm::call) call,
                     decltype(algorithm::expected) expected,
                     decltype(algorithm::settle) settle = nullptr) {
  return {name, call, expected, false, false, settle};
}

template <class Compare = std::less<>>
outcome sorted(const numbers& in) {
  return {gathered(in, stable_order(in, Compare{})), 0};
}

/// The bounds of segments of 1 to about 10,000 items.
struct fourth_power {
  __host__ __device__ int operator()(int i) const { return i * i * i * i; }
};

constexpr int segment_count = 15;

auto growing_segments() {
  return wp::offsets(wp::transformed(wp::counting(0, segment_count + 1), fourth_power{}));
}

/// Joins what `treat` makes of each of those segments.
outcome by_segment(const numbers& in, const std::function<numbers(const numbers&)>& treat) {
  outcome all{{}, 0};
  for (int i = 0; i < segment_count; ++i) {
    const auto bound = [&](int which) {
      return std::min<std::size_t>(fourth_power{}(which), in.size());
    };
    const numbers part = treat(slice(in, bound(i), bound(i + 1) - bound(i)));
    all.output.insert(all.output.end(), part.begin(), part.end());
  }
  return all;
}

template <std::size_t K>
numbers greatest(const numbers& in) {
  return then_untouched(sorted<std::greater<>>(in).output, K);
}

outcome selected(const numbers& input, const std::function<bool(std::size_t)>& keep) {
  outcome kept{{}, 0};
  for (std::size_t i = 0; i < input.size(); ++i) {
    if (keep(i)) {
      kept.output.push_back(input[i]);
      ++kept.result;
    }
  }
  return kept;
}

outcome run_heads(const numbers& in) {
  return selected(in, [&](std::size_t i) { return i == 0 || in[i - 1] != in[i]; });
}

const algorithm algorithms[] = {
    {"reduce",
     [](wp::context& ctx, input_type in, wp::span<int>, int* result) {
       return wp::reduce(ctx, in, result, 70'000, wp::plus{});
     },
     [](const numbers& in) {
       return outcome{{}, prefixes(70'000, in.begin(), in.size(), wp::plus{}).back()};
     }},
    {"minmax",
     [](wp::context& ctx, input_type in, wp::span<int>, int* result) {
       return wp::minmax(ctx, in, result, wp::discard);
     },
     [](const numbers& in) {
       return outcome{{}, prefixes(INT32_MAX, in.begin(), in.size(), wp::minimum{}).back()};
     }},
    {"arg_max",
     [](wp::context& ctx, input_type in, wp::span<int>, int* result) {
       return wp::arg_max(ctx, in, wp::discard, result);
     },
     [](const numbers& in) {
       const auto best = std::max_element(in.begin(), in.end());
       return outcome{{}, in.empty() ? -1 : static_cast<int>(best - in.begin())};
     }},
    {"exclusive_scan",
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::exclusive_scan(ctx, in, out, 70'000, wp::plus{}, wp::total_to(result));
     },
     [](const numbers& in) {
       const numbers all = prefixes(70'000, in.begin(), in.size(), wp::plus{});
       return outcome{slice(all, 0, in.size()), all.back()};
     }},
    {"select_if",
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::select_if(ctx, in, out, result, is_even{});
     },
     [](const numbers& in) { return selected(in, [&](std::size_t i) { return in[i] % 2 == 0; }); }},
    {"select",
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::select(ctx, in, wp::counting(0, in.size()), out, result, is_even{});
     },
     [](const numbers& in) { return selected(in, [](std::size_t i) { return i % 2 == 0; }); }},
    {"unique",
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::unique(ctx, in, out, result);
     },
     run_heads},
    {"unique_by_key",
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::unique_by_key(ctx, in, in, wp::discard, out, result);
     },
     run_heads},
    reordering(
        "radix_sort",
        [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
          return wp::radix_sort(ctx, in, out);
        },
        sorted<>),
    reordering(
        "sort",
        [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
          return wp::sort(ctx, in, out, wp::greater{});
        },
        sorted<std::greater<>>),
    reordering(
        "argsort",
        [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
          return wp::argsort(ctx, in, out);
        },
        [](const numbers& in) { return outcome{stable_order<int>(in, std::less{}), 0}; }),
    reordering(
        "merge_sort",
        [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
          return wp::merge_sort(ctx, in, out);
        },
        sorted<>),
    reordering(
        "merge_by_key",
        [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
          const auto half = wp::first(in, in.size() / 2);
          const auto keys = wp::counting(0, half.size());
          // So many tiles need scratch.
          return wp::merge_by_key(ctx, keys, half, keys, half, wp::discard, out, wp::tuning<64, 1>);
        },
        [](const numbers& in) {
          outcome twice{{}, 0};
          for (std::size_t i = 0; i < std::min<std::size_t>(in.size(), capacity / 2); ++i) {
            twice.output.insert(twice.output.end(), 2, in[i]);
          }
          return twice;
        }),
    reordering(
        "segmented_sort",
        [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
          return wp::segmented_sort(ctx, in, growing_segments(), out);
        },
        [](const numbers& in) {
          return by_segment(in, [](const numbers& part) { return sorted(part).output; });
        }),
    reordering(
        "top_k",
        [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
          return wp::top_k(ctx, in, out, wp::discard, 100);
        },
        [](const numbers& in) { return outcome{greatest<100>(in), 0}; }),
    reordering(
        "segmented_top_k",
        [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
          return wp::segmented_top_k(ctx, in, growing_segments(), out, wp::discard, 20);
        },
        [](const numbers& in) { return by_segment(in, greatest<20>); }),
    reordering(
        "nth_element",
        [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
          return wp::nth_element(ctx, in, out, std::min<std::size_t>(in.size() / 2, nth));
        },
        sorted<>,
        [](numbers& out, std::size_t length) {
          if (length > 0) {
            const auto middle = out.begin() + std::min(nth, length - 1);
            std::sort(out.begin(), middle);
            std::sort(middle + 1, out.begin() + length);
          }
        }),
    {"is_sorted",
     [](wp::context& ctx, input_type in, wp::span<int>, int* result) {
       return wp::is_sorted(ctx, in, result);
     },
     [](const numbers& in) { return outcome{{}, std::is_sorted(in.begin(), in.end()) ? 1 : 0}; }},
};

/// Hands out dirty, misaligned memory, and counts its calls.
struct counting_allocator {
  device_array<unsigned char> memory{1 << 21, 3};
  bool refuses = false;
  int allocations = 0;
  std::size_t outstanding = 0;

  void* allocate(std::size_t bytes, hipStream_t /*stream*/) {
    ++allocations;
    outstanding += refuses ? 0 : bytes;
    return refuses ? nullptr : memory.data() + memory.size() - bytes;
  }
  void deallocate(void* /*pointer*/, std::size_t bytes, hipStream_t /*stream*/) {
    outstanding -= bytes;
  }
};

class Rules : public testing::TestWithParam<algorithm> {
 protected:
  Rules() { refill(1, capacity); }

  void refill(std::uint64_t seed, int given_length) {
    values = random_runs<int>(capacity, 3, seed);
    input.assign(values);
    length.assign({given_length});
    output.assign(then_untouched<int>({}, capacity));
    values.resize(std::clamp(given_length, 0, capacity));
  }

  wp::status call(wp::context& ctx) const { return call(ctx, result.data()); }
  wp::status call(wp::context& ctx, int* to) const {
    return GetParam().call(ctx, wp::first(input.span(), length.data()), output.span(), to);
  }

  void expect_right(const device_array<int>& single) const {
    const outcome expected = GetParam().expected(values);
    numbers actual = output.read();
    if (GetParam().settle != nullptr) {
      GetParam().settle(actual, values.size());
    }
    EXPECT_TRUE(same(actual, then_untouched(expected.output, capacity))) << values.size();
    if (GetParam().has_result) {
      EXPECT_EQ(single.front(), expected.result) << values.size() << " items";
    }
  }

  void expect_nothing_written() const {
    EXPECT_TRUE(is_untouched(output));
    EXPECT_TRUE(is_untouched(result));
  }

  std::size_t scratch_for(std::size_t size) const {
    const auto [measured, bytes] = wp::scratch_bytes(wp::context{}, [&](wp::context& ctx) {
      const wp::span<int> nowhere{nullptr, size};
      return GetParam().call(ctx, wp::first(nowhere, static_cast<int*>(nullptr)),
                             {nullptr, size + capacity}, nullptr);
    });
    measured.check();
    return bytes;
  }

  stream queue;
  numbers values;
  device_array<int> input{capacity, 1};
  device_array<int> length{1};
  device_array<int> output{capacity, 2};
  device_array<int> result{1};
};

TEST_P(Rules, ADeviceSideLengthIsClampedAndMayBeOverwrittenByTheResult) {
  wp::context ctx{queue.get()};
  for (const int given : {-5, 0, 1, 5120, 10'240, 10'241, 30'000, capacity, INT32_MAX}) {
    for_each_schedule(3, [&] {
      refill(given, given);
      ASSERT_TRUE(succeeds(call(ctx, length.data())));
      expect_right(length);
    });
  }
}

TEST_P(Rules, ReplaysInAGraphWithEveryKindOfContext) {
  counting_allocator allocator;
  const device_array<unsigned char> buffer{scratch_for(capacity), 5};
  wp::context contexts[] = {wp::context{queue.get()},
                            {queue.get(), allocator},
                            {queue.get(), buffer.data(), buffer.size()}};
  for (wp::context& ctx : contexts) {
    ctx.reserve(buffer.size()).check();
    const graph captured{queue.get(), [&] { EXPECT_TRUE(succeeds(call(ctx))); }};
    for (const int given : {capacity, 12'000, 0, capacity - 1}) {
      refill(given, given);
      captured.replay();
      expect_right(result);
      // Eager calls on the same context may come between replays.
      refill(given + 1, capacity - given);
      ASSERT_TRUE(succeeds(call(ctx)));
      expect_right(result);
    }
  }
  EXPECT_EQ(allocator.allocations, 5);
  EXPECT_EQ(allocator.outstanding, 0U);
}

TEST_P(Rules, AFixedBufferMayHoldAnything) {
  device_array<unsigned char> buffer{scratch_for(capacity), 1};
  wp::context ctx{queue.get(), buffer.data(), buffer.size()};
  for (const int seed : {1, 2}) {
    buffer.assign(random_items<unsigned char>(buffer.size(), seed));
    refill(seed, capacity);
    ASSERT_TRUE(succeeds(call(ctx)));
    expect_right(result);
  }
}

TEST_P(Rules, ScratchNeverShrinksAsTheInputGrows) {
  std::size_t before = 0;
  for (std::size_t size = 0; size < INT32_MAX; size += size / 7 + 1) {
    const std::size_t bytes = scratch_for(size);
    ASSERT_GE(bytes, before) << size << " items";
    before = bytes;
  }
  EXPECT_GT(before, 0U);
  EXPECT_LT(before, GetParam().is_streaming ? std::size_t{8} << 20 : std::size_t{INT32_MAX} * 17);
}

TEST_P(Rules, TooLittleScratchWritesNothing) {
  const device_array<unsigned char> buffer{scratch_for(capacity) - 1};
  wp::context fixed{queue.get(), buffer.data(), buffer.size()};
  const std::string needed = std::to_string(buffer.size() + 1);
  EXPECT_TRUE(fails_with(call(fixed), wp::errc::scratch, {GetParam().name, needed.c_str()}));
  EXPECT_TRUE(is_untouched(buffer));

  counting_allocator allocator;
  allocator.refuses = true;
  wp::context borrowing{queue.get(), allocator};
  EXPECT_TRUE(fails_with(call(borrowing), wp::errc::scratch, {"allocator"}));
  expect_nothing_written();
}

TEST_P(Rules, GrowthDuringACaptureIsRefusedAndLeavesItValid) {
  wp::context ctx{queue.get()};
  const graph captured{queue.get(), [&] {
                         EXPECT_TRUE(fails_with(call(ctx), wp::errc::scratch, {"reserve"}));
                         check_hip(hipMemsetAsync(length.data(), 0, sizeof(int), queue.get()));
                       }};
  captured.replay();
  EXPECT_EQ(length.front(), 0);
  expect_nothing_written();
}

TEST_P(Rules, OverlapWritesNothing) {
  wp::context ctx{queue.get()};
  if (GetParam().has_result) {
    EXPECT_TRUE(fails_with(call(ctx, input.data() + capacity - 1), wp::errc::overlap));
  }
  if (!GetParam().expected(values).output.empty()) {
    const auto items = wp::first(wp::span{input.data(), capacity - 1}, length.data());
    const wp::span shifted{input.data() + 1, capacity - 1};
    EXPECT_TRUE(fails_with(GetParam().call(ctx, items, shifted, result.data()), wp::errc::overlap,
                           {"179996 bytes"}));
    if (GetParam().has_result) {
      EXPECT_TRUE(fails_with(call(ctx, output.data() + 9), wp::errc::overlap));
    }
  }
  wp::context in_the_input{queue.get(), input.data() + 100, 10'000};
  EXPECT_TRUE(fails_with(call(in_the_input), wp::errc::overlap, {"scratch"}));
  EXPECT_TRUE(holds(input, values));
  expect_nothing_written();
}

TEST_P(Rules, BadPointersAndLengthsWriteNothing) {
  wp::context ctx{queue.get()};
  const auto with_input = [&](wp::span<int> items) {
    return GetParam().call(ctx, wp::first(items, length.data()), output.span(), result.data());
  };
  auto* misaligned = reinterpret_cast<int*>(reinterpret_cast<char*>(input.data()) + 1);
  EXPECT_TRUE(fails_with(with_input({input.data(), -3}), wp::errc::length, {"-3"}));
  EXPECT_TRUE(fails_with(with_input({nullptr, 10}), wp::errc::configuration, {"null"}));
  EXPECT_TRUE(fails_with(with_input({misaligned, 10}), wp::errc::configuration, {"aligned"}));
  if (GetParam().has_result) {
    EXPECT_TRUE(fails_with(call(ctx, nullptr), wp::errc::configuration, {"null"}));
  }
  ctx.check_pointers(true);
  EXPECT_TRUE(fails_with(with_input({values.data(), 10}), wp::errc::device));
  expect_nothing_written();
  EXPECT_TRUE(succeeds(call(ctx)));
}

TEST_P(Rules, AnEarlierUnrelatedFailureDoesNotMatter) {
  wp::context ctx{queue.get()};
  ASSERT_NE(hipSetDevice(1'000'000), hipSuccess);
  ASSERT_TRUE(succeeds(call(ctx)));
  static_cast<void>(hipGetLastError());
  expect_right(result);
}

TEST_P(Rules, AFailedLaunchOrAllocationWritesNothingAndTheContextRecovers) {
  if (!wavesim::active()) {
    GTEST_SKIP() << "only the simulator can make calls fail";
  }
  wp::context ctx{queue.get()};
  wavesim::fail_allocation_after(0);
  const wp::status starved = call(ctx);
  EXPECT_TRUE(fails_with(starved, wp::errc::scratch));
  EXPECT_EQ(starved.hip_error(), hipErrorOutOfMemory);

  counting_allocator allocator;
  wp::context borrowing{queue.get(), allocator};
  for (wp::context* failing : {&ctx, &borrowing}) {
    wavesim::fail_launch_after(0);
    const wp::status failed = call(*failing);
    EXPECT_TRUE(fails_with(failed, wp::errc::runtime, {GetParam().name, "launch"}));
    EXPECT_EQ(failed.hip_error(), hipErrorLaunchFailure);
  }
  EXPECT_EQ(allocator.outstanding, 0U);
  expect_nothing_written();
  ASSERT_TRUE(succeeds(call(ctx)));
  expect_right(result);
}

TEST_P(Rules, NeverWaitsAndOnceWarmOnlyLaunches) {
  if (!wavesim::active()) {
    GTEST_SKIP() << "only the simulator counts calls";
  }
  wavesim::reset_counters();
  wp::context ctx{queue.get()};
  EXPECT_EQ(wavesim::read_counters().allocations, 0U);
  call(ctx).check();
  EXPECT_EQ(wavesim::read_counters().host_waits, 0U);
  wavesim::reset_counters();
  call(ctx).check();
  const wavesim::counters warm = wavesim::read_counters();
  if (GetParam().is_streaming) {
    EXPECT_EQ(warm.launches + warm.memsets, 1U);
  }
  EXPECT_EQ(warm.allocations + warm.frees + warm.copies + warm.host_waits, 0U);
}

INSTANTIATE_TEST_SUITE_P(Every, Rules, testing::ValuesIn(algorithms),
                         [](const auto& entry) { return std::string{entry.param.name}; });

}  // namespace
