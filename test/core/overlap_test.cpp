// Views and tensors over one buffer: a call is refused if they share an item, and right if not.
#include <array>
#include <numeric>

#include "support/checks.hpp"
#include "support/traps.hpp"
#include "waveprim/device/scan.hpp"
#include "waveprim/device/select.hpp"
#include "waveprim/device/sort.hpp"
#include "waveprim/device/transform.hpp"
#include "waveprim/tensor/copy.hpp"
#include "waveprim/tensor/elementwise.hpp"

namespace {

using namespace support;

using numbers = std::vector<int>;
using indices = std::vector<std::size_t>;

struct negate {
  __device__ int operator()(int item) const { return -item; }
};

struct halve {
  __device__ int operator()(int item) const { return item / 2; }
};

struct subtract {
  __device__ int operator()(int a, int b) const { return a - b; }
};

numbers count_up(std::size_t size) {
  numbers items(size);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

bool share_an_index(indices a, const indices& b) {
  std::sort(a.begin(), a.end());
  return std::any_of(b.begin(), b.end(), [&](std::size_t index) {
    return std::binary_search(a.begin(), a.end(), index);
  });
}

class Overlap : public testing::Test {
 protected:
  static constexpr int size = 3000;
  wp::context ctx;
  const numbers before = count_up(size);
  device_array<int> buffer{before};
  const wp::span<int> x = buffer.span();
  random_bits random{1};

  wp::span<int> part(std::size_t begin, std::size_t end) const {
    return {buffer.data() + begin, end - begin};
  }

  testing::AssertionResult is_refused(const wp::status& outcome) const {
    const testing::AssertionResult refused = fails_with(outcome, wp::errc::overlap);
    return refused ? holds(buffer, before) : refused;
  }

  /// The call was to set the items at `targets` to `results`. The buffer starts afresh afterwards.
  testing::AssertionResult has_written(const wp::status& outcome, const indices& targets,
                                       const numbers& results) {
    if (!outcome.ok()) {
      return succeeds(outcome);
    }
    numbers expected = before;
    for (std::size_t i = 0; i < results.size(); ++i) {
      expected[targets[i]] = results[i];
    }
    const testing::AssertionResult is_right = holds(buffer, expected);
    buffer.assign(before);
    return is_right;
  }
};

TEST_F(Overlap, ViewsThatWouldDamageTheirInputAreRefused) {
  const device_array<int> order{numbers(before.rbegin(), before.rend())};
  const device_array<int> count{numbers{size}};
  EXPECT_TRUE(is_refused(wp::copy(ctx, wp::reversed(x), x)));
  EXPECT_TRUE(is_refused(wp::inclusive_scan(ctx, wp::reversed(x), x, wp::plus{})));
  EXPECT_TRUE(is_refused(wp::copy(ctx, wp::strided(x, 2), x)));
  EXPECT_TRUE(is_refused(wp::copy(ctx, wp::permuted(x, order.span()), x)));
  EXPECT_TRUE(is_refused(
      wp::transform(ctx, wp::zip(part(0, size - 1), part(1, size)), part(1, size), subtract{})));
  EXPECT_TRUE(is_refused(wp::copy(ctx, wp::reversed(wp::first(x, count.data())), wp::reversed(x))));
  // The indices of an output, and a length within a view.
  EXPECT_TRUE(is_refused(wp::copy(ctx, order.span(), wp::permuted(x, x))));
  EXPECT_TRUE(is_refused(wp::copy(ctx, wp::reversed(wp::first(order.span(), x.data() + 9)), x)));
  // A tile of `unique` reads the item before it, which would have been halved already.
  EXPECT_TRUE(is_refused(wp::unique(ctx, wp::transformed(x, halve{}), x, count.data())));
}

TEST_F(Overlap, ItemForItemWorkStaysInPlace) {
  const device_array<int> order{numbers(before.rbegin(), before.rend())};
  const device_array<int> count{numbers{size}};
  const indices all(before.begin(), before.end());
  numbers negated = before;
  std::transform(before.begin(), before.end(), negated.begin(), std::negate<>{});
  const numbers backwards = order.read();

  const auto shuffled = wp::permuted(x, order.span());
  const auto counted = wp::permuted(x, wp::first(order.span(), count.data()));
  EXPECT_TRUE(has_written(wp::transform(ctx, counted, shuffled, negate{}), all, negated));
  EXPECT_TRUE(has_written(wp::copy(ctx, wp::transformed(x, negate{}), x), all, negated));
  EXPECT_TRUE(has_written(wp::copy(ctx, wp::permuted(order.span(), x), x), all, backwards));
  EXPECT_TRUE(has_written(wp::transform(ctx, wp::zip(x, x), x, subtract{}), all, numbers(size, 0)));
  EXPECT_TRUE(has_written(
      wp::argsort(ctx, wp::transformed(x, negate{}), x, wp::bits{0, 24}, wp::tuning<64, 2>), all,
      [&] {
        numbers zero_first = backwards;
        std::rotate(zero_first.begin(), zero_first.end() - 1, zero_first.end());
        return zero_first;
      }()));
  const auto pairs = wp::zip(x, order.span());
  EXPECT_TRUE(has_written(wp::unique(ctx, pairs, pairs, count.data()), all, before));
}

TEST_F(Overlap, RandomPairsOfViews) {
  struct choice {
    std::size_t begin;
    std::size_t step;
    bool is_reversed;
  };
  int refused = 0;
  int interleaved = 0;
  for (int round = 0; round < 400; ++round) {
    const std::size_t length = 1 + random.below(round % 2 == 0 ? 6 : 400);
    const auto choose = [&] {
      return choice{random.below(round % 3 == 0 ? 600 : 6), 1 + random.below(6),
                    random.below(2) == 0};
    };
    const auto indices_of = [&](choice view) {
      indices chosen(length);
      for (std::size_t i = 0; i < length; ++i) {
        chosen[view.is_reversed ? length - 1 - i : i] = view.begin + i * view.step;
      }
      return chosen;
    };
    const auto with_view = [&](choice view, auto use) {
      const auto items =
          wp::strided(part(view.begin, view.begin + (length - 1) * view.step + 1), view.step);
      view.is_reversed ? use(wp::reversed(items)) : use(items);
    };
    const choice input = choose();
    const choice output = round % 10 == 0 ? input : choose();
    const indices sources = indices_of(input);
    const indices targets = indices_of(output);
    const bool is_safe = sources == targets || !share_an_index(sources, targets);
    numbers sums(sources.begin(), sources.end());
    std::partial_sum(sums.begin(), sums.end(), sums.begin());

    with_view(input, [&](auto from) {
      with_view(output, [&](auto to) {
        const wp::status outcome = wp::inclusive_scan(ctx, from, to, wp::plus{}, wp::tuning<64, 1>);
        ASSERT_TRUE(is_safe ? has_written(outcome, targets, sums) : is_refused(outcome))
            << "round " << round;
      });
    });
    refused += is_safe ? 0 : 1;
    interleaved += is_safe && sources != targets && length > 20 && round % 3 != 0 ? 1 : 0;
  }
  EXPECT_GT(refused, 50);
  EXPECT_GT(interleaved, 10);
}

TEST_F(Overlap, SlicesOfOneMatrix) {
  const wp::tensor_view m{buffer.data(), {20, 150}};
  const auto a = wp::slice(m, 1, 0, 100);
  EXPECT_TRUE(is_refused(wp::copy(ctx, wp::slice(a, 0, 0, -1), wp::slice(a, 0, 1, 20))));
  EXPECT_TRUE(is_refused(wp::copy(ctx, wp::slice(m, 1, 0, -1), wp::slice(m, 1, 1, 150))));
  EXPECT_TRUE(is_refused(wp::elementwise(ctx, a, wp::slice(a, 0, 5, 6), a, subtract{})));
  EXPECT_TRUE(is_refused(wp::copy(ctx, wp::tensor_view{buffer.data() + 100, {4, 4}},
                                  wp::tensor_view{buffer.data(), {4, 4}, {2, 3}})));
}

TEST_F(Overlap, RandomPairsOfTensors) {
  const auto indices_of = [&](const wp::tensor_view<int>& view) {
    indices all;
    for (std::size_t i = 0; i < view.size(); ++i) {
      auto index = view.data() - buffer.data();
      for (std::int64_t axis = view.rank() - 1, rest = i; axis >= 0; --axis) {
        index += rest % view.extent(axis) * view.stride(axis);
        rest /= view.extent(axis);
      }
      all.push_back(index);
    }
    return all;
  };
  int accepted = 0;
  for (int round = 0; round < 600; ++round) {
    const std::size_t rank = 1 + random.below(3);
    std::array<int, 8> shape{};
    std::generate(shape.begin(), shape.end(), [&] { return 1 + random.below(5); });
    const auto choose = [&] {
      std::array<int, 8> strides{};
      std::generate(strides.begin(), strides.end(), [&] { return random.below(61) - 30; });
      return wp::tensor_view{buffer.data() + 1000 + random.below(40),
                             wp::axis_list{shape.data(), rank},
                             wp::axis_list{strides.data(), rank}};
    };
    const wp::tensor_view<int> from = choose();
    const wp::tensor_view<int> to = choose();
    const indices sources = indices_of(from);
    const indices targets = indices_of(to);
    const bool repeats = std::set(targets.begin(), targets.end()).size() < targets.size();
    const bool is_safe = !repeats && !share_an_index(sources, targets);
    const wp::status outcome = wp::copy(ctx, from, to);
    ASSERT_TRUE(is_safe ? has_written(outcome, targets, {sources.begin(), sources.end()})
                        : is_refused(outcome))
        << "round " << round;
    accepted += is_safe ? 1 : 0;
  }
  EXPECT_GT(accepted, 100);
  EXPECT_LT(accepted, 500);
}

using wp::detail::footprint;

TEST(Footprints, AgreeWithListsOfTheirBytes) {
  random_bits random{2};
  const auto choose = [&](indices& bytes) {
    const std::size_t item_bytes = std::size_t{1} << random.below(4);
    footprint made{100'000 + item_bytes * random.below(64 / item_bytes), item_bytes};
    bytes.resize(item_bytes);
    std::iota(bytes.begin(), bytes.end(), made.lowest);
    for (std::size_t axes = random.below(4); axes > 0; --axes) {
      const auto step = static_cast<std::int64_t>(random.below(101)) - 50;
      const std::size_t extent = 1 + random.below(4);
      made.add_axis(step, extent);
      const std::size_t inner = bytes.size();
      for (std::size_t i = inner; i < inner * extent; ++i) {
        bytes.push_back(bytes[i - inner] + step * item_bytes);
      }
    }
    return made;
  };
  for (int round = 0; round < 5000; ++round) {
    indices left;
    indices right;
    const footprint a = choose(left);
    const footprint b = choose(right);
    ASSERT_EQ(wp::detail::overlap(a, b), share_an_index(left, right)) << "round " << round;
    ASSERT_EQ(wp::detail::overlaps_itself(a),
              std::set(left.begin(), left.end()).size() < left.size())
        << "round " << round;
  }
}

// Far too large to try row by row within the search's budget.
TEST(Footprints, SlicesOfAHugeTensorAreToldApart) {
  constexpr std::int64_t extents[] = {30'000'001, 101, 333};
  constexpr std::int64_t strides[] = {101 * 333, 333, 1};
  random_bits random{3};
  int disjoint = 0;
  for (int round = 0; round < 2000; ++round) {
    footprint sides[] = {{4096, 4}, {4096, 4}};
    bool share = true;
    for (int axis = 0; axis < 3; ++axis) {
      const auto below = [&](std::size_t limit) { return std::int64_t(random.below(limit)); };
      const std::int64_t begins[] = {below(50), below(50)};
      const std::int64_t steps[] = {1 + below(6), 1 + below(6)};
      const std::int64_t ends[] = {extents[axis] - below(50), extents[axis] - below(50)};
      for (int side = 0; side < 2; ++side) {
        sides[side].lowest += 4 * begins[side] * strides[axis];
        sides[side].add_axis(steps[side] * strides[axis],
                             (ends[side] - begins[side] - 1) / steps[side] + 1);
      }
      bool meet = false;
      for (std::int64_t i = std::max(begins[0], begins[1]);
           i < std::min({ends[0], ends[1], std::int64_t{100}}); ++i) {
        meet |= (i - begins[0]) % steps[0] == 0 && (i - begins[1]) % steps[1] == 0;
      }
      share &= meet;
    }
    ASSERT_EQ(wp::detail::overlap(sides[0], sides[1]), share) << "round " << round;
    disjoint += share ? 0 : 1;
  }
  EXPECT_GT(disjoint, 500);
}

TEST_F(Overlap, AnIndexOutsideItsSequenceStopsTheKernel) {
  const device_array<int> three(3);
  // The buffer goes on past the part, so the simulator would see nothing wrong.
  for (const int bad : {3, 5, -1}) {
    const device_array<int> order{numbers{0, 1, bad}};
    const auto view = wp::permuted(part(10, 13), order.span());
    expect_trap([&] { wp::copy(ctx, three.span(), view).check(); });
    expect_trap([&] { wp::copy(ctx, view, three.span()).check(); });
  }
}

}  // namespace
