// Load, store and exchange across logical warps.
#include <numeric>
#include <random>

#include "support/checks.hpp"
#include "waveprim/warp/exchange.hpp"
#include "waveprim/warp/load.hpp"
#include "waveprim/warp/store.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/warp/warp_exchange.cuh>
#else
#include <iostream>  // The rocPRIM of ROCm 5.3 uses it without including it.
#include <rocprim/warp/warp_exchange.hpp>
#endif

namespace {

using namespace support;

constexpr int threads = 128;

static_assert(sizeof(wp::warp_load<int, 4>::storage) == sizeof(wp::warp_load<int, 4, 64>::storage));
static_assert(std::is_trivial_v<wp::warp_exchange<record<3>, 2>::storage>);

/// What each step leaves in the registers, and then what the two stores write.
enum step { rows, stripes, padded, to_stripes, to_rows, scattered, gathered, stored, steps = 9 };

/// Warp w has `counts[w]` items, and stays away altogether if that is negative.
template <class T, int Items, int Width>
__global__ void move_tiles(const T* input, const int* counts, const int* all_ranks, T padding,
                           T* outputs) {
  using load = wp::warp_load<T, Items, Width>;
  using store = wp::warp_store<T, Items, Width>;
  using exchange = wp::warp_exchange<T, Items, Width>;
  constexpr int width = Width == wp::whole_wave ? wp::wave_size() : Width;
  __shared__ union {
    typename load::storage loading;
    typename store::storage storing;
    typename exchange::storage exchanging;
  } all_shared[threads / width];
  const int warp = wp::warp_id<Width>();
  if (counts[warp] < 0) {
    return;
  }
  auto& shared = all_shared[warp];
  const auto valid = wp::valid(counts[warp]);
  const int first = warp * width * Items;
  const auto record_step = [&](step which, auto& tile, auto work) {
    T* mine = outputs + (which * threads + threadIdx.x) * Items;
    for (int i = 0; i < Items; ++i) {
      tile[i] = mine[i];
    }
    work();
    for (int i = 0; i < Items; ++i) {
      mine[i] = tile[i];
    }
  };

  wp::blocked<T, Items> row;
  wp::striped<T, Items> stripe;
  record_step(rows, row, [&] { load{shared.loading}.load(input + first, row, valid); });
  store{shared.storing}.store(row, outputs + stored * threads * Items + first, valid);
  record_step(stripes, stripe, [&] { load{shared.loading}.load(input + first, stripe, valid); });
  store{shared.storing}.store(stripe, outputs + (stored + 1) * threads * Items + first, valid);
  record_step(padded, row,
              [&] { load{shared.loading}.load(input + first, row, valid, wp::pad_with(padding)); });

  int ranks[Items];
  for (int i = 0; i < Items; ++i) {
    ranks[i] = all_ranks[threadIdx.x * Items + i];
  }
  const exchange mover{shared.exchanging};
  load{shared.loading}.load(input + first, row);
  record_step(to_stripes, stripe, [&] { mover.rearrange(row, stripe); });
  record_step(to_rows, row, [&] { mover.rearrange(stripe, row); });
  record_step(scattered, stripe, [&] { mover.scatter(row, stripe, ranks, valid); });
  record_step(gathered, stripe, [&] { mover.gather(row, stripe, ranks, valid); });
}

template <class T, int Items, int Width>
void check_tiles() {
  constexpr int size = threads * Items;
  const int width = Width == wp::whole_wave ? wave_size() : Width;
  const int tile = width * Items;
  std::mt19937 random{size + 1};
  std::size_t offset = 0;
  for_each_schedule(12, [&] {
    const auto values = random_items<T>(size, random());
    const T padding = item_from<T>(77);
    std::vector<int> counts;
    std::vector<int> ranks(size);
    std::vector<T> expected(steps * size, untouched<T>());
    for (int first = 0; first < size; first += tile) {
      const int choices[] = {-1, 0, tile, tile, static_cast<int>(random() % tile), tile - 1};
      const int count = counts.emplace_back(choices[random() % 6]);
      std::iota(&ranks[first], &ranks[first] + tile, 0);
      std::shuffle(&ranks[first], &ranks[first] + tile, random);
      for (int place = 0; place < tile && count >= 0; ++place) {
        const auto striped_slot = [&](int at) { return at % width * Items + at / width; };
        const auto expect = [&](int which, int slot, const T& item, bool is_written) {
          if (is_written) {
            expected[which * size + first + slot] = item;
          }
        };
        const T& item = values[first + place];
        const int rank = ranks[first + place];
        expect(rows, place, item, place < count);
        expect(stripes, striped_slot(place), item, place < count);
        expect(padded, place, place < count ? item : padding, true);
        expect(to_stripes, striped_slot(place), item, true);
        expect(to_rows, place, item, true);
        expect(scattered, striped_slot(rank), item, rank < count);
        expect(gathered, place, values[first + rank], rank < count);
        expect(stored, place, item, place < count);
        expect(stored + 1, place, item, place < count);
      }
    }
    const device_array<T> input{values, ++offset};
    const device_array<T> outputs{expected.size(), offset};
    run(move_tiles<T, Items, Width>, 1, threads, input.data(), device_array<int>{counts}.data(),
        device_array<int>{ranks}.data(), padding, outputs.data());
    EXPECT_TRUE(holds(outputs, expected)) << width << " x " << Items;
  });
}

TEST(WarpTiles, WholeWaves) {
  check_tiles<int, 8, wp::whole_wave>();
  check_tiles<record<3>, 2, wp::whole_wave>();
}

TEST(WarpTiles, LogicalWarpsThatDiverge) {
  check_tiles<std::uint8_t, 7, 32>();
  check_tiles<double, 4, 8>();
  check_tiles<std::int16_t, 1, 16>();
  check_tiles<int, 3, 1>();
}

__device__ void stripe_with_peer(const int (&row)[4], int (&stripe)[4]) {
#if WAVEPRIM_NVIDIA
  using peer = cub::WarpExchange<int, 4, 16>;
  __shared__ peer::TempStorage shared[threads / 16];
  peer{shared[threadIdx.x / 16]}.BlockedToStriped(row, stripe);
#else
  using peer = rocprim::warp_exchange<int, 4, 16>;
  __shared__ peer::storage_type shared[threads / 16];
  peer{}.blocked_to_striped(row, stripe, shared[threadIdx.x / 16]);
#endif
}

__global__ void exchange_both_ways(const int* input, int* ours, int* theirs) {
  using exchange = wp::warp_exchange<int, 4, 16>;
  __shared__ exchange::storage shared[threads / 16];
  int row[4];
  int peer_stripe[4];
  wp::striped<int, 4> stripe;
  for (int i = 0; i < 4; ++i) {
    row[i] = input[threadIdx.x * 4 + i];
  }
  exchange{shared[threadIdx.x / 16]}.rearrange(row, stripe);
  stripe_with_peer(row, peer_stripe);
  for (int i = 0; i < 4; ++i) {
    ours[threadIdx.x * 4 + i] = stripe[i];
    theirs[threadIdx.x * 4 + i] = peer_stripe[i];
  }
}

TEST(WarpTiles, StripesAreThoseOfThePeer) {
  const device_array<int> input{random_items<int>(threads * 4)};
  const device_array<int> ours{input.size()};
  const device_array<int> theirs{input.size()};
  run(exchange_both_ways, 1, threads, input.data(), ours.data(), theirs.data());
  EXPECT_TRUE(holds(ours, theirs.read()));
}

}  // namespace
