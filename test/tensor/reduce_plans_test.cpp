// reduce_axis on every layout and under every plan, its refusals, and tune.
#include <map>

#include "reducing.hpp"
#include "support/reference.hpp"

namespace {

using namespace support;
using wp::routine;
using wp::surplus;
using wp::vectorization;

template <class T>
reduction_case<T> random_case(const layout_case& layout, std::uint64_t seed = 1) {
  return {layout, random_items<T>(layout.size(), seed)};
}

unsigned sum_of(const std::vector<unsigned>& items) {
  return std::accumulate(items.begin(), items.end(), 0U);
}

wp::status sum(wp::context& ctx, const wp::tensor_view<unsigned>& input,
               const wp::tensor_view<unsigned>& output, const wp::axis_list& axes,
               const wp::axis_plan& plan = {}, wp::axis_plan* followed = nullptr) {
  return wp::reduce_axis(ctx, input, output, axes, wp::op::sum{}, plan, wp::plan_to(followed));
}

void expect_sums(const layout_case& layout, const wp::axis_plan& plan) {
  wp::context ctx;
  const auto given = random_case<unsigned>(layout);
  const auto output = given.output<unsigned>();
  ASSERT_TRUE(succeeds(sum(ctx, given.input.view(), output.view(), given.axes, plan)));
  ASSERT_TRUE(same(output.read(), given.expected(sum_of)));
}

/// Knows each item's index, has no identity and is not commutative.
struct join_with_index {
  __host__ __device__ digits start(std::uint16_t item, std::int64_t index) const {
    return {static_cast<std::uint32_t>(item ^ index), 0x9e37'79b9};
  }
  __device__ digits combine(const digits& earlier, const digits& later) const {
    return join{0}(earlier, later);
  }
};

digits joined_with_index(const std::vector<std::uint16_t>& items) {
  digits all{0, 1};
  std::int64_t index = 0;
  for (const std::uint16_t item : items) {
    all = join{0}(all, join_with_index{}.start(item, index++));
  }
  return all;
}

TEST(ReduceAxis, SumsAnyLayout) { for_each_layout(900, expect_sums); }

TEST(ReduceAxis, KeepsTheOrderOnAnyLayout) {
  wp::context ctx;
  for_each_layout(400, [&](const layout_case& layout, const wp::axis_plan& plan) {
    const auto given = random_case<std::uint16_t>(layout);
    const auto output = given.output<digits>();
    const wp::status outcome = wp::reduce_axis(ctx, given.input.view(), output.view(), given.axes,
                                               join_with_index{}, plan);
    if (given.length == 0) {
      ASSERT_TRUE(fails_with(outcome, wp::errc::length, {"empty axis"}));
    } else {
      ASSERT_TRUE(succeeds(outcome));
      ASSERT_TRUE(same(output.read(), given.expected(joined_with_index)));
    }
  });
}

TEST(ReduceAxis, SumsRowsOfEveryShortLength) {
  for (std::int64_t length = 1; length <= 130 && !HasFailure(); ++length) {
    for (const unsigned kinds : {contiguous, misaligned}) {
      const layout_case layout{
          arrange({length < 20 ? 141 : 37, length}, kinds, length), {1}, kinds};
      SCOPED_TRACE(layout.text());
      expect_sums(layout, {});
    }
  }
}

TEST(ReduceAxis, SumsNarrowRowsSeveralAtATime) {
  for (std::int64_t width = 2; width < 8; ++width) {
    for (const std::int64_t length : {1, 3, 20'000, 20'001, 20'002, 20'003}) {
      const layout_case layout{
          arrange({1 + length % 2, length, width}, misaligned), {1}, any_output};
      SCOPED_TRACE(layout.text());
      expect_sums(layout, wp::axis_plan{length < 4 ? routine::blocks : routine::automatic});
    }
  }
}

TEST(ReduceAxis, EveryPlanGivesTheSameAnswerOrIsRefused) {
  wp::context ctx;
  std::set<std::tuple<routine, vectorization, surplus>> ran;
  std::vector<layout_case> layouts = telling_layouts();
  layouts.push_back({arrange({1024, 4}), {1}});
  layouts.push_back({arrange({4, 1024}), {0}});
  for (const layout_case& layout : layouts) {
    const auto numbers = random_case<unsigned>(layout);
    const auto letters = random_case<std::uint16_t>(layout);
    const auto sums = numbers.expected(sum_of);
    const auto words = letters.expected(joined_with_index);
    const auto check = [&](const wp::axis_plan& plan) {
      SCOPED_TRACE(layout.text() + ", plan " +
                   testing::PrintToString(dimensions{int(plan.routine), int(plan.vectorization),
                                                     int(plan.surplus), plan.threads}));
      const auto output = numbers.output<unsigned>();
      wp::axis_plan followed;
      const wp::status outcome =
          sum(ctx, numbers.input.view(), output.view(), layout.axes, plan, &followed);
      if (!outcome.ok()) {
        ASSERT_TRUE(fails_with(outcome, wp::errc::configuration, {"the plan"}));
        ASSERT_TRUE(is_untouched(output.memory()));
        return;
      }
      ASSERT_TRUE(same(output.read(), sums));
      ASSERT_TRUE(plan.routine == routine::automatic || followed.routine == plan.routine);
      ASSERT_EQ(followed.vectorization, plan.vectorization);
      ASSERT_TRUE(plan.surplus == surplus::automatic || followed.surplus == plan.surplus);
      ASSERT_TRUE(plan.threads == 0 || followed.threads == plan.threads);
      ran.insert({followed.routine, followed.vectorization, followed.surplus});
      ASSERT_TRUE(succeeds(wp::scratch_bytes(ctx, [&](wp::context& measuring) {
                             return sum(measuring, numbers.input.view(), output.view(), layout.axes,
                                        followed);
                           }).status));

      const auto text = letters.output<digits>();
      if (wp::reduce_axis(ctx, letters.input.view(), text.view(), layout.axes, join_with_index{},
                          plan)
              .ok()) {
        ASSERT_TRUE(same(text.read(), words));
      }
    };
    for (const auto vectors : {vectorization::parallel, vectorization::perpendicular}) {
      for (const auto who : {routine::thread, routine::warp, routine::block, routine::blocks}) {
        for (const auto spare : {surplus::none, surplus::exit, surplus::masked}) {
          check(wp::axis_plan{who, vectors, spare});
        }
      }
      for (std::int64_t threads = 1; threads <= (sums.size() < 100 ? 1024 : 64); threads *= 2) {
        check(wp::axis_plan{routine::automatic, vectors, surplus::automatic, threads});
      }
    }
  }
  for (const auto vectors : {vectorization::parallel, vectorization::perpendicular}) {
    for (const auto who : {routine::thread, routine::warp, routine::block, routine::blocks}) {
      EXPECT_EQ(ran.count({who, vectors, surplus::none}), 1U);
      EXPECT_EQ(ran.count({who, vectors, surplus::masked}), 1U);
    }
    EXPECT_EQ(ran.count({routine::thread, vectors, surplus::exit}), 1U);
    EXPECT_EQ(ran.count({routine::warp, vectors, surplus::exit}), 1U);
    EXPECT_EQ(ran.count({routine::block, vectors, surplus::exit}), 0U);  // It has a barrier.
  }
}

TEST(ReduceAxis, ThePlannerFollowsTheShape) {
  const auto plan_for = [](const dimensions& shape, int axis) {
    wp::axis_plan plan;
    wp::scratch_bytes(wp::context{}, [&](wp::context& ctx) {
      return sum(ctx, {nullptr, shape}, {nullptr, with_length(shape, axis, 1)}, axis, {}, &plan);
    }).status.check();
    return std::pair{plan.routine, plan.vectorization};
  };
  EXPECT_EQ(plan_for({1 << 20, 4}, 1), std::pair(routine::thread, vectorization::parallel));
  EXPECT_EQ(plan_for({4096, 1024}, 1), std::pair(routine::warp, vectorization::parallel));
  EXPECT_EQ(plan_for({512, 8192}, 1), std::pair(routine::block, vectorization::parallel));
  EXPECT_EQ(plan_for({4, 1 << 20}, 1), std::pair(routine::blocks, vectorization::parallel));
  EXPECT_EQ(plan_for({4, 1 << 20}, 0), std::pair(routine::thread, vectorization::perpendicular));
  EXPECT_EQ(plan_for({64, 256, 256}, 1), std::pair(routine::block, vectorization::perpendicular));
  EXPECT_EQ(plan_for({1 << 20, 4}, 0), std::pair(routine::blocks, vectorization::perpendicular));
}

TEST(ReduceAxis, TakesAxesInEveryForm) {
  wp::context ctx;
  const device_array<unsigned> items{std::vector<unsigned>{1, 2, 3, 4, 5, 6}};
  const device_array<unsigned> results{6};
  const wp::tensor_view x{items.data(), {2, 3}};
  const auto y = [&](const wp::axis_list& shape) { return wp::tensor_view{results.data(), shape}; };
  const auto gives = [&](const wp::status& outcome, const std::vector<unsigned>& expected) {
    return outcome.ok() && same(slice(results.read(), 0, expected.size()), expected);
  };
  const wp::op::sum op{};
  EXPECT_TRUE(gives(wp::reduce_axis(ctx, x, y({1, 3}), 0, op), {5, 7, 9}));
  EXPECT_TRUE(gives(wp::reduce_axis(ctx, x, y({2, 1}), -1L, op), {6, 15}));
  EXPECT_TRUE(gives(wp::reduce_axis(ctx, x, y({1, 1}), {1U, -2}, op), {21}));
  EXPECT_TRUE(gives(wp::reduce_axis(ctx, x, y({2, 3}), {}, op), {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(gives(wp::reduce_axis(ctx, x, y({1, 1}), wp::all_axes, wp::plus{}), {21}));
  EXPECT_TRUE(gives(
      wp::reduce_axis(ctx, wp::tensor_view{items.data() + 3, {}}, y({}), wp::all_axes, op), {4}));
}

TEST(ReduceAxis, RefusesBadArgumentsAndWritesNothing) {
  wp::context ctx;
  const device_array<unsigned> items{4096};
  const device_array<unsigned> results{64};
  const wp::tensor_view x{items.data(), {64, 64}};
  const wp::tensor_view y{results.data(), {64, 1}};
  const auto configuration = wp::errc::configuration;
  EXPECT_TRUE(fails_with(sum(ctx, x, y, 2), configuration, {"axis is 2", "2 axes"}));
  EXPECT_TRUE(fails_with(sum(ctx, x, y, -3), configuration, {"axis is -3"}));
  EXPECT_TRUE(fails_with(sum(ctx, x, y, {1, -1}), configuration, {"axis 1", "twice"}));
  EXPECT_TRUE(fails_with(sum(ctx, x, y, dimensions(9)), configuration, {"9 axes"}));
  EXPECT_TRUE(fails_with(sum(ctx, x, y, 0), wp::errc::length, {"[64, 1]", "[1, 64]"}));
  EXPECT_TRUE(fails_with(sum(ctx, x, {results.data(), {64}}, 1), wp::errc::length, {"[64]"}));
  EXPECT_TRUE(fails_with(sum(ctx, x, {items.data() + 4032, {64, 1}}, 1), wp::errc::overlap,
                         {"y (256 bytes", "overlaps x"}));
  EXPECT_TRUE(fails_with(sum(ctx, x, wp::slice(x, 1, 5, 6), 1), wp::errc::overlap));
  EXPECT_TRUE(
      fails_with(sum(ctx, x, {results.data(), {64, 1}, {0, 1}}, 1), wp::errc::overlap, {"itself"}));
  EXPECT_TRUE(fails_with(sum(ctx, {nullptr, {64, 64}}, y, 1), configuration, {"null"}));

  const auto refuses = [&](const wp::axis_plan& plan, const char* words) {
    return fails_with(sum(ctx, wp::permute(x, {1, 0}), y, 1, plan), configuration, {words});
  };
  const auto any = vectorization::automatic;
  EXPECT_TRUE(refuses(wp::axis_plan{routine::warp, vectorization::parallel}, "stride is 64"));
  EXPECT_TRUE(refuses(wp::axis_plan{routine::thread, any, surplus::none}, "240 threads to spare"));
  EXPECT_TRUE(refuses(wp::axis_plan{routine::block, any, surplus::exit}, "exit"));
  EXPECT_TRUE(refuses(wp::axis_plan{routine::warp, any, surplus::automatic, 64}, "64 threads"));
  EXPECT_TRUE(refuses(wp::axis_plan{routine::automatic, any, surplus::automatic, 3}, "3 threads"));
  EXPECT_TRUE(
      refuses(wp::axis_plan{routine::automatic, any, surplus::automatic, -4}, "-4 threads"));
  EXPECT_TRUE(fails_with(
      sum(ctx, {items.data(), {64, 1LL << 33}, {1, 0}}, y, 1, wp::axis_plan{routine::thread}),
      configuration, {"too few for 8589934592"}));
  EXPECT_TRUE(is_untouched(results));
  EXPECT_TRUE(is_untouched(items));
}

TEST(ReduceAxis, ReplaysInAGraphWithDirtyScratch) {
  const stream own;
  const layout_case layout{arrange({40'000, 8}), {0}};
  device_tensor<unsigned> input{layout.placed};
  const device_tensor<unsigned> output{arrange({1, 8})};
  wp::axis_plan followed;
  const auto call = [&](wp::context& ctx) {
    return sum(ctx, input.view(), output.view(), 0, {}, &followed);
  };
  const std::size_t bytes = wp::scratch_bytes(wp::context{}, call).bytes;
  ASSERT_EQ(followed.routine, routine::blocks);

  const device_array<unsigned char> scratch{bytes, 3};
  wp::context none{own.get(), scratch.data(), 0};
  EXPECT_TRUE(fails_with(call(none), wp::errc::scratch));
  EXPECT_TRUE(is_untouched(output.memory()));
  wp::context ctx{own.get(), scratch.data(), bytes};
  const graph captured{own.get(), [&] { call(ctx).check(); }};
  for (const int seed : {1, 2}) {
    const auto given = random_case<unsigned>(layout, seed);
    input.assign(given.input.read());
    captured.replay();
    EXPECT_TRUE(same(output.read(), given.expected(sum_of)));
  }
}

TEST(ReduceAxis, ScratchNeverShrinksAsATensorGrows) {
  for (const int axis : {0, 1}) {
    for (const int growing : {0, 1}) {
      std::size_t before = 0;
      for (std::int64_t length = 1; length < 1LL << 29; length += length / 3 + 1) {
        const dimensions shape = with_length({1500, 1500}, growing, length);
        const wp::scratch_size size = wp::scratch_bytes(wp::context{}, [&](wp::context& ctx) {
          return sum(ctx, {nullptr, shape}, {nullptr, with_length(shape, axis, 1)}, axis);
        });
        ASSERT_TRUE(succeeds(size.status));
        ASSERT_GE(size.bytes, before) << length;
        before = size.bytes;
      }
      EXPECT_LE(before, std::size_t{3} << 20);
    }
  }
}

/// That of a sum of floats.
wp::detail::axis_problem problem_of(const placement& input, const placement& output, int axis) {
  const auto layout = [](const placement& of) {
    return wp::detail::make_layout(of.shape, of.strides);
  };
  return {
      nullptr, layout(input), layout(output), {}, 1U << axis, false, {4, 256, 4, 4, true, true}};
}

TEST(ReduceAxis, HalvesOfAProblemCoverIt) {
  // It takes 2^30 results or 2^21 blocks to make a call divide itself.
  const placement placed = arrange({3, 5, 2, 7}, permuted | flipped | sliced);
  const placement results = arrange({3, 5, 1, 7});
  std::map<std::int64_t, std::int64_t> sources;
  const std::function<void(const wp::detail::axis_problem&)> visit = [&](const auto& part) {
    if (part.results() == 1) {
      EXPECT_TRUE(
          sources.emplace(part.outer.origin.of[1], part.outer.origin.of[0] + placed.first).second);
    } else {
      visit(part.half(false));
      visit(part.half(true));
    }
  };
  visit(problem_of(placed, results, 2));
  dimensions found;
  for (const auto& [result, source] : sources) {
    found.push_back(source);
  }
  EXPECT_EQ(found, (placement{results.shape, placed.strides, placed.first}.places()));
}

TEST(Tune, PicksTheCheapestCandidate) {
  const auto rows = problem_of(arrange({4096, 1024}), arrange({4096, 1}), 1);
  for (const auto vectors : {vectorization::parallel, vectorization::perpendicular}) {
    for (const std::int64_t threads : {2, 32, 256}) {
      const wp::axis_plan best = wp::detail::cheapest_plan(rows, [&](const wp::axis_plan& plan) {
        return plan.threads == threads && plan.vectorization == vectors ? 0.9 : 1.0;
      });
      EXPECT_EQ(std::pair(best.vectorization, best.threads), std::pair(vectors, threads));
    }
  }
  // Noise does not move it from the planner's choice.
  EXPECT_EQ(wp::detail::cheapest_plan(
                rows, [](const wp::axis_plan& plan) { return plan.threads == 4 ? 0.99 : 1.0; })
                .threads,
            32);
}

/// Slow unless the workers of a reduction are few.
struct sum_with_costly_identity {
  static constexpr bool is_commutative = true;
  const volatile unsigned* zero;

  __device__ unsigned identity() const {
    unsigned none = 0;
    for (int i = 0; i < 300; ++i) {
      none |= *zero;
    }
    return none;
  }
  __device__ unsigned start(const record<3>& item) const { return item.number.value; }
  __device__ unsigned combine(unsigned a, unsigned b) const { return a + b; }
};

TEST(Tune, RemembersAPlanForShapesOfThatSize) {
  wp::context ctx;
  const device_array<unsigned> zero{std::vector<unsigned>{0}};
  const auto threads_for = [&](const dimensions& shape, bool tunes) {
    const auto given = random_case<record<3>>({arrange(shape), {1}});
    const auto output = given.output<unsigned>();
    wp::axis_plan followed;
    const auto call = [&](wp::context& used) {
      return wp::reduce_axis(used, given.input.view(), output.view(), 1,
                             sum_with_costly_identity{zero.data()}, wp::plan_to(&followed));
    };
    EXPECT_TRUE(succeeds(tunes ? wp::tune(ctx, call) : call(ctx)));
    EXPECT_TRUE(same(output.read(), given.expected([](const std::vector<record<3>>& items) {
      unsigned total = 0;
      for (const record<3>& item : items) {
        total += item.number.value;
      }
      return total;
    })));
    return followed.threads;
  };
  const std::int64_t usual = threads_for({256, 32}, false);
  const std::int64_t other = threads_for({256, 64}, false);
  const std::int64_t tuned = threads_for({256, 32}, true);
  if (wavesim::active()) {
    EXPECT_LT(tuned, usual);  // A GPU would run so few threads all at once.
  }
  EXPECT_EQ(threads_for({256, 32}, false), tuned);
  EXPECT_EQ(threads_for({300, 37}, false), tuned);
  EXPECT_EQ(threads_for({256, 64}, false), other);
}

TEST(Tune, PassesOnFailuresAndRefusesACapture) {
  const stream own;
  wp::context ctx{own.get()};
  const device_array<unsigned> items{std::vector<unsigned>{1, 2, 3}};
  const device_array<unsigned> total{1};
  const auto along = [&](int axis) {
    return [&, axis](wp::context& used) {
      return wp::reduce_axis(used, wp::tensor_view{items.data(), {3}},
                             wp::tensor_view{total.data(), {1}}, axis, wp::op::sum{});
    };
  };
  EXPECT_TRUE(fails_with(wp::tune(ctx, along(1)), wp::errc::configuration, {"axis is 1"}));
  const graph captured{
      own.get(), [&] {
        EXPECT_TRUE(fails_with(wp::tune(ctx, along(0)), wp::errc::configuration, {"captured"}));
        along(0)(ctx).check();
      }};
  EXPECT_TRUE(is_untouched(total));
  captured.replay();
  EXPECT_EQ(total.front(), 6U);
}

TEST(SlowReduceAxis, CountsPastFourBillionItems) {
  wavesim::set_hang_budget(std::uint64_t{1} << 40);
  constexpr std::int64_t rows = (1 << 16) + 3;
  constexpr std::int64_t row = 1 << 16;
  // Each row starts one item after the last, so only the last row ends in the 1.
  std::vector<int> items(rows + row - 1);
  items.back() = 1;
  const device_array<int> input{items};
  const device_array<std::int64_t> index{1};
  wp::context ctx;
  ASSERT_TRUE(succeeds(wp::reduce_axis(ctx, wp::tensor_view{input.data(), {rows, row}, {1, 1}},
                                       wp::tensor_view{index.data(), {1, 1}}, wp::all_axes,
                                       wp::op::arg_max{})));
  EXPECT_EQ(index.front(), rows * row - 1);
}

TEST(SlowReduceAxis, TakesSeveralLaunchesPastARowOfBlocks) {
  wavesim::set_hang_budget(std::uint64_t{1} << 40);
  expect_sums({arrange({3, 11, 5}), {2}},
              wp::axis_plan{routine::blocks, vectorization::parallel, surplus::automatic, 1 << 24});
}

}  // namespace
