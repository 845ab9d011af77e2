// What the calls across ranks promise beyond their results: refusals, order, and what MPI gets.
#pragma once

#include "mpi/results_test.hpp"

namespace support {

/// A sort of pairs in which `spoil` may change this rank's arguments.
struct spoilable_sort {
  device_array<int> keys{drawn(100, 50)};
  device_array<int> keys_out{100};
  device_array<int> values_out{100};
  wp::span<int> values = keys.span();
  wp::span<int> target = keys_out.span();

  wp::status run(wp::context& ctx) const {
    return wp::mpi::sort_by_key(ctx, world, keys.span(), values, target, values_out.span());
  }

  void expect_refused(wp::context& ctx, wp::errc code, const char* reason) const {
    const std::string rank =
        "waveprim::mpi::sort_by_key: rank " + std::to_string(rank_count() / 2) + ": ";
    EXPECT_TRUE(fails_with(run(ctx), code, {rank.c_str(), reason}));
    EXPECT_TRUE(is_untouched(keys_out));
    EXPECT_TRUE(is_untouched(values_out));
  }
};

TEST(Refusals, OfOneRankReachAllAndWriteNothing) {
  const bool is_culprit = own_rank() >= rank_count() / 2;  // The lowest one is named.
  wp::context ctx;
  spoilable_sort sort;
  sort.target = {sort.keys_out.data(), is_culprit ? 99 : 100};
  sort.expect_refused(ctx, wp::errc::length, "room for 99");
  sort.target = is_culprit ? sort.values_out.span() : sort.keys_out.span();
  sort.expect_refused(ctx, wp::errc::overlap, "overlap");
  sort.target = {is_culprit ? nullptr : sort.keys_out.data(), 100};
  sort.expect_refused(ctx, wp::errc::configuration, "null");
  sort.target = sort.keys_out.span();

  managed_allocator allocator{0, is_culprit && rank_count() > 1};
  wp::context starved{nullptr, allocator};
  if (rank_count() > 1) {
    sort.expect_refused(starved, wp::errc::scratch, "the allocator refused");
  }

  const stream own_stream;
  wp::context on_stream{own_stream.get()};
  wp::status outcome;
  if (is_culprit) {
    const graph nothing{own_stream.get(), [&] { outcome = sort.run(on_stream); }};
  } else {
    outcome = sort.run(on_stream);
  }
  EXPECT_TRUE(fails_with(outcome, wp::errc::configuration, {"is being captured"}));
  EXPECT_TRUE(succeeds(sort.run(ctx)));
}

TEST(Refusals, NameRanksThatDisagree) {
  if (rank_count() == 1) {
    GTEST_SKIP() << "it takes two";
  }
  const bool differs = own_rank() == rank_count() - 1;
  const std::string rank = "rank " + std::to_string(rank_count() - 1);
  const auto expect = [&](const wp::status& outcome, const char* what) {
    EXPECT_TRUE(fails_with(outcome, wp::errc::configuration, {what, rank.c_str()}));
  };
  wp::context ctx;
  const device_array<int> in{drawn(100, 50)};
  const device_array<int> out{10};
  const device_array<short> counts{10};
  const device_array<std::uint64_t> indices{10};
  expect(wp::mpi::top_k(ctx, world, in.span(), out.span(), indices.span(),
                        std::size_t{differs ? 4U : 5U}),
         "k is 4");
  expect(wp::mpi::histogram_even(ctx, world, in.span(), wp::span{counts.data(), differs ? 9 : 10},
                                 0, 50),
         "bins is 9");
  expect(wp::mpi::histogram_even(ctx, world, in.span(), counts.span(), 0, differs ? 51 : 50),
         "upper bound is 51");
  expect(differs ? wp::mpi::min(ctx, world, in.span(), out.data())
                 : wp::mpi::max(ctx, world, in.span(), out.data()),
         "called mpi::min");
  const wp::span<affine> no_functions;
  const wp::span<float> no_floats;
  const device_array<affine> function{1};
  expect(differs ? wp::mpi::exclusive_scan(ctx, world, no_functions, no_functions,
                                           wp::on_device(function.data()), compose{},
                                           wp::total_to(function.data()))
                 : wp::mpi::exclusive_scan(ctx, world, no_floats, no_floats, 0.0F, wp::plus{},
                                           wp::total_to(reinterpret_cast<float*>(out.data()))),
         "the item size is 8");
  const auto sum = [&](wp::context& given) {
    return wp::mpi::sum(given, world, in.span(), out.data());
  };
  expect(differs ? wp::scratch_bytes(ctx, sum).status : sum(ctx), "within scratch_bytes");
  EXPECT_TRUE(is_untouched(out));
  EXPECT_TRUE(is_untouched(counts));
}

/// Multiplies odd numbers, and tells of any other.
struct multiply_odd {
  int* has_seen_garbage;

  __device__ unsigned operator()(unsigned a, unsigned b) const {
    if (a % 2 == 0 || b % 2 == 0) {
      *has_seen_garbage = 1;
    }
    return a * b;
  }
};

TEST(Failures, OfOneGpuReachAllAndNoFunctorSeesTheirGarbage) {
  if (!wavesim::active()) {
    GTEST_SKIP() << "only the simulator fails on request";
  }
  const int culprit = rank_count() / 2;
  const std::string rank = "rank " + std::to_string(culprit);
  wp::context ctx;
  const auto fail_each_launch = [&](const std::function<wp::status()>& call) {
    wavesim::reset_counters();
    EXPECT_TRUE(succeeds(call()));
    std::uint64_t launches = wavesim::read_counters().launches;
    MPI_Bcast(&launches, 1, MPI_UINT64_T, culprit, world);
    for (unsigned point = 0; point < launches; ++point) {
      if (own_rank() == culprit) {
        wavesim::fail_launch_after(point);
      }
      EXPECT_TRUE(fails_with(call(), wp::errc::runtime, {rank.c_str()})) << "launch " << point;
    }
  };
  const device_array<unsigned> odd{std::vector<unsigned>(100, 3)};
  const device_array<unsigned> product{1};
  const device_array<int> has_seen_garbage{std::vector<int>{0}};
  fail_each_launch([&] {
    return wp::mpi::reduce(ctx, world, odd.span(), product.data(), 1U,
                           multiply_odd{has_seen_garbage.data()});
  });
  EXPECT_EQ(has_seen_garbage.front(), 0);

  const spoilable_sort sort;
  fail_each_launch([&] { return sort.run(ctx); });
  const device_array<std::uint64_t> indices{100};
  fail_each_launch([&] {
    return wp::mpi::top_k(ctx, world, sort.keys.span(), sort.target, indices.span(),
                          std::size_t{100});
  });
}

TEST(Refusals, CountTheItemsOfAllRanks) {
  wp::context ctx;
  const device_array<int> in{std::vector<int>(32'768 / rank_count() + 1)};
  const device_array<short> counts{4};
  EXPECT_TRUE(fails_with(wp::mpi::histogram_even(ctx, world, in.span(), counts.span(), 0, 4),
                         wp::errc::length, {"rank 0", "counts may reach"}));
}

TEST(Refusals, OfBadCommunicatorsAndSettingsAreLocal) {
  wp::context ctx;
  const device_array<int> sum{1};
  EXPECT_TRUE(fails_with(wp::mpi::sum(ctx, MPI_COMM_NULL, wp::span<int>{}, sum.data()),
                         wp::errc::configuration, {"null"}));
  EXPECT_TRUE(fails_with(wp::mpi::configure(world, {wp::mpi::pointers::staged, 7}),
                         wp::errc::configuration, {"message_bytes"}));
}

TEST(Calls, FollowTheStreamAndReadADeviceSideLength) {
  const stream own_stream;
  wp::context ctx{own_stream.get()};
  const device_array<int> items{std::vector<int>(50, 2)};
  const device_array<int> word{1};
  // Nothing has waited for this copy, and the result then takes the length's place.
  const device_array<int> length{std::vector<int>{own_rank()}};
  check_hip(hipMemcpyAsync(word.data(), length.data(), sizeof(int), hipMemcpyDeviceToDevice,
                           own_stream.get()));
  EXPECT_TRUE(
      succeeds(wp::mpi::sum(ctx, world, wp::first(items.span(), word.data()), word.data())));
  EXPECT_EQ(word.front(), rank_count() * (rank_count() - 1));
}

TEST(Calls, KeepToADuplicateOfAnyCommunicator) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(world, own_rank() % 2, -own_rank(), &half);
  int members = 0;
  MPI_Comm_size(half, &members);
  wp::context ctx;
  const device_array<int> ones{std::vector<int>{1, 1}};
  const device_array<int> sum{1};
  counted_traffic() = {};
  EXPECT_TRUE(succeeds(wp::mpi::sum(ctx, half, ones.span(), sum.data())));
  EXPECT_EQ(sum.front(), 2 * members);
  const std::vector<MPI_Comm> used = counted_traffic().communicators;
  EXPECT_FALSE(used.empty());
  EXPECT_EQ(std::count(used.begin(), used.end(), half), 0);
  MPI_Comm_free(&half);
}

TEST(Calls, FitTheScratchThatWasMeasured) {
  const spoilable_sort sort;
  const wp::scratch_size needed =
      wp::scratch_bytes(wp::context{}, [&](wp::context& ctx) { return sort.run(ctx); });
  EXPECT_TRUE(succeeds(needed.status));
  EXPECT_TRUE(is_untouched(sort.keys_out));
  const device_array<char> buffer{needed.bytes, 1};
  wp::context ctx{nullptr, buffer.data(), needed.bytes};
  EXPECT_TRUE(succeeds(sort.run(ctx)));
}

TEST(Calls, HandMpiTheDevicesPointersWhereItTakesThem) {
  // Odd ranks go on staging, which the others need not know.
  const bool is_direct = own_rank() % 2 == 0;
  const with_settings direct{
      {is_direct ? wp::mpi::pointers::device : wp::mpi::pointers::staged, 256}};
  managed_allocator allocator;
  wp::context ctx{nullptr, allocator};
  const division part = division::by([](int rank) { return 150 + 40 * rank; });
  expect_sorted_pairs(ctx, part, drawn(part.total, 90), memory_kind::managed);
  expect_top_k(ctx, part, drawn(part.total, 90), 100);

  const device_array<int> keys{part.of(drawn(part.total, 90)), 0, memory_kind::managed};
  const device_array<int> values{part.of(drawn(part.total, 90)), 0, memory_kind::managed};
  const device_array<short> counts{90};
  EXPECT_TRUE(succeeds(wp::mpi::histogram_even(ctx, world, keys.span(), counts.span(), 0, 90)));
  const std::vector<short> bins = counts.read();
  EXPECT_EQ(std::accumulate(bins.begin(), bins.end(), std::size_t{0}), part.total);

  counted_traffic() = {};
  EXPECT_TRUE(succeeds(
      wp::mpi::sort_by_key(ctx, world, keys.span(), values.span(), keys.span(), values.span())));
  const auto lies_in_keys = [&](const void* source) {
    return keys.data() <= source && source < keys.data() + keys.size();
  };
  const std::vector<const void*>& sources = counted_traffic().sources;
  EXPECT_EQ(std::any_of(sources.begin(), sources.end(), lies_in_keys),
            is_direct && rank_count() > 1);
}

/// The figures of docs/guide/mpi.md. WAVEPRIM_TEST_PART sets the pairs on each rank.
TEST(Costs, OfASortStayWithinTheirBounds) {
  const char* given = std::getenv("WAVEPRIM_TEST_PART");
  const std::size_t size = given != nullptr ? std::strtoull(given, nullptr, 10) : 40'000;
  const division part = division::by([&](int) { return size; });
  // A communicator of its own has the default settings, and has pinned nothing yet.
  MPI_Comm fresh = MPI_COMM_NULL;
  MPI_Comm_dup(world, &fresh);
  wp::detail::channel* channel = nullptr;
  EXPECT_TRUE(succeeds(wp::detail::channel::of(fresh, "the test", channel)));
  auto patterns = key_patterns(part.total);
  patterns[0] = drawn(part.total, INT_MAX);
  const char* names[] = {"random", "equal", "ascending", "descending"};
  for (std::size_t pattern = 0; pattern < patterns.size(); ++pattern) {
    const device_array<int> keys{part.of(patterns[pattern])};
    const device_array<int> values{part.of(patterns[pattern])};
    managed_allocator allocator;
    wp::context ctx{nullptr, allocator};
    counted_traffic() = {};
    EXPECT_TRUE(succeeds(
        wp::mpi::sort_by_key(ctx, fresh, keys.span(), values.span(), keys.span(), values.span())));

    const auto own_bytes = static_cast<double>(2 * size * sizeof(int));
    const traffic counted = counted_traffic();
    // Each round has one all-to-all, and so has the exchange.
    double most[] = {static_cast<double>(counted.sent) / own_bytes,
                     1 + static_cast<double>(allocator.most + channel->pinned_bytes()) / own_bytes,
                     static_cast<double>(counted.all_to_alls) - 1};
    MPI_Allreduce(MPI_IN_PLACE, most, 3, MPI_DOUBLE, MPI_MAX, world);
    EXPECT_LE(most[0], 1.05);
    EXPECT_LE(most[1], 3);
    EXPECT_LE(most[2], std::log(part.total) / std::log(4.0 / 3));
    if (own_rank() == 0) {
      std::printf("%d ranks of %zu pairs, %s: sent %.3f, held %.2f, %.0f rounds\n", rank_count(),
                  size, names[pattern], most[0], most[1], most[2]);
    }
    EXPECT_TRUE(holds(values, keys.read()));
    std::sort(patterns[pattern].begin(), patterns[pattern].end());
    EXPECT_TRUE(holds(keys, part.of(patterns[pattern])));
  }
  MPI_Comm_free(&fresh);
}

}  // namespace support
