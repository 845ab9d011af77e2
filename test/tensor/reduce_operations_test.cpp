// Each operation of reduce_axis, and each kind of item, against a plain loop on the host.
#include "estimates.hpp"
#include "reducing.hpp"

namespace {

using namespace support;
using namespace estimates;
using wp::bfloat16;

/// From `low` to `high`, in `steps` steps. If `special`, a few are NaN, infinite or -0.
reals random_reals(std::size_t size, double low, double high, bool special = false,
                   int steps = 1000) {
  random_bits random{size};
  const double specials[] = {not_a_number, -not_a_number, infinity, -infinity, -0.0};
  reals items;
  while (items.size() < size) {
    const double value = low + (high - low) * static_cast<double>(random.below(steps + 1)) / steps;
    items.push_back(special && random.below(150) == 0 ? specials[random.below(5)] : value);
  }
  return items;
}

using reference = estimate (*)(const reals&);

template <class T, class Result, class Operation>
void expect_close(const layout_case& layout, const wp::axis_plan& plan, const reals& items,
                  Operation operation, reference expected) {
  wp::context ctx;
  const reduction_case<T> given{layout, from_reals<T>(items)};
  const auto output = given.template output<Result>();
  const wp::status outcome =
      wp::reduce_axis(ctx, given.input.view(), output.view(), given.axes, operation, plan);
  if (given.length == 0 && wp::detail::is_any_of<Operation, wp::op::min, wp::op::max>) {
    ASSERT_TRUE(fails_with(outcome, wp::errc::length, {"empty axis"}));
    ASSERT_TRUE(is_untouched(output.memory()));
    return;
  }
  ASSERT_TRUE(succeeds(outcome));
  ASSERT_TRUE(is_close(output.read(),
                       given.expected([&](const auto& group) { return expected(as_reals(group)); }),
                       given.length));
}

/// On all layouts, in turn with and without special values.
template <class T, class Result = T, class Operation>
void expect_close_everywhere(Operation operation, reference expected, double low = -4,
                             double high = 5) {
  bool special = false;
  for_each_layout(64, [&](const layout_case& layout, const wp::axis_plan& plan) {
    special = !special && wp::detail::is_float<T>;
    expect_close<T, Result>(layout, plan, random_reals(layout.size(), low, high, special),
                            operation, expected);
  });
}

layout_case one_row(std::size_t length) {
  return {arrange({static_cast<std::int64_t>(length)}), {0}};
}

/// On one row, under each routine.
template <class T, class Operation>
void expect_close_on(const reals& row, Operation operation, reference expected) {
  SCOPED_TRACE(testing::PrintToString(row));
  for_each_routine(one_row(row.size()), [&](const layout_case& layout, const wp::axis_plan& plan) {
    expect_close<T, T>(layout, plan, row, operation, expected);
  });
}

TEST(AxisOperations, Sum) {
  expect_close_everywhere<float>(wp::op::sum{}, sum);
  expect_close_everywhere<double>(wp::op::sum{}, sum);
  expect_close_everywhere<bfloat16>(wp::op::sum{}, sum);
  expect_close_on<float>({}, wp::op::sum{}, sum);
  expect_close_on<float>({-0.0, -0.0}, wp::op::sum{}, sum);
}

TEST(AxisOperations, Mean) {
  expect_close_everywhere<wp::half>(wp::op::mean{}, mean);
  expect_close_on<wp::half>({60'000, 60'000}, wp::op::mean{}, mean);
  expect_close_on<wp::half>({}, wp::op::mean{}, mean);
}

TEST(AxisOperations, Product) {
  expect_close_everywhere<float>(wp::op::product{}, product, 0.97, 1.03);
  expect_close_on<float>({}, wp::op::product{}, product);
}

TEST(AxisOperations, MinAndMax) {
  expect_close_everywhere<float>(wp::op::max{}, extreme<true>, -9, -1);
  expect_close_everywhere<wp::half>(wp::op::min{}, extreme<false>, 1, 9);
  for (const reals& row :
       {reals{}, {1, not_a_number, 3, not_a_number}, {-infinity, -infinity}, {-0.0, 0.0, -0.0}}) {
    expect_close_on<float>(row, wp::op::max{}, extreme<true>);
  }
}

TEST(AxisOperations, MaxAbs) {
  expect_close_everywhere<bfloat16>(wp::op::max_abs{}, max_abs, -5, 4);
  expect_close_everywhere<std::int8_t, int>(wp::op::max_abs{}, max_abs, -128, 100);
}

TEST(AxisOperations, Variance) {
  expect_close_everywhere<float>(wp::op::variance{}, variance<0>, 9990, 10'010);
  expect_close_everywhere<float>(wp::op::variance{1}, variance<1>);
  expect_close_on<float>(reals(77, 1e30), wp::op::variance{},
                         [](const reals&) { return estimate{0}; });
  expect_close_on<float>({5}, wp::op::variance{1}, variance<1>);
}

TEST(AxisOperations, VarianceWithItsMean) {
  wp::context ctx;
  for_each_layout(32, [&](const layout_case& layout, const wp::axis_plan& plan) {
    const reduction_case<double> given{layout, random_reals(layout.size(), -4, 50)};
    const auto variances = given.output<double>(1);
    const auto means = given.output<float>(2);
    ASSERT_TRUE(succeeds(wp::reduce_axis(ctx, given.input.view(), variances.view(), means.view(),
                                         given.axes, wp::op::variance{}, plan)));
    ASSERT_TRUE(is_close(variances.read(), given.expected(variance<0>), given.length));
    ASSERT_TRUE(is_close(means.read(), given.expected(mean), given.length));
  });
}

TEST(AxisOperations, L2Norm) {
  expect_close_everywhere<float>(wp::op::l2_norm{}, l2_norm);
  for (const double size : {1e-37, 1e-25, 1e-10, 1e-9, 1e18, 1e19, 1e37}) {
    expect_close_on<float>({3 * size, -4 * size, size / 4}, wp::op::l2_norm{}, l2_norm);
  }
  for (const double size : {1e-300, 1e-160, 1e-70, 1e154, 1e307}) {
    expect_close_on<double>({3 * size, -4 * size, size / 4}, wp::op::l2_norm{}, l2_norm);
  }
}

TEST(AxisOperations, LogSumExp) {
  expect_close_everywhere<float>(wp::op::log_sum_exp{}, log_sum_exp, -30, 1000);
  expect_close_everywhere<float>(wp::op::log_sum_exp{}, log_sum_exp);
  for (const reals& row :
       {reals{}, {-infinity, -infinity}, {infinity, 1, infinity}, {-infinity, 2}, {-3e38, 3e38}}) {
    expect_close_on<float>(row, wp::op::log_sum_exp{}, log_sum_exp);
  }
}

template <class T, bool Greatest, class Index, bool WithValues>
void expect_best(const layout_case& layout, const wp::axis_plan& plan, const reals& items) {
  wp::context ctx;
  const std::conditional_t<Greatest, wp::op::arg_max, wp::op::arg_min> operation{};
  const reduction_case<T> given{layout, from_reals<T>(items)};
  const auto values = given.template output<T>(1);
  const auto indices = given.template output<Index>(2);
  wp::status outcome;
  if constexpr (WithValues) {
    outcome = wp::reduce_axis(ctx, given.input.view(), values.view(), indices.view(), given.axes,
                              operation, plan);
  } else {
    outcome = wp::reduce_axis(ctx, given.input.view(), indices.view(), given.axes, operation, plan);
  }
  if (given.length == 0) {
    ASSERT_TRUE(fails_with(outcome, wp::errc::length, {"empty axis"}));
    return;
  }
  ASSERT_TRUE(succeeds(outcome));
  ASSERT_TRUE(same(indices.read(), given.expected([](const auto& group) {
    return static_cast<Index>(best_index<Greatest>(as_reals(group)));
  })));
  if constexpr (WithValues) {
    ASSERT_TRUE(is_close(
        values.read(),
        given.expected([](const auto& group) { return extreme<Greatest>(as_reals(group)); }), 0));
  }
}

TEST(AxisOperations, ArgMinAndArgMaxGiveTheFirstOfTiesOrNans) {
  const auto greatest_float = expect_best<float, true, int, true>;
  const auto least_byte = expect_best<std::int8_t, false, std::int64_t, false>;
  for_each_layout(200, [&](const layout_case& layout, const wp::axis_plan& plan) {
    greatest_float(layout, plan, random_reals(layout.size(), -9, 0, true, 9));
    least_byte(layout, plan, random_reals(layout.size(), 120, 127));
  });
  for_each_routine(one_row(4), [&](const layout_case& layout, const wp::axis_plan& plan) {
    greatest_float(layout, plan, {1, not_a_number, 3, not_a_number});
    least_byte(layout, plan, {127, 127, 127, 127});
  });
}

TEST(AxisOperations, AnIndexTypeMustHoldTheAxis) {
  wp::context ctx;
  const device_array<__int128_t> items{std::vector<__int128_t>(257, 5)};
  const device_array<std::uint8_t> index{1};
  const auto call = [&](int length) {
    return wp::reduce_axis(ctx, wp::tensor_view{items.data(), {length}}, wp::discard,
                           wp::tensor_view{index.data(), {1}}, 0, wp::op::arg_max{});
  };
  EXPECT_TRUE(fails_with(call(257), wp::errc::length, {"256", "255"}));
  EXPECT_TRUE(is_untouched(index));
  EXPECT_TRUE(succeeds(call(256)));
  EXPECT_EQ(index.front(), 0);
}

/// `make(size)` gives the items, and `expected(group)` a result that must match in every bit.
template <class T, class Result, class Make, class Operation, class Reference, class... Options>
void expect_exact(Make make, Operation operation, Reference expected, bool takes_empty,
                  Options... options) {
  wp::context ctx;
  for_each_layout(
      sizeof(T) > 64 ? 8 : 64, [&](const layout_case& layout, const wp::axis_plan& plan) {
        const reduction_case<T> given{layout, make(layout.size())};
        const auto output = given.template output<Result>();
        const wp::status outcome = wp::reduce_axis(ctx, given.input.view(), output.view(),
                                                   given.axes, operation, plan, options...);
        if (given.length == 0 && !takes_empty) {
          ASSERT_TRUE(fails_with(outcome, wp::errc::length, {"empty axis"}));
        } else {
          ASSERT_TRUE(succeeds(outcome));
          ASSERT_TRUE(same(output.read(), given.expected(expected)));
        }
      });
}

template <class T>
std::vector<T> any_items(std::size_t size) {
  return random_items<T>(size);
}

/// Bytes of which one in 60 differs from the rest in being zero.
template <bool MostlyTrue>
std::vector<std::uint8_t> truths(std::size_t size) {
  std::vector<std::uint8_t> bytes = random_items<std::uint8_t>(size);
  for (std::uint8_t& byte : bytes) {
    byte = (byte % 60 == 1) == MostlyTrue ? 0 : byte | 2;
  }
  return bytes;
}

TEST(AxisOperations, AnyAllAndSumOfBools) {
  const auto trues = [](const std::vector<std::uint8_t>& bytes) {
    return static_cast<int>(bytes.size() - std::count(bytes.begin(), bytes.end(), 0));
  };
  expect_exact<bool, bool>(
      truths<false>, wp::op::any{},
      [&](const auto& bytes) -> std::uint8_t { return trues(bytes) > 0; }, true);
  expect_exact<bool, int>(truths<true>, wp::op::sum{}, trues, true);
  expect_exact<double, bool>([](std::size_t size) { return random_reals(size, 0, 1, true, 60); },
                             wp::op::all{},
                             [](const reals& items) -> std::uint8_t {
                               return std::count(items.begin(), items.end(), 0.0) == 0;
                             },
                             true);
}

TEST(AxisOperations, IntegersNarrowOnceAtTheEnd) {
  const auto total = [](const auto& items) {
    return static_cast<std::int64_t>(std::accumulate(items.begin(), items.end(), __int128_t{0}));
  };
  expect_exact<int, int>(
      any_items<int>, wp::op::mean{},
      [&](const auto& items) {
        return static_cast<int>(total(items) / static_cast<std::int64_t>(items.size()));
      },
      false);
  expect_exact<std::uint16_t, std::int64_t>(any_items<std::uint16_t>, wp::op::sum{}, total, true);
  expect_exact<std::int64_t, std::int64_t>(
      any_items<std::int64_t>, wp::op::sum{},
      [&](const auto& items) { return total(items) & 0xffff; }, true,
      wp::accumulate_as<std::uint16_t>);
}

template <class Result, class T, class Operation, class... Options>
Result result_of_row(const std::vector<T>& row, Operation operation, Options... options) {
  wp::context ctx;
  const device_array<T> input{row};
  const device_array<Result> output{1};
  EXPECT_TRUE(
      succeeds(wp::reduce_axis(ctx, wp::tensor_view{input.data(), {row.size()}},
                               wp::tensor_view{output.data(), {1}}, 0, operation, options...)));
  return output.front();
}

TEST(AxisOperations, AMeanTakesAnyWidthOfInteger) {
  std::vector<std::int64_t> items(257);
  items[0] = 100;
  EXPECT_EQ(result_of_row<int>(items, wp::op::mean{}, wp::accumulate_as<std::int8_t>), 0);
  const __int128_t large = (__int128_t{0x123456789abcdef} << 64) + 77;
  for (const __int128_t item : {large, -large}) {
    EXPECT_TRUE(result_of_row<__int128_t>(std::vector{item, item, item / 7}, wp::op::mean{}) ==
                (2 * item + item / 7) / 3);
  }
}

TEST(AxisOperations, TheVarianceOfIntegersKeepsAllTheirBits) {
  EXPECT_EQ(result_of_row<int>(std::vector{2'000'000'001, 2'000'000'005}, wp::op::variance{}), 4);
}

TEST(AxisOperations, VectorTypesHaveAnIdentity) {
  const auto total = [](const std::vector<float2>& row) {
    return std::vector{result_of_row<float2>(row, wp::op::sum{})};
  };
  EXPECT_TRUE(same(total({}), std::vector{float2{0, 0}}));
  EXPECT_TRUE(same(total(std::vector(99, float2{1, -0.0F})), std::vector{float2{99, -0.0F}}));
}

template <int Words>
void expect_joined() {
  expect_exact<record<Words>, record<Words>>(
      any_items<record<Words>>, join{0},
      [](const auto& items) {
        return std::accumulate(items.begin() + 1, items.end(), items.front(), join{0});
      },
      false);
}

TEST(AxisOperations, ABinaryOperatorSeesOnlyRealRecordsInOrder) {
  expect_joined<3>();
  expect_joined<33>();  // Shrinks the block.
}

/// Has padding, and no default constructor.
struct tally {
  __device__ tally(bool any, int count) : any(any), count(count) {}
  bool any;
  int count;
};

struct count_above {
  static constexpr bool is_commutative = true;
  int limit;

  __device__ tally identity() const { return {false, 0}; }
  __device__ tally start(int item) const { return {item > limit, item > limit}; }
  __device__ tally combine(tally a, tally b) { return {a.any || b.any, a.count + b.count}; }
  __device__ int finish(tally all, std::int64_t length) const {
    return all.any ? static_cast<int>(length) * 10'000 + all.count : -1;
  }
};

TEST(AxisOperations, AUsersOwn) {
  constexpr int limit = 2'000'000'000;
  expect_exact<int, int>(
      any_items<int>, count_above{limit},
      [](const std::vector<int>& items) {
        const auto count =
            std::count_if(items.begin(), items.end(), [](int item) { return item > limit; });
        return count > 0 ? static_cast<int>(items.size() * 10'000 + count) : -1;
      },
      true);
}

TEST(AxisOperations, FloatsRepeatTheirBitsUnderAnySchedule) {
  wp::context ctx;
  const layout_case layout{arrange({30'000, 6}), {0}};
  const reduction_case<float> given{layout, from_reals<float>(random_reals(layout.size(), -1, 1))};
  std::vector<float> first;
  for_each_schedule(4, [&] {
    const auto output = given.output<float>();
    ASSERT_TRUE(
        succeeds(wp::reduce_axis(ctx, given.input.view(), output.view(), 0, wp::op::sum{})));
    first = first.empty() ? output.read() : first;
    ASSERT_TRUE(same(output.read(), first));
  });
}

}  // namespace
