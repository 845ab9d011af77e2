// elementwise and copy on tensors, against loops on the host.
#include "waveprim/tensor/elementwise.hpp"

#include "support/tensors.hpp"
#include "waveprim/device/transform.hpp"
#include "waveprim/tensor/copy.hpp"

namespace {

using namespace support;
using wp::detail::convert;

/// Unlike `random_items`, nearly all floats differ.
template <class T>
std::vector<T> varied(std::int64_t size, std::uint64_t seed) {
  if constexpr (wp::detail::is_float<T>) {
    std::vector<T> items;
    for (const std::int16_t number : random_items<std::int16_t>(size, seed)) {
      items.push_back(convert<T>(number));
    }
    return items;
  } else {
    return random_items<T>(size, seed);
  }
}

template <class T>
device_tensor<T> filled(const placement& placed, std::uint64_t seed = 1) {
  return {placed, varied<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>(
                      volume(placed.shape), seed)};
}

/// The items of `tensor`, repeated as NumPy would to reach `shape`.
template <class T>
auto spread(const device_tensor<T>& tensor, const dimensions& shape) {
  const dimensions& own = tensor.placed().shape;
  auto items = tensor.read();
  if (own == shape) {
    return items;
  }
  placement repeated{shape, dimensions(shape.size())};
  const dimensions strides = arrange(own).strides;
  for (std::size_t i = 0; i < own.size(); ++i) {
    repeated.strides[shape.size() - own.size() + i] = own[i] == 1 ? 0 : strides[i];
  }
  decltype(items) all;
  for (const std::int64_t place : repeated.places()) {
    all.push_back(items[place]);
  }
  return all;
}

/// Drops some leading axes, and shortens others to 1.
dimensions shrunk(random_bits& random, dimensions shape) {
  if (random.below(2) == 0) {
    shape.erase(shape.begin(), shape.begin() + random.below(shape.size() + 1));
    for (std::int64_t& length : shape) {
      length = random.below(3) == 0 ? 1 : length;
    }
  }
  return shape;
}

/// Contiguous in memory, with the axes in `order` from outermost to innermost.
placement ordered(const dimensions& shape, const std::vector<int>& order) {
  placement placed = arrange(shape);
  std::int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    placed.strides[*axis] = stride;
    stride *= shape[*axis];
  }
  return placed;
}

/// Order-sensitive, not const, and without a default constructor.
struct mix {
  explicit mix(int weight) : weight(weight) {}

  template <class A, class B>
  __host__ __device__ int operator()(A a, B b) {
    return convert<int>(a) * weight - convert<int>(b);
  }

  int weight;
};

template <class A, class B, class Y, class Function>
void check_binary(const placement& first, const placement& second, const placement& result,
                  Function function) {
  SCOPED_TRACE(first.text() + "; " + second.text() + "; " + result.text());
  const auto a = filled<A>(first, 1);
  const auto b = filled<B>(second, 2);
  const device_tensor<Y> y{result};
  wp::context ctx;
  ASSERT_TRUE(succeeds(
      wp::elementwise(ctx, a.view(), wp::tensor_view<const B>{b.view()}, y.view(), function)));
  const auto left = spread(a, result.shape);
  const auto right = spread(b, result.shape);
  std::vector<Y> expected;
  expected.reserve(left.size());
  for (std::size_t i = 0; i < left.size(); ++i) {
    expected.push_back(convert<Y>(function(static_cast<A>(left[i]), static_cast<B>(right[i]))));
  }
  ASSERT_TRUE(same(y.read(), expected));
}

/// Half the cases keep the axes in order, since only those can move in chunks.
unsigned some_kinds(random_bits& random, unsigned allowed) {
  return allowed & random.next() & (random.below(2) == 0 ? ~unsigned{permuted | sliced} : ~0U);
}

template <class A, class B, class Y, class Function>
void check_random_binary(int cases, Function function) {
  random_bits random{sizeof(A) + 16 * sizeof(Y)};
  for (int i = 0; i < cases && !testing::Test::HasFailure(); ++i) {
    const dimensions shape = random_shape(random, i % 9, 3000);
    const unsigned kinds = some_kinds(random, any_input);
    const placement first = arrange(shrunk(random, shape), kinds, random.next());
    const placement second = arrange(shrunk(random, shape), kinds, random.next());
    check_binary<A, B, Y>(first, second, arrange(shape, kinds & any_output, random.next()),
                          function);
  }
}

TEST(Elementwise, MatchesTheHostOnRandomShapesAndStrides) {
  check_random_binary<float, float, float>(90, mix{3});
  check_random_binary<wp::half, wp::bfloat16, double>(45, mix{3});
  check_random_binary<std::int8_t, bool, std::uint8_t>(45, mix{3});
}

TEST(Elementwise, ShowsAFunctionOnlyRealRecords) {
  check_random_binary<record<3>, record<3>, record<3>>(27, join{0});
}

TEST(Elementwise, HandlesEveryEdgeOfALine) {
  for (const std::int64_t length : {3, 4, 5, 7, 63, 64, 65, 66, 67, 511, 512, 513, 527}) {
    for (const unsigned kinds : {contiguous, misaligned, flipped}) {
      const placement rows = arrange({5, length}, kinds, length);
      check_binary<float, float, float>(arrange({5, length}), arrange({length}), rows, mix{3});
      check_binary<float, float, float>(rows, arrange({5, 1}), rows, mix{3});
    }
  }
}

TEST(Elementwise, TakesSeveralStepsOnLargeTensors) {
  const auto check = check_binary<wp::half, wp::bfloat16, double, mix>;
  check(arrange({787, 1001}), arrange({1001}), arrange({787, 1001}), mix{3});
  check(arrange({5, 3, 35000}), arrange({3, 1}), arrange({5, 3, 35000}), mix{3});
  check(arrange({800'011}, flipped, 2), arrange({}), arrange({800'011}, misaligned), mix{3});
  check(arrange({401, 1000}), arrange({1000}), ordered({401, 1000}, {1, 0}), mix{3});
}

/// Older compilers poison the padding of such a record when a function returns it.
struct padded {
  __host__ __device__ padded(int number) : low(static_cast<std::uint8_t>(number)), whole(number) {}
  std::uint8_t low;
  int whole;
};

struct pad {
  __device__ padded operator()(int number) const { return number; }
};

TEST(Elementwise, KeepsRecordsWithPadding) {
  const std::vector<int> numbers = random_items<int>(67);
  const device_array<int> x{numbers};
  const device_array<padded> y{67};
  wp::context ctx;
  ASSERT_TRUE(succeeds(wp::elementwise(ctx, wp::tensor_view{x.data(), {67}},
                                       wp::tensor_view{y.data(), {67}}, pad{})));
  const std::vector<padded> results = y.read();
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    ASSERT_EQ(results[i].low, static_cast<std::uint8_t>(numbers[i]));
    ASSERT_EQ(results[i].whole, numbers[i]);
  }
}

struct seven {
  __device__ int operator()() const { return 7; }
};

TEST(Elementwise, FillsWithoutInputs) {
  const device_tensor<std::int16_t> y{arrange({3, 5, 67}, any_output, 4)};
  wp::context ctx;
  ASSERT_TRUE(succeeds(wp::elementwise(ctx, y.view(), seven{})));
  EXPECT_TRUE(same(y.read(), std::vector<std::int16_t>(3 * 5 * 67, 7)));
}

void pick(wp::context& ctx, wp::tensor_view<bool> mask, wp::tensor_view<int> a,
          wp::tensor_view<int> b) {
  wp::elementwise(ctx, mask, a, b, a, [] __device__(bool first, int x, int y) {
    return first ? x + 1 : y;
  }).check();
}

TEST(Elementwise, WorksInPlaceInAReplayedGraph) {
  const dimensions shape{1, 3, 131};
  const device_tensor<bool> mask{arrange({3, 1}), {2, 0, 1}};
  const device_tensor<int> a{arrange(shape, flipped | misaligned), std::vector<int>(393, 10)};
  const device_tensor<int> b{arrange({}), {-1}};
  const stream queue;
  wp::context ctx{queue.get()};
  const graph captured{queue.get(), [&] { pick(ctx, mask.view(), a.view(), b.view()); }};
  captured.replay();
  captured.replay();
  std::vector<int> expected(393, 12);
  std::fill_n(expected.begin() + 131, 131, -1);
  EXPECT_TRUE(same(a.read(), expected));
}

TEST(Elementwise, RefusesWrongShapesAndOverlaps) {
  const device_array<float> memory{64};
  const device_array<float> other{64};
  const wp::tensor_view y{memory.data(), {4, 4}};
  wp::context ctx;
  const auto with = [&](wp::tensor_view<const float> b, wp::tensor_view<float> output) {
    return wp::elementwise(ctx, wp::tensor_view{other.data(), {}}, b, output, mix{3});
  };
  EXPECT_TRUE(fails_with(with({other.data(), {4, 3}}, y), wp::errc::length,
                         {"input 1", "[4, 3]", "[4, 4]"}));
  EXPECT_TRUE(fails_with(with({other.data(), {1, 4, 4}}, y), wp::errc::length, {"[1, 4, 4]"}));
  EXPECT_TRUE(fails_with(with(wp::flip(y, 2), y), wp::errc::configuration, {"input 1", "axis 2"}));
  EXPECT_TRUE(fails_with(with(wp::permute(y, {1, 0}), y), wp::errc::overlap, {"input 1", "y"}));
  EXPECT_TRUE(fails_with(with(wp::slice(y, 0, 0, 1), y), wp::errc::overlap));
  EXPECT_TRUE(fails_with(with({memory.data() + 15, {4, 4}}, y), wp::errc::overlap));
  EXPECT_TRUE(fails_with(with({other.data(), {4}}, {memory.data(), {4, 4}, {0, 1}}),
                         wp::errc::overlap, {"y overlaps itself"}));
  EXPECT_TRUE(fails_with(wp::copy(ctx, y, y), wp::errc::overlap, {"x", "y"}));
  EXPECT_TRUE(fails_with(wp::copy(ctx, wp::tensor_view{other.data(), {2, 4}}, y), wp::errc::length,
                         {"x has shape [2, 4]", "[4, 4]"}));
  EXPECT_TRUE(is_untouched(memory));
}

/// Returns what the simulator counted.
template <class From, class To = From>
wavesim::counters check_copy(const placement& source, const placement& target) {
  SCOPED_TRACE(source.text() + "; " + target.text());
  const auto x = filled<From>(source);
  const device_tensor<To> y{target};
  wp::context ctx;
  wavesim::reset_counters();
  EXPECT_TRUE(succeeds(wp::copy(ctx, x.view(), y.view())));
  const wavesim::counters counted = wavesim::read_counters();
  std::vector<To> expected;
  for (const auto& item : spread(x, target.shape)) {
    expected.push_back(convert<To>(static_cast<From>(item)));
  }
  EXPECT_TRUE(same(y.read(), expected));
  return counted;
}

template <class From, class To = From>
void check_random_copies(int cases) {
  random_bits random{sizeof(From) + 64 * sizeof(To)};
  for (int i = 0; i < cases && !testing::Test::HasFailure(); ++i) {
    const dimensions shape = random_shape(random, i % 9, 30'000);
    const unsigned kinds = (random.next() & any_input) | (i % 4 == 0 ? contiguous : permuted);
    const placement source = arrange(i % 5 == 0 ? shrunk(random, shape) : shape, kinds, i);
    const auto counted =
        check_copy<From, To>(source, arrange(shape, kinds & any_output, random.next()));
    EXPECT_EQ(counted.lds_bank_conflicts, 0U) << source.text();
  }
}

TEST(TensorCopy, MatchesTheHostOnRandomShapesAndStrides) {
  check_random_copies<std::uint8_t>(36);
  check_random_copies<wp::bfloat16>(36);
  check_random_copies<float>(54);
  check_random_copies<double>(36);
}

TEST(TensorCopy, Converts) {
  check_random_copies<bool, wp::half>(18);
  check_random_copies<double, std::int16_t>(18);
}

template <class To, class From>
void expect_cast(const std::vector<From>& items) {
  wp::context ctx;
  const device_array<From> x{items};
  const device_array<To> y{items.size()};
  ASSERT_TRUE(succeeds(wp::copy(ctx, wp::tensor_view{x.data(), {items.size()}},
                                wp::tensor_view{y.data(), {items.size()}})));
  EXPECT_TRUE(same(y.read(), std::vector<To>(items.begin(), items.end())));
}

TEST(TensorCopy, ConvertsBetweenFloatsAnd128Bits) {
  std::vector<__int128_t> integers{0, wp::detail::lowest<__int128_t>()};
  std::vector<double> reals;
  for (int shift = 0; shift < 73; ++shift) {
    // Halfway between two doubles, and just beside that.
    const __int128_t tie = __int128_t{(1LL << 53) + 1} << shift;
    integers.insert(integers.end(), {tie, tie + 1, -tie - 1, 1 - tie});
    reals.insert(reals.end(), {static_cast<double>(tie) / 3, static_cast<double>(-tie) / 1e17});
  }
  expect_cast<double>(integers);
  expect_cast<__int128_t>(reals);
}

TEST(TensorCopy, MovesRecords) {
  check_random_copies<record<3>>(18);
  check_random_copies<record<9>>(9);
}

template <class T>
void check_coalesced(const dimensions& shape, const std::vector<int>& order, double most_traffic) {
  for (const bool is_forward : {true, false}) {
    const placement turned = ordered(shape, order);
    const auto counted =
        is_forward ? check_copy<T>(turned, arrange(shape)) : check_copy<T>(arrange(shape), turned);
    EXPECT_LE(counted.line_bytes, most_traffic * 2 * sizeof(T) * volume(shape)) << turned.text();
    EXPECT_EQ(counted.lds_bank_conflicts, 0U) << turned.text();
  }
}

template <class T>
void check_transposes() {
  check_coalesced<T>({128, 256}, {1, 0}, 1);
  check_coalesced<T>({4096, 2}, {1, 0}, 1);
  check_coalesced<T>({4096, 4}, {1, 0}, 1);
  check_coalesced<T>({600, 4, 8}, {0, 2, 1}, 1);
  check_coalesced<T>({64, 64, 2}, {1, 0, 2}, 1);
  check_coalesced<T>({4, 4, 2, 4, 4, 2, 4, 4}, {7, 6, 5, 4, 3, 2, 1, 0}, 1);
  // A wave that moves single bytes cannot fill its lines.
  check_coalesced<T>({4096, 3}, {1, 0}, sizeof(T) < 4 ? 3 : 1.25);
}

TEST(TensorCopy, CoalescesBothSidesOfATranspose) {
  check_transposes<std::uint8_t>();
  check_transposes<wp::bfloat16>();
  check_transposes<float>();
  check_transposes<double>();
}

TEST(TensorCopy, TransposesAroundTheSizeOfATile) {
  for (const dimensions& shape :
       {dimensions{63, 65}, {64, 64}, {65, 65}, {17, 241}, {90, 91}, {64, 128}, {33, 257}}) {
    check_copy<float>(ordered(shape, {1, 0}), arrange(shape));
    check_copy<std::uint8_t>(arrange(shape, misaligned), ordered(shape, {1, 0}));
  }
}

TEST(TensorCopy, ReversesManyShortAxes) {
  // The second has too many uneven axes for a tile.
  for (const dimensions& shape : {dimensions{5, 3, 7, 3, 3, 5, 3}, {3, 3, 3, 5, 3, 3, 3, 3}}) {
    std::vector<int> order(shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    check_copy<std::uint8_t>(ordered(shape, order), arrange(shape));
  }
}

TEST(TensorCopy, ReachesOffsetsPast32Bits) {
  // One row in device memory and one in the host's lie far apart, without all the bytes between.
  constexpr std::int64_t length = 1031;
  const device_array<std::uint8_t> near{length};
  void* pinned = nullptr;
  check_hip(hipHostMalloc(&pinned, length, 0));
  const std::shared_ptr<void> owner{pinned,
                                    [](void* owned) { static_cast<void>(hipHostFree(owned)); }};
  const std::int64_t stride =
      reinterpret_cast<std::intptr_t>(pinned) - reinterpret_cast<std::intptr_t>(near.data());
  if (std::abs(stride) >> 32 == 0) {
    GTEST_SKIP() << "this runtime puts them close together";
  }
  const wp::tensor_view far{near.data(), {2, length}, {stride, 1}};
  wp::context ctx;
  for (const int seed : {1, 2}) {
    const auto rows = seed == 1 ? far : wp::flip(far, 0);
    const auto x = filled<std::uint8_t>(arrange({2, length}), seed);
    const device_tensor<std::uint8_t> y{ordered({4, 2, length}, {2, 1, 0})};
    ASSERT_TRUE(succeeds(wp::copy(ctx, x.view(), rows)));
    ASSERT_TRUE(succeeds(wp::copy(ctx, rows, y.view())));
    EXPECT_TRUE(same(y.read(), spread(x, {4, 2, length})));
  }
}

TEST(TensorCopy, LeavesSequencesToTheirOwnOverload) {
  const device_array<int> from{std::vector<int>{1, 2, 3}};
  const device_array<int> to{3};
  wp::context ctx;
  ASSERT_TRUE(succeeds(wp::copy(ctx, from.span(), to.span())));
  EXPECT_TRUE(holds(to, {1, 2, 3}));
}

}  // namespace
