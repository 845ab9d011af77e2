// Sorts and top-k along an axis, against a stable sort of each line on the host.
#include "support/best.hpp"
#include "support/tensors.hpp"
#include "waveprim/tensor/sort.hpp"
#include "waveprim/tensor/top_k.hpp"

namespace {

using namespace support;

template <class T>
using stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

/// Where the input and the two outputs lie. The outputs' length along the axis is k.
struct setting {
  placement x;
  placement values;
  placement indices;
  int axis;

  std::int64_t k() const { return values.shape[axis]; }
  std::string text() const {
    return "axis " + std::to_string(axis) + "; x: " + x.text() + "; values: " + values.text() +
           "; indices: " + indices.text();
  }
};

setting dense(const dimensions& shape, int axis, std::int64_t k = -1) {
  const placement output = arrange(k < 0 ? shape : with_length(shape, axis, k));
  return {arrange(shape), output, output, axis};
}

void for_random_settings(int count, bool draws_k,
                         const std::function<void(const setting&)>& check) {
  random_bits random{static_cast<std::uint64_t>(count)};
  for (int turn = 0; turn < count && !testing::Test::HasFailure(); ++turn) {
    const int rank = 1 + turn % 8;
    const dimensions shape = random_shape(random, rank, 5000);
    const auto axis = static_cast<int>(random.below(rank));
    const auto k = static_cast<std::int64_t>(random.below(shape[axis] + 1));
    const dimensions output = draws_k ? with_length(shape, axis, k) : shape;
    // Every other time, the tensors share the order of their axes.
    const auto place = [&](const dimensions& extents, unsigned kinds) {
      return turn % 2 == 0 ? arrange(extents, kinds & random.next(), random.next())
                           : arrange(extents, permuted, turn);
    };
    check({place(shape, any_input), place(output, any_output), place(output, any_output), axis});
  }
}

/// The first k of each line in a stable sort, both in row-major order.
template <class Key, class Index>
struct ordered {
  template <class Before>
  ordered(const std::vector<Key>& keys, const setting& where, Before before, bool is_sorted = true)
      : values(volume(where.values.shape)), indices(values.size()) {
    const around_axis from{where.x.shape, where.axis};
    const around_axis to{where.values.shape, where.axis};
    std::vector<Key> line(from.length);
    for (std::int64_t which = 0; which < from.lines(); ++which) {
      for (std::int64_t i = 0; i < from.length; ++i) {
        line[i] = keys[from.index(which, i)];
      }
      const auto order = best_indices(line.data(), line.size(), to.length, before, is_sorted);
      for (std::int64_t i = 0; i < to.length; ++i) {
        values[to.index(which, i)] = line[order[i]];
        indices[to.index(which, i)] = static_cast<Index>(order[i]);
      }
    }
  }

  std::vector<Key> values;
  std::vector<Index> indices;
};

enum written : std::uint8_t { values = 1, indices = 2, both = 3, in_input_order = 4 };

/// `call(ctx, x, values, indices)` must write the `outputs`, on exactly the scratch that it asks
/// for.
template <class Key, class Index, class Before, class Call>
void expect_order(const setting& where, unsigned outputs, Before before, Call call) {
  SCOPED_TRACE(where.text());
  const auto ties = where.x.room % 2 == 0 ? key_shape::few_distinct : key_shape::random;
  auto keys = make_keys<stored<Key>>(volume(where.x.shape), ties, where.x.room);
  if constexpr (std::is_same_v<Key, bool>) {
    for (std::uint8_t& byte : keys) {
      byte &= 3;
    }
  }
  const device_tensor<Key> x{where.x, keys};
  const device_tensor<Key> best{where.values};
  const device_tensor<Index> places{where.indices};
  const auto work = [&](wp::context& ctx) {
    return call(ctx, x.view(), best.view(), places.view());
  };
  wp::context owning;
  const device_array<unsigned char> scratch{wp::scratch_bytes(owning, work).bytes, 1};
  wp::context fixed{nullptr, scratch.data(), scratch.size()};
  ASSERT_TRUE(succeeds(work(fixed)));

  const ordered<stored<Key>, Index> expected{x.read(), where, before,
                                             (outputs & in_input_order) == 0};
  EXPECT_TRUE((outputs & values) != 0 ? same(best.read(), expected.values)
                                      : is_untouched(best.memory()));
  EXPECT_TRUE((outputs & indices) != 0 ? same(places.read(), expected.indices)
                                       : is_untouched(places.memory()));
}

void expect_sort(const setting& where) {
  expect_order<float, int>(where, both, least_first,
                           [&](auto& ctx, auto x, auto sorted, auto from) {
                             return wp::sort_axis(ctx, x, sorted, from, where.axis);
                           });
}

void expect_top_k(const setting& where) {
  expect_order<float, int>(
      where, both, greatest_first, [&](auto& ctx, auto x, auto best, auto from) {
        return wp::top_k_axis(ctx, x, best, from, where.axis - x.rank(), where.k());
      });
}

void for_every_axis(const std::function<void(const dimensions&, int)>& check) {
  const dimensions longest{3, 2, 5, 1, 2, 7, 2, 3};
  for (int rank = 1; rank <= 8; ++rank) {
    for (int axis = 0; axis < rank; ++axis) {
      check({longest.begin(), longest.begin() + rank}, axis);
    }
  }
}

TEST(SortAxis, TakesEveryAxisOfEveryRank) {
  for_every_axis([](const dimensions& shape, int axis) { expect_sort(dense(shape, axis)); });
}

TEST(SortAxis, TakesLinesOfNoItemsToSeveralTiles) {
  for (const int length : {0, 1, 17, 1031, 9001}) {
    expect_sort(dense({2, length}, 1));
    expect_sort(dense({length, 3}, 0));
  }
}

TEST(SortAxis, SortsRandomTensors) { for_random_settings(48, false, expect_sort); }

TEST(SortAxis, WorksInPlaceOnTheScratchOfAnotherOutput) {
  const auto check = [](const setting& where) {
    const auto keys = make_keys<float>(volume(where.x.shape));
    const device_tensor<float> x{where.values, keys};
    const device_tensor<int> from{where.indices};
    const wp::tensor_view<float> elsewhere{nullptr, where.x.shape};
    wp::context owning;
    const wp::scratch_size need = wp::scratch_bytes(owning, [&](wp::context& ctx) {
      return wp::sort_axis(ctx, x.view(), elsewhere, from.view(), where.axis);
    });
    const device_array<unsigned char> scratch{need.bytes};
    wp::context fixed{nullptr, scratch.data(), scratch.size()};
    ASSERT_TRUE(succeeds(wp::sort_axis(fixed, x.view(), x.view(), from.view(), where.axis)));
    const ordered<float, int> expected{keys, where, least_first};
    EXPECT_TRUE(same(x.read(), expected.values)) << where.text();
    EXPECT_TRUE(same(from.read(), expected.indices)) << where.text();
  };
  check(dense({2, 9001}, 1));
  check(dense({9001, 2}, 0));
  for_random_settings(16, false, check);
}

TEST(SortAxis, SortsHalvesDownwardsByTheirBits) {
  for_random_settings(8, false, [](const setting& where) {
    expect_order<wp::half, int>(
        where, values, key_order{true, false}, [&](auto& ctx, auto x, auto sorted, auto) {
          return wp::sort_axis(ctx, x, sorted, where.axis, wp::nans_by_bits, wp::descending);
        });
  });
}

struct by_last_digit {
  __host__ __device__ bool operator()(std::uint64_t a, std::uint64_t b) const {
    return a % 16 < b % 16;
  }
};

TEST(SortAxis, GivesOnlyIndicesUnderAComparator) {
  for_random_settings(9, false, [](const setting& where) {
    expect_order<std::uint64_t, std::int64_t>(
        where, indices, by_last_digit{}, [&](auto& ctx, auto x, auto, auto from) {
          return wp::argsort_axis(ctx, x, from, static_cast<std::size_t>(where.axis),
                                  by_last_digit{});
        });
  });
}

TEST(SortAxis, KeepsTheBytesOfBoolsAndFillsANarrowIndex) {
  const auto before = [](std::uint8_t a, std::uint8_t b) { return a == 0 && b != 0; };
  const auto sort = [](auto& ctx, auto x, auto sorted, auto from) {
    return wp::sort_axis(ctx, x, sorted, from, 1);
  };
  expect_order<bool, std::uint8_t>(dense({3, 256}, 1), both, before, sort);
  expect_order<bool, std::uint8_t>(dense({3, 67, 5}, 1), both, before, sort);

  wp::context ctx;
  const device_tensor<bool> x{arrange({2, 257})};
  const device_tensor<std::uint8_t> from{x.placed()};
  EXPECT_TRUE(
      fails_with(sort(ctx, x.view(), x.view(), from.view()), wp::errc::length, {"256", "255"}));
  EXPECT_TRUE(is_untouched(from.memory()));
}

TEST(TopKAxis, TakesEveryAxisOfEveryRank) {
  for_every_axis([](const dimensions& shape, int axis) {
    expect_top_k(dense(shape, axis, (shape[axis] + 1) / 2));
  });
}

TEST(TopKAxis, TakesFewOrManyOfShortOrLongLines) {
  for (const auto& [length, k] : {std::pair{0, 0},
                                  {5, 0},
                                  {1, 1},
                                  {13, 13},
                                  {257, 50},
                                  {20'011, 1},
                                  {20'011, 50},
                                  {9001, 1024},
                                  {4099, 2500},
                                  {9001, 8999}}) {
    expect_top_k(dense({2, length}, 1, k));
    expect_top_k(dense({length, 2}, 0, k));
  }
  for_each_schedule(2, [] { expect_top_k(dense({2, 30'011}, 1, 7)); });
}

TEST(TopKAxis, WritesIntoSlicesOfWiderOutputs) {
  for (const auto& [length, k] : {std::pair{13, 1}, {13, 4}, {257, 50}, {9001, 7}, {4099, 2500}}) {
    const dimensions shape{2, 3, k};
    const auto with_pitch = [&, slots = k](std::int64_t pitch) {
      return placement{shape, {3 * pitch, pitch, 1}, 0, 5 * pitch + slots};
    };
    expect_top_k({arrange({2, 3, length}), with_pitch(k + 3), with_pitch(k + 3), 2});
    expect_top_k({arrange({2, 3, length}), with_pitch(k + 3), with_pitch(k), 2});
  }
}

TEST(TopKAxis, NeedsNoMoreScratchForASmallerKInASlice) {
  wp::context ctx;
  for (const int axis : {0, 1}) {
    const wp::tensor_view<float> x{nullptr, {300, 300}};
    const wp::tensor_view<float> best{nullptr, with_length({300, 300}, axis, 40)};
    const wp::tensor_view<int> from{nullptr, best.shape()};
    const auto bytes = [&](int k) {
      return wp::scratch_bytes(ctx,
                               [&](wp::context& measuring) {
                                 return wp::top_k_axis(measuring, x, wp::slice(best, axis, 0, k),
                                                       wp::slice(from, axis, 0, k), axis, k);
                               })
          .bytes;
    };
    for (int k = 0; k < 40; ++k) {
      EXPECT_LE(bytes(k), bytes(40)) << "axis " << axis << ", k " << k;
    }
  }
}

TEST(TopKAxis, SelectsFromRandomTensors) { for_random_settings(49, true, expect_top_k); }

TEST(TopKAxis, PutsSlotsBetweenOuterAndInnerAndLetsTheLowestIndexWin) {
  wp::context ctx;
  const device_tensor<float> x{arrange({1, 4, 2}), {5, 0, 7, 1, 7, 1, 1, 2}};
  const device_tensor<float> best{arrange({1, 2, 2})};
  const device_tensor<int> from{best.placed()};
  ASSERT_TRUE(
      succeeds(wp::top_k_axis(ctx, x.view(), best.view(), from.view(), 1, std::uint8_t{2})));
  EXPECT_TRUE(holds(best.memory(), {7, 2, 7, 1}));
  EXPECT_TRUE(holds(from.memory(), {1, 3, 2, 1}));
}

TEST(TopKAxis, GivesOnlyTheSmallestValuesInInputOrder) {
  for_random_settings(10, true, [](const setting& where) {
    expect_order<double, int>(where, values | in_input_order, least_first,
                              [&](auto& ctx, auto x, auto best, auto) {
                                return wp::top_k_axis(ctx, x, best, wp::discard, where.axis,
                                                      where.k(), wp::unsorted, wp::smallest);
                              });
  });
}

TEST(TopKAxis, GivesOnlyIndicesOfWhichNoneIsReserved) {
  const auto check = [](const setting& where) {
    expect_order<wp::bfloat16, std::uint8_t>(
        where, indices | in_input_order, greatest_first, [&](auto& ctx, auto x, auto, auto from) {
          return wp::top_k_axis(ctx, x, wp::discard, from, where.axis, where.k(), wp::unsorted);
        });
  };
  check(dense({3, 256}, 1, 256));
  check(dense({3, 67, 5}, 1, 8));
}

TEST(OrderAxis, RefusesBadArgumentsAndWritesNothing) {
  wp::context ctx;
  const device_array<float> memory{48};
  const device_array<int> index_memory{24};
  const wp::tensor_view x{memory.data(), {4, 6}};
  const wp::tensor_view y{memory.data() + 24, {4, 6}};
  const wp::tensor_view from{index_memory.data(), {4, 6}};
  const auto two = [](auto view) { return wp::slice(view, 1, 0, 2); };
  using wp::errc;

  EXPECT_TRUE(fails_with(wp::sort_axis(ctx, x, y, from, 2), errc::configuration,
                         {"sort_axis", "is 2", "2 axes"}));
  EXPECT_TRUE(fails_with(wp::sort_axis(ctx, x, two(y), from, 0), errc::length,
                         {"sorted", "[4, 2]", "[4, 6]"}));
  EXPECT_TRUE(fails_with(wp::sort_axis(ctx, x, y, two(from), 0), errc::length, {"indices"}));
  EXPECT_TRUE(
      fails_with(wp::sort_axis(ctx, x, wp::flip(x, 0), from, 0), errc::overlap, {"sorted"}));

  const auto top = [&](auto best, int axis, auto k) {
    return wp::top_k_axis(ctx, x, best, two(from), axis, k);
  };
  EXPECT_TRUE(fails_with(top(two(y), -3, 2), errc::configuration, {"top_k_axis", "is -3"}));
  EXPECT_TRUE(fails_with(top(two(y), 1, -2), errc::configuration, {"k is -2"}));
  EXPECT_TRUE(fails_with(top(two(y), 1, 7), errc::length, {"k is 7", "length 6"}));
  EXPECT_TRUE(fails_with(top(two(y), 1, UINT64_MAX), errc::length, {"18446744073709551615"}));
  EXPECT_TRUE(fails_with(top(two(y), 1, 3), errc::length, {"values", "[4, 2]", "[4, 3]"}));
  EXPECT_TRUE(fails_with(top(wp::tensor_view{x.data(), {4, 2}}, 1, 2), errc::overlap, {"values"}));
  EXPECT_TRUE(fails_with(wp::top_k_axis(ctx, x, x, from, 1, 6), errc::overlap, {"values"}));
  EXPECT_TRUE(is_untouched(memory));
  EXPECT_TRUE(is_untouched(index_memory));
}

TEST(OrderAxis, ReplaysInAGraph) {
  const stream queue;
  const setting all = dense({5003, 2}, 0);
  const setting few = dense(all.x.shape, 0, 9);
  device_tensor<float> x{all.x};
  const device_tensor<float> sorted{all.values};
  const device_tensor<int> sorted_from{all.indices};
  const device_tensor<float> best{few.values};
  const device_tensor<int> best_from{few.indices};
  const auto work = [&](wp::context& ctx) {
    wp::sort_axis(ctx, x.view(), sorted.view(), sorted_from.view(), 0).check();
    return wp::top_k_axis(ctx, x.view(), best.view(), best_from.view(), 0, 9);
  };
  wp::context ctx{queue.get()};
  ASSERT_TRUE(succeeds(ctx.reserve(wp::scratch_bytes(ctx, work).bytes)));
  const graph captured{queue.get(), [&] { ASSERT_TRUE(succeeds(work(ctx))); }};
  for (const int seed : {1, 2}) {
    const auto keys = make_keys<float>(x.view().size(), key_shape::random, seed);
    x.assign(keys);
    captured.replay();
    EXPECT_TRUE(same(sorted_from.read(), ordered<float, int>{keys, all, least_first}.indices));
    EXPECT_TRUE(same(best_from.read(), ordered<float, int>{keys, few, greatest_first}.indices));
  }
}

TEST(OrderAxis, NeverNeedsLessScratchAsASizeGrows) {
  wp::context ctx;
  // The sizes are three extents and k.
  const auto bytes = [&](const dimensions& sizes, bool sorts) {
    const dimensions shape{sizes[0], sizes[1], sizes[2]};
    const dimensions output = sorts ? shape : with_length(shape, 1, sizes[3]);
    const wp::tensor_view<float> x{nullptr, shape};
    const wp::tensor_view<float> y{nullptr, output};
    const wp::tensor_view<int> from{nullptr, output};
    const wp::scratch_size need = wp::scratch_bytes(ctx, [&](wp::context& measuring) {
      return sorts ? wp::sort_axis(measuring, x, y, from, 1)
                   : wp::top_k_axis(measuring, x, y, from, 1, sizes[3]);
    });
    need.status.check();
    return need.bytes;
  };
  for (const bool sorts : {false, true}) {
    for (const dimensions& start : {dimensions{1, 1, 1, 1}, {3, 50, 1, 50}, {2, 30'000, 3, 1}}) {
      for (int which = 0; which < 4; ++which) {
        std::size_t before = 0;
        for (dimensions sizes = start; sizes[3] <= sizes[1] && sizes[which] < 100'000;
             sizes[which] += 1 + sizes[which] / 9) {
          ASSERT_GE(bytes(sizes, sorts), before) << testing::PrintToString(sizes) << sorts;
          before = bytes(sizes, sorts);
        }
      }
    }
  }
}

}  // namespace
