// Lanes, votes and moves.
#include "support/checks.hpp"
#include "waveprim/warp/shuffle.hpp"
#include "waveprim/warp/vote.hpp"

namespace {

using namespace support;

constexpr int threads = 128;

int lanes_in(int width) { return width == wp::whole_wave ? wave_size() : width; }

struct vote_results {
  std::uint64_t ballot, complement, matches, wide_matches, active;
  int lane, warp, wave, count, rank, first, last, any, all, elected;
};

template <int Width>
__global__ void vote(const unsigned* values, int valid, vote_results* results) {
  const unsigned rank = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const int lane = wp::lane_id<Width>();
  if (lane >= valid) {
    return;
  }
  const unsigned value = values[rank];
  const auto present = wp::valid(valid);
  const auto votes = wp::warp_ballot<Width>(value % 3 == 0, present);
  static_assert(sizeof votes == 8);
  vote_results mine{};
  mine.ballot = votes.bits();
  mine.complement = (~votes).bits();
  mine.matches =
      wp::warp_match_any<Width>(static_cast<std::uint8_t>(value % 5 << 5), present).bits();
  mine.wide_matches = wp::warp_match_any<Width>(digits{value % 2, value % 3 << 30}, present).bits();
  mine.lane = lane;
  mine.warp = wp::warp_id<Width>();
  mine.wave = wp::wave_size();
  mine.count = votes.count();
  mine.rank = votes.rank();
  mine.first = votes.first();
  mine.last = votes.last();
  mine.any = wp::warp_any<Width>(value % 29 == 0, present);
  mine.all = wp::warp_all<Width>(value % 29 != 0, present);
  if (value % 2 == 0) {
    mine.active = wp::active_lanes<Width>().bits();
    mine.elected = wp::warp_elect<Width>();
  }
  results[rank] = mine;
}

template <int Width>
void check_votes() {
  const int width = lanes_in(Width);
  for (const int valid : {width, width - 1, width / 2 + 1, 1}) {
    const auto values = random_items<unsigned>(threads, valid);
    const device_array<unsigned> input{values};
    const device_array<vote_results> output{threads};
    run(vote<Width>, 1, dim3(16, 4, 2), input.data(), valid, output.data());

    std::vector<vote_results> expected(threads, untouched<vote_results>());
    for (int thread = 0; thread < threads; ++thread) {
      const int lane = thread % width;
      if (lane >= valid) {
        continue;
      }
      const unsigned mine = values[thread];
      vote_results& want = expected[thread];
      want = {0, 0, 0, 0, 0, lane, thread / width, wave_size(), 0, 0, -1, -1, 0, 1, 0};
      for (int other = 0; other < width; ++other) {
        const unsigned value = values[thread - lane + other];
        const std::uint64_t bit = std::uint64_t{1} << other;
        const bool present = other < valid;
        if (present && value % 3 == 0) {
          want.ballot |= bit;
          want.count += 1;
          want.rank += other < lane ? 1 : 0;
          want.first = want.first < 0 ? other : want.first;
          want.last = other;
        } else {
          want.complement |= bit;
        }
        want.matches |= present && value % 5 == mine % 5 ? bit : 0;
        want.wide_matches |= present && value % 6 == mine % 6 ? bit : 0;
        want.active |= present && value % 2 == 0 && mine % 2 == 0 ? bit : 0;
        want.any |= present && value % 29 == 0 ? 1 : 0;
      }
      // NVIDIA does not promise that the lanes of one branch run it together.
      want.active &= wavesim::lanes_apart() ? std::uint64_t{1} << lane : ~std::uint64_t{0};
      want.all = 1 - want.any;
      want.elected = want.active != 0 && __builtin_ctzll(want.active) == lane ? 1 : 0;
    }
    EXPECT_TRUE(holds(output, expected)) << "width " << width << ", valid " << valid;
  }
}

TEST(Votes, AgreeWithTheirDefinitionsAtEveryWidth) {
  check_votes<wp::whole_wave>();
  check_votes<32>();
  check_votes<16>();
  check_votes<4>();
  check_votes<1>();
}

__global__ void count_complement(int* counts, int valid) {
  const wp::lane_mask none = wp::warp_ballot(false);
  const wp::lane_mask some = wp::warp_ballot(true, wp::valid(valid));
  if (threadIdx.x == 0) {
    counts[0] = (~none).count();
    counts[1] = some.count();
    counts[2] = ((some | none) ^ (some & ~none)).any();
    counts[3] = some.contains(valid - 1) && !some.contains(valid) && some != none;
  }
}

TEST(Votes, AComplementStaysWithinTheWaveAndAbsentLanesThatCallDoNotVote) {
  const device_array<int> counts{4};
  run(count_complement, 1, wave_size(), counts.data(), 5);
  EXPECT_TRUE(holds(counts, {wave_size(), 5, 0, 1}));
}

constexpr int moves = 8;

// Some warps stay away, so that the others run diverged from their neighbours.
template <int Width, class T>
__global__ void shuffle(const T* values, int distance, int valid, T* results) {
  const int lane = wp::lane_id<Width>();
  if (wp::warp_id<Width>() % 3 == 1 || lane >= valid) {
    return;
  }
  const T value = values[threadIdx.x];
  const auto present = wp::valid(valid);
  T* mine = results + threadIdx.x * moves;
  mine[0] = wp::warp_broadcast<Width>(value, distance, present);
  mine[1] = wp::warp_shuffle<Width>(value, lane * 5 - distance, present);
  mine[2] = wp::warp_shuffle_up<Width>(value, distance, present);
  mine[3] = wp::warp_shuffle_down<Width>(value, distance, present);
  mine[4] = wp::warp_shuffle_xor<Width>(value, distance, present);
  mine[5] = wp::warp_shuffle_up<Width>(value, 1, present);
  mine[6] = wp::warp_shuffle_xor<Width>(value, 1, present);
  mine[7] = wp::warp_shuffle_xor<Width>(value, 2, present);
}

template <int Width, class T>
void check_moves() {
  const int width = lanes_in(Width);
  const auto values = random_items<T>(threads);
  const device_array<T> input{values};
  for (const int valid : {width, width / 2 + 1}) {
    for (const int distance : {0, 1, 3, 16, 17, width - 1, width, 70}) {
      const device_array<T> output{threads * moves};
      run(shuffle<Width, T>, 1, threads, input.data(), distance, valid, output.data());

      std::vector<T> expected(threads * moves, untouched<T>());
      for (int thread = 0; thread < threads; ++thread) {
        const int lane = thread % width;
        const int sources[moves] = {distance % width, (lane * 5 - distance) & (width - 1),
                                    lane - distance,  lane + distance,
                                    lane ^ distance,  lane - 1,
                                    lane ^ 1,         lane ^ 2};
        for (int move = 0; move < moves && lane < valid && thread / width % 3 != 1; ++move) {
          const int source = sources[move] >= 0 && sources[move] < valid ? sources[move] : lane;
          expected[thread * moves + move] = values[thread - lane + source];
        }
      }
      EXPECT_TRUE(holds(output, expected))
          << "width " << width << ", valid " << valid << ", distance " << distance;
    }
  }
}

TEST(Moves, AgreeWithTheirDefinitionsAtEveryWidth) {
  check_moves<wp::whole_wave, int>();
  check_moves<wp::whole_wave, record<3>>();
  check_moves<32, std::int64_t>();
  check_moves<16, std::uint8_t>();
  check_moves<8, record<5>>();
  check_moves<2, std::int16_t>();
  check_moves<1, int>();
}

}  // namespace
