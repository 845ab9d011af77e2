// Each call across ranks gives what the one-GPU call gives on the joined input.
#pragma once

#include "mpi/ranks.hpp"

namespace support {

TEST(AcrossRanks, ReduceInOrder) {
  wp::context ctx;
  for_each_division([&](division part) {
    const auto whole = drawn_functions(part.total);
    const device_array<affine> all{whole};
    const device_array<affine> mine{part.of(whole)};
    const device_array<affine> expected{1};
    const device_array<affine> result{1};
    EXPECT_TRUE(succeeds(wp::reduce(ctx, all.span(), expected.data(), affine{3, 5}, compose{})));
    EXPECT_TRUE(
        succeeds(wp::mpi::reduce(ctx, world, mine.span(), result.data(), affine{3, 5}, compose{})));
    EXPECT_TRUE(holds(result, expected.read()));
  });
}

TEST(AcrossRanks, FindSumsAndExtremes) {
  wp::context ctx;
  for_each_division([&](division part) {
    const auto whole = drawn(part.total, 200);
    const device_array<int> mine{part.of(whole)};
    const device_array<int> values{5};
    const device_array<unsigned> indices{2};
    EXPECT_TRUE(succeeds(wp::mpi::sum(ctx, world, mine.span(), values.data())));
    EXPECT_TRUE(succeeds(wp::mpi::min(ctx, world, mine.span(), values.data() + 1)));
    EXPECT_TRUE(succeeds(wp::mpi::max(ctx, world, mine.span(), values.data() + 2)));
    EXPECT_TRUE(
        succeeds(wp::mpi::arg_min(ctx, world, mine.span(), values.data() + 3, indices.data())));
    EXPECT_TRUE(
        succeeds(wp::mpi::arg_max(ctx, world, mine.span(), values.data() + 4, indices.data() + 1)));

    // The host is the reference here, which spares five kernels.
    const auto least = std::min_element(whole.begin(), whole.end());
    const auto greatest = std::max_element(whole.begin(), whole.end());
    const int low = whole.empty() ? INT_MAX : *least;
    const int high = whole.empty() ? INT_MIN : *greatest;
    const auto index_of = [&](auto found) {
      return whole.empty() ? ~0U : static_cast<unsigned>(found - whole.begin());
    };
    EXPECT_TRUE(
        holds(values, {std::accumulate(whole.begin(), whole.end(), 0), low, high, low, high}));
    EXPECT_TRUE(holds(indices, {index_of(least), index_of(greatest)}));
  });
}

TEST(AcrossRanks, ScanInOrderAndInPlace) {
  wp::context ctx;
  for_each_division([&](division part) {
    const auto whole = drawn_functions(part.total);
    const device_array<affine> all{whole};
    const device_array<affine> mine{part.of(whole)};
    const device_array<affine> totals{2};
    constexpr auto as_affine = wp::accumulate_as<affine>;
    EXPECT_TRUE(succeeds(
        wp::inclusive_scan(ctx, all.span(), all.span(), compose{}, as_affine, wp::reproducible)));
    EXPECT_TRUE(succeeds(wp::mpi::inclusive_scan(ctx, world, mine.span(), mine.span(), compose{})));
    EXPECT_TRUE(holds(mine, part.of(all.read())));

    const device_array<affine> start{std::vector<affine>{{3, 5}}};
    const auto initial = wp::on_device(start.data());
    EXPECT_TRUE(succeeds(wp::exclusive_scan(ctx, all.span(), all.span(), initial, compose{},
                                            wp::total_to(totals.data()))));
    EXPECT_TRUE(succeeds(wp::mpi::exclusive_scan(ctx, world, mine.span(), mine.span(), initial,
                                                 compose{}, wp::total_to(totals.data() + 1))));
    EXPECT_TRUE(holds(mine, part.of(all.read())));
    EXPECT_TRUE(holds(totals, std::vector<affine>(2, totals.front())));
  });
}

TEST(AcrossRanks, RepeatFloatBitsUnderAnySchedule) {
  wp::context ctx;
  const division part = division::by([](int rank) { return rank == 1 ? 40'000 : 500; });
  std::vector<float> whole = drawn<float>(part.total, 1000);
  for (float& item : whole) {
    item = 1 / (item + 1);
  }
  const device_array<float> mine{part.of(whole)};
  std::vector<float> first;
  for_each_schedule(3, [&] {
    const device_array<float> out{part.size() + 1};
    EXPECT_TRUE(succeeds(
        wp::mpi::exclusive_scan(ctx, world, mine.span(), wp::span{out.data(), part.size()}, 0.0F,
                                wp::plus{}, wp::total_to(out.data() + part.size()))));
    first = first.empty() ? out.read() : first;
    EXPECT_TRUE(holds(out, first));
  });
  float on_first_rank = first.back();
  MPI_Bcast(&on_first_rank, 1, MPI_FLOAT, 0, world);
  EXPECT_EQ(first.back(), on_first_rank);
  EXPECT_NEAR(first.back(), std::accumulate(whole.begin(), whole.end(), 0.0), 1e-3);
}

TEST(AcrossRanks, CountIntoBins) {
  wp::context ctx;
  const with_settings chunked{{wp::mpi::pointers::staged, 100}};
  for_each_division([&](division part) {
    const auto whole = drawn(part.total, 120);
    const device_array<int> all{whole};
    const device_array<int> mine{part.of(whole)};
    const device_array<std::uint64_t> expected{33};
    const device_array<short> counts{33};
    EXPECT_TRUE(succeeds(wp::histogram_even(ctx, all.span(), expected.span(), 5, 104)));
    EXPECT_TRUE(succeeds(wp::mpi::histogram_even(ctx, world, mine.span(), counts.span(), 5, 104)));
    const std::vector<std::uint64_t> wide = expected.read();
    EXPECT_TRUE(holds(counts, std::vector<short>(wide.begin(), wide.end())));
  });
}

/// Random keys with many ties, all equal, ascending, and descending.
inline std::vector<std::vector<int>> key_patterns(std::size_t size) {
  std::vector<int> ascending(size);
  std::iota(ascending.begin(), ascending.end(), -100);
  return {drawn(size, 90),
          std::vector<int>(size, 7),
          ascending,
          {ascending.rbegin(), ascending.rend()}};
}

inline void expect_sorted_pairs(wp::context& ctx, division part, const std::vector<int>& keys,
                                memory_kind kind = memory_kind::device) {
  std::vector<int> places(keys.size());
  std::iota(places.begin(), places.end(), 0);
  const device_array<int> all_keys{keys};
  const device_array<int> all_values{places};
  const device_array<int> my_keys{part.of(keys), 0, kind};
  const device_array<int> my_values{part.of(places)};
  const device_array<int> values_out{part.size(), 0, kind};
  EXPECT_TRUE(succeeds(wp::sort_by_key(ctx, all_keys.span(), all_values.span(), all_keys.span(),
                                       all_values.span())));
  EXPECT_TRUE(succeeds(wp::mpi::sort_by_key(ctx, world, my_keys.span(), my_values.span(),
                                            my_keys.span(), values_out.span())));
  EXPECT_TRUE(holds(my_keys, part.of(all_keys.read())));
  EXPECT_TRUE(holds(values_out, part.of(all_values.read())));
}

TEST(AcrossRanks, SortStably) {
  wp::context ctx;
  for_each_division([&](division part) {
    for (const auto& keys : key_patterns(part.total)) {
      expect_sorted_pairs(ctx, part, keys);
    }
  });
}

TEST(AcrossRanks, SortInChunksByMergingOrSortingAgain) {
  wp::context ctx;
  // The last rank's limit is the least, and no multiple of an item.
  const with_settings chunked{
      {wp::mpi::pointers::staged, own_rank() == rank_count() - 1 ? 70U : 5000U}};
  const division part = division::by([](int rank) { return 200 + 50 * rank; });
  counted_traffic() = {};
  by_each_method([&] { expect_sorted_pairs(ctx, part, drawn(part.total, 90)); });
  EXPECT_EQ(counted_traffic().longest_message, rank_count() > 1 ? 64U : 0U);
}

struct entry {
  float score;
  int number;
};

struct by_score {
  __device__ bool operator()(const entry& a, const entry& b) const { return a.score < b.score; }
};

inline std::vector<entry> entries_of(const std::vector<float>& scores) {
  std::vector<entry> entries;
  entries.reserve(scores.size());
  for (const float score : scores) {
    entries.push_back({score, static_cast<int>(entries.size())});
  }
  return entries;
}

TEST(AcrossRanks, SortRecordsByAComparatorIntoAView) {
  wp::context ctx;
  for_each_division([&](division part) {
    const auto whole = entries_of(drawn<float>(part.total, 50));
    const device_array<entry> all{whole};
    const device_array<entry> mine{part.of(whole)};
    const device_array<entry> out{part.size()};
    EXPECT_TRUE(succeeds(wp::sort(ctx, all.span(), all.span(), by_score{}, wp::descending)));
    EXPECT_TRUE(succeeds(wp::mpi::sort(ctx, world, mine.span(), wp::reversed(out.span()),
                                       by_score{}, wp::descending)));
    const auto expected = part.of(all.read());
    EXPECT_TRUE(holds(out, std::vector<entry>(expected.rbegin(), expected.rend())));
  });
}

struct labelled {
  int label;

  labelled() = default;
  __device__ explicit labelled(long long number) : label(static_cast<int>(number)) {}
};

TEST(AcrossRanks, SortWithATileTooLargeToMergeIntoItemsMadeExplicitly) {
  wp::context ctx;
  const division part = division::by([](int rank) { return 100 + rank; });
  std::vector<long long> whole = drawn<long long>(part.total, 1000);
  const device_array<long long> mine{part.of(whole)};
  const device_array<labelled> labels{part.size()};
  EXPECT_TRUE(succeeds(wp::mpi::sort_by_key(ctx, world, mine.span(), mine.span(), wp::discard,
                                            labels.span(), wp::tuning<256, 20>)));
  std::sort(whole.begin(), whole.end());
  const std::vector<labelled> got = labels.read();
  const std::vector<long long> expected = part.of(whole);
  EXPECT_TRUE(std::equal(got.begin(), got.end(), expected.begin(),
                         [](labelled item, long long number) { return item.label == number; }));
}

TEST(AcrossRanks, SortKeepsEveryItemIfTheOrderContradictsItself) {
  wp::context ctx;
  const division part = division::by([](int) { return 150; });
  for (const int every : {2, 3, 7}) {
    std::vector<float> scores = drawn<float>(part.total, 1000);
    for (std::size_t i = 0; i < scores.size(); i += every) {
      scores[i] = NAN;
    }
    const device_array<entry> mine{part.of(entries_of(scores))};
    EXPECT_TRUE(
        succeeds(wp::mpi::sort(ctx, world, mine.span(), mine.span(), by_score{}, wp::descending)));
    std::vector<int> seen(part.total);
    for (const entry& item : mine.read()) {
      ++seen.at(item.number);
    }
    MPI_Allreduce(MPI_IN_PLACE, seen.data(), static_cast<int>(seen.size()), MPI_INT, MPI_SUM,
                  world);
    EXPECT_EQ(seen, std::vector<int>(part.total, 1));
  }
}

inline void expect_top_k(wp::context& ctx, division part, const std::vector<int>& whole,
                         std::size_t k) {
  const device_array<int> all{whole};
  const device_array<int> mine{part.of(whole)};
  const std::size_t room = std::min(k, part.total) + 1;
  const device_array<int> expected{room};
  const device_array<int> best{room};
  const device_array<std::uint64_t> expected_indices{room};
  const device_array<std::uint64_t> indices{room};
  EXPECT_TRUE(succeeds(wp::top_k_by_key(ctx, all.span(), wp::counting(std::uint64_t{0}, part.total),
                                        expected.span(), expected_indices.span(), k)));
  EXPECT_TRUE(succeeds(wp::mpi::top_k(ctx, world, mine.span(), best.span(), indices.span(), k)));
  EXPECT_TRUE(holds(best, expected.read()));
  EXPECT_TRUE(holds(indices, expected_indices.read()));
}

TEST(AcrossRanks, PickTheBest) {
  wp::context ctx;
  const with_settings chunked{{wp::mpi::pointers::staged, 512}};
  for_each_division([&](division part) {
    expect_top_k(ctx, part, drawn(part.total, 90), 100);
    expect_top_k(ctx, part, std::vector<int>(part.total, 7), 3);
    expect_top_k(ctx, part, drawn(part.total, 90), part.total < 500 ? SIZE_MAX : 0);
  });
}

/// `reduce(keys, values, keys_output, values_output, count, across...)` makes either call.
template <class Value, class Result, class Reduce>
void expect_joined_runs(division part, const std::vector<int>& keys,
                        const std::vector<Value>& values, Reduce reduce) {
  const device_array<int> all_keys{keys};
  const device_array<Value> all_values{values};
  const device_array<int> expected_keys{part.total};
  const device_array<Result> expected{part.total};
  const device_array<std::uint64_t> count{1};
  EXPECT_TRUE(succeeds(reduce(std::false_type{}, all_keys.span(), all_values.span(),
                              expected_keys.span(), expected.span(), count.data())));

  const auto runs_before = [&](std::size_t end) {
    std::vector<int> earlier(keys.begin(), keys.begin() + end);
    return static_cast<std::size_t>(std::unique(earlier.begin(), earlier.end()) - earlier.begin());
  };
  const division own_runs{runs_before(part.begin), runs_before(part.end), 0};
  const device_array<int> my_keys{part.of(keys)};
  const device_array<Value> my_values{part.of(values)};
  const device_array<int> keys_out{2};
  const device_array<Result> out{part.size()};
  EXPECT_TRUE(succeeds(reduce(std::true_type{}, my_keys.span(), my_values.span(), keys_out.span(),
                              out.span(), count.data())));
  EXPECT_EQ(count.front(), own_runs.size());
  EXPECT_TRUE(holds(keys_out, then_untouched(own_runs.of(expected_keys.read()), 2)));
  EXPECT_TRUE(holds(out, then_untouched(own_runs.of(expected.read()), part.size())));
}

TEST(AcrossRanks, JoinRunsThatCrossRanks) {
  wp::context ctx;
  const auto with = [&](auto op) {
    return [&ctx, op](auto is_across, auto... arguments) {
      if constexpr (is_across) {
        return wp::mpi::reduce_by_key(ctx, world, arguments..., op);
      } else {
        return wp::reduce_by_key(ctx, arguments..., op, wp::reproducible);
      }
    };
  };
  for_each_division([&](division part) {
    for (const std::size_t run : {1, 100, 700, 100'000}) {
      std::vector<int> keys(part.total);
      std::generate(keys.begin(), keys.end(),
                    [run, i = std::size_t{0}]() mutable { return i++ / run % 2; });
      expect_joined_runs<affine, affine>(part, keys, drawn_functions(part.total), with(compose{}));
      expect_joined_runs<int, int>(part, keys, drawn(part.total, 500), with(wp::op::arg_max{}));
    }
  });
}

}  // namespace support
