// Load, store and exchange.
#include <numeric>
#include <random>

#include "support/checks.hpp"
#include "support/reference.hpp"
#include "waveprim/block/exchange.hpp"
#include "waveprim/block/load.hpp"
#include "waveprim/block/store.hpp"
#include "waveprim/core/views.hpp"

namespace {

using namespace support;

enum arrangement { blocked, striped, warp_striped };

/// The place in the tile of each thread's items, thread by thread.
std::vector<int> places(arrangement kind, int threads, int items) {
  std::vector<int> result;
  const int wave = wave_size();
  for (int thread = 0; thread < threads; ++thread) {
    const int first = thread / wave * wave;
    const int lanes = std::min(wave, threads - first);
    for (int i = 0; i < items; ++i) {
      const int choices[] = {thread * items + i, i * threads + thread,
                             first * items + i * lanes + thread - first};
      result.push_back(choices[kind]);
    }
  }
  return result;
}

/// What the threads hold of `values`, with `otherwise` for the places past its end.
template <class T>
std::vector<T> held(arrangement kind, int threads, int items, const std::vector<T>& values,
                    const T& otherwise = untouched<T>()) {
  std::vector<T> result;
  for (const int place : places(kind, threads, items)) {
    result.push_back(place < static_cast<int>(values.size()) ? values[place] : otherwise);
  }
  return result;
}

template <class T>
void append(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

template <int Items, class Tile, class T>
__device__ void read_registers(Tile& tile, const T* memory) {
  for (int i = 0; i < Items; ++i) {
    tile[i] = memory[threadIdx.x * Items + i];
  }
}

template <int Items, class Tile, class T>
__device__ void write_registers(const Tile& tile, T* memory) {
  for (int i = 0; i < Items; ++i) {
    memory[threadIdx.x * Items + i] = tile[i];
  }
}

template <class T, int Threads, int Items, class... Valid>
__global__ void transfer(const T* input, T padding, T* registers, T* outputs, Valid... valid) {
  constexpr int size = Threads * Items;
  using load = wp::block_load<T, Threads, Items>;
  using store = wp::block_store<T, Threads, Items>;
  __shared__ union {
    typename load::storage loading;
    typename store::storage storing;
    alignas(16) unsigned char copy[(size + 1) * sizeof(T)];
  } shared;

  const auto round_trip = [&](auto tile, int which, auto... options) {
    read_registers<Items>(tile, registers + which * size);
    load{shared.loading}.load(input, tile, valid..., options...);
    write_registers<Items>(tile, registers + which * size);
    store{shared.storing}.store(tile, outputs + which * size, valid...);
  };
  round_trip(wp::blocked<T, Items>{}, 0);
  round_trip(wp::striped<T, Items>{}, 1);
  round_trip(wp::warp_striped<T, Items>{}, 2);
  round_trip(wp::blocked<T, Items>{}, 3, wp::pad_with(padding));

  for (int skew = 0; skew < 2; ++skew) {
    T* copy = reinterpret_cast<T*>(shared.copy) + skew;
    load::load_shared(input, copy, valid...);
    wp::blocked<T, Items> tile;
    read_registers<Items>(tile, copy);
    __syncthreads();
    store{shared.storing}.store(tile, outputs + (4 + skew) * size, valid...);
  }
}

template <class T, int Threads, int Items, class... Valid>
void check_transfer_once(int count, int offset, Valid... valid) {
  constexpr int size = Threads * Items;
  const auto values = random_items<T>(count, count + 1);
  const T padding = item_from<T>(77);
  const device_array<T> input{values, static_cast<std::size_t>(offset)};
  const device_array<T> registers{4 * size};
  const device_array<T> outputs{6 * size, static_cast<std::size_t>(offset)};
  run(transfer<T, Threads, Items, Valid...>, 1, Threads, input.data(), padding, registers.data(),
      outputs.data(), valid...);

  std::vector<T> expected;
  for (const arrangement kind : {blocked, striped, warp_striped}) {
    append(expected, held(kind, Threads, Items, values));
  }
  append(expected, held(blocked, Threads, Items, values, padding));
  EXPECT_TRUE(holds(registers, expected)) << Threads << " x " << Items << ", " << count << " items";
  expected.clear();
  for (int i = 0; i < 6; ++i) {
    append(expected, then_untouched(values, size));
  }
  EXPECT_TRUE(holds(outputs, expected)) << Threads << " x " << Items << ", " << count << " items";
}

template <class T, int Threads, int Items>
void check_transfer() {
  int offset = 0;
  for_each_schedule(8, [&] { check_transfer_once<T, Threads, Items>(Threads * Items, offset++); });
}

template <class T, int Threads, int Items>
void check_partial_transfer() {
  for (const std::size_t count : sizes_around({Threads * Items, 64 * Items})) {
    if (count <= Threads * Items) {
      check_transfer_once<T, Threads, Items>(count, count % 5, wp::valid(count));
    }
  }
}

TEST(BlockTransfer, WholeTilesInEveryArrangement) {
  check_transfer<int, 256, 8>();
  check_transfer<int, 32, 2>();
  check_transfer<std::uint8_t, 128, 7>();
  check_transfer<double, 192, 1>();
  check_transfer<record<3>, 100, 8>();
  check_transfer<std::int16_t, 3, 3>();
}

TEST(BlockTransfer, PartialTilesLeaveTheRestAlone) {
  check_partial_transfer<int, 128, 4>();
  check_partial_transfer<std::uint8_t, 70, 16>();
  check_partial_transfer<record<6>, 64, 3>();
}

__global__ void convert(const std::uint8_t* bytes, const std::int64_t* longs, std::int16_t* shorts,
                        double* doubles) {
  using load = wp::block_load<int, 128, 6>;
  using store = wp::block_store<int, 128, 6>;
  __shared__ load::storage loading;
  __shared__ store::storage storing;
  int items[6];
  load{loading}.load(bytes, items);
  store{storing}.store(items, doubles);
  load{loading}.load(longs, items);
  store{storing}.store(items, shorts);
}

TEST(BlockTransfer, ConvertsNarrowerAndWiderItems) {
  const auto bytes = random_items<std::uint8_t>(768);
  const auto shorts = random_items<std::int16_t>(768);
  const device_array<std::uint8_t> byte_input{bytes};
  const device_array<std::int64_t> long_input{
      std::vector<std::int64_t>(shorts.begin(), shorts.end())};
  const device_array<std::int16_t> short_output{768};
  const device_array<double> double_output{768};
  run(convert, 1, 128, byte_input.data(), long_input.data(), short_output.data(),
      double_output.data());
  EXPECT_TRUE(holds(short_output, shorts));
  EXPECT_TRUE(holds(double_output, std::vector<double>(bytes.begin(), bytes.end())));
}

/// The arrays of a zip pass through the same storage, one after the other.
template <class Zip>
__global__ void copy_pairs(Zip input, Zip output) {
  using pair = wp::tuple<int, int>;
  using load = wp::block_load<pair, 64, 12>;
  using store = wp::block_store<pair, 64, 12>;
  __shared__ typename load::storage loading;
  __shared__ typename store::storage storing;
  wp::blocked<pair, 12> pairs;
  load{loading}.load(input.begin(), pairs);
  store{storing}.store(pairs, output.begin());
}

TEST(BlockTransfer, KeepsTheArraysOfAZipApart) {
  const device_array<int> inputs[] = {device_array{random_items<int>(768, 1)},
                                      device_array{random_items<int>(768, 2)}};
  const device_array<int> outputs[] = {device_array<int>{768}, device_array<int>{768}};
  const auto input = wp::zip(inputs[0].span(), inputs[1].span());
  const auto output = wp::zip(outputs[0].span(), outputs[1].span());
  run(copy_pairs<std::remove_const_t<decltype(input)>>, 1, 64, input, output);
  EXPECT_TRUE(holds(outputs[0], inputs[0].read()));
  EXPECT_TRUE(holds(outputs[1], inputs[1].read()));
}

template <class T, int Threads, int Items>
__global__ void exchange(const T* input, const int* all_ranks, const std::uint8_t* all_flags,
                         int valid, T* outputs) {
  constexpr int size = Threads * Items;
  using exchanger = wp::block_exchange<T, Threads, Items>;
  __shared__ typename exchanger::storage storage;
  wp::blocked<T, Items> rows;
  wp::striped<T, Items> stripes;
  wp::warp_striped<T, Items> warp_stripes;
  int ranks[Items];
  std::uint8_t flags[Items];
  read_registers<Items>(rows, input);
  read_registers<Items>(ranks, all_ranks);
  read_registers<Items>(flags, all_flags);
  int step = 0;
  const auto rearrange = [&](const auto& from, auto& to) {
    // What the last step left in the storage would hide a read that comes too early.
    for (unsigned byte = threadIdx.x; byte < sizeof storage; byte += Threads) {
      reinterpret_cast<unsigned char*>(&storage)[byte] = 0;
    }
    __syncthreads();
    read_registers<Items>(to, outputs + step * size);
    exchanger{storage}.rearrange(from, to);
    write_registers<Items>(to, outputs + step++ * size);
  };
  rearrange(rows, stripes);
  rearrange(stripes, warp_stripes);
  rearrange(warp_stripes, rows);
  rearrange(rows, warp_stripes);
  rearrange(warp_stripes, stripes);
  rearrange(stripes, rows);

  read_registers<Items>(stripes, outputs + 6 * size);
  exchanger{storage}.scatter(rows, stripes, ranks, wp::valid(valid), wp::only_if(flags));
  write_registers<Items>(stripes, outputs + 6 * size);
  exchanger{storage}.gather(rows, rows, ranks);
  write_registers<Items>(rows, outputs + 7 * size);
  exchanger{storage}.rearrange(warp_stripes, rows);
  write_registers<Items>(rows, outputs + 8 * size);
}

template <class T, int Threads, int Items>
void check_exchange() {
  constexpr int size = Threads * Items;
  constexpr int valid = size * 2 / 3;
  std::mt19937 random{size};
  for_each_schedule(12, [&] {
    const auto values = random_items<T>(size, random());
    std::vector<int> ranks(size);
    std::iota(ranks.begin(), ranks.end(), 0);
    std::shuffle(ranks.begin(), ranks.end(), random);
    std::vector<std::uint8_t> flags(size, 1);
    std::vector<T> scattered(valid, untouched<T>());
    std::vector<T> gathered = values;
    for (int i = 0; i < size; ++i) {
      // The items with no place are dropped in each of the possible ways.
      if (ranks[i] < valid) {
        scattered[ranks[i]] = values[i];
      } else if (i % 4 == 0) {
        flags[i] = 0;
        ranks[i] %= valid;
      } else if (i % 4 < 3) {
        ranks[i] = i % 4 == 1 ? -1 : size;
      }
      gathered[i] = values[ranks[i] >= 0 && ranks[i] < size ? ranks[i] : i];
    }

    const device_array<T> input{values};
    const device_array<int> device_ranks{ranks};
    const device_array<std::uint8_t> device_flags{flags};
    const device_array<T> outputs{9 * size};
    run(exchange<T, Threads, Items>, 1, Threads, input.data(), device_ranks.data(),
        device_flags.data(), valid, outputs.data());

    std::vector<T> expected;
    for (const arrangement kind :
         {striped, warp_striped, blocked, warp_striped, striped, blocked}) {
      append(expected, held(kind, Threads, Items, values));
    }
    append(expected, held(striped, Threads, Items, scattered));
    append(expected, gathered);
    append(expected, values);
    EXPECT_TRUE(holds(outputs, expected)) << Threads << " x " << Items;
  });
}

TEST(BlockExchange, RearrangesScattersAndGathers) {
  check_exchange<int, 256, 8>();
  check_exchange<std::uint8_t, 100, 5>();
  check_exchange<record<4>, 128, 6>();
  check_exchange<double, 96, 1>();
}

}  // namespace
