// What the tests across ranks share. Every rank makes the whole input, runs the one-GPU call on it
// for the expected result, and gives its own part to the call across ranks.
//
// They use EXPECT alone, since a rank that left a test early would leave the others waiting.
#pragma once

#include <numeric>

#include "mpi/traffic.hpp"
#include "support/checks.hpp"
#include "waveprim/mpi.hpp"

namespace support {

inline const MPI_Comm world = MPI_COMM_WORLD;  // NOLINT(misc-misplaced-const)

inline int own_rank() {
  int rank = 0;
  MPI_Comm_rank(world, &rank);
  return rank;
}

inline int rank_count() {
  int count = 0;
  MPI_Comm_size(world, &count);
  return count;
}

/// Where this rank's part lies in the whole sequence.
struct division {
  std::size_t begin;
  std::size_t end;
  std::size_t total;

  /// `length(rank)` is the length of each part.
  template <class Length>
  static division by(Length length) {
    division made{};
    for (int rank = 0; rank < rank_count(); ++rank) {
      const std::size_t before = made.total;
      made.total += length(rank);
      if (rank == own_rank()) {
        made.begin = before;
        made.end = made.total;
      }
    }
    return made;
  }

  std::size_t size() const { return end - begin; }

  template <class T>
  std::vector<T> of(const std::vector<T>& whole) const {
    return {whole.begin() + begin, whole.begin() + end};
  }
};

/// Runs `check(division)` on even and uneven parts, with some or all of them empty.
inline void for_each_division(const std::function<void(division)>& check) {
  const int last = rank_count() - 1;
  const std::pair<const char*, std::function<std::size_t(int)>> kinds[] = {
      {"even", [](int) { return 300; }},
      {"uneven", [](int rank) { return std::array{5000, 1, 0, 77, 0, 0, 2, 900}[rank % 8]; }},
      {"empty ends", [=](int rank) { return rank == 0 || rank == last ? 0 : 40 + rank; }},
      {"only the last", [=](int rank) { return rank == last ? 65 : 0; }},
      {"none", [](int) { return 0; }}};
  for (const auto& [name, length] : kinds) {
    SCOPED_TRACE(name);
    check(division::by(length));
  }
}

/// Numbers below `limit`, the same on every rank.
template <class T = int>
std::vector<T> drawn(std::size_t size, std::size_t limit) {
  random_bits random{size};
  std::vector<T> items(size);
  std::generate(items.begin(), items.end(), [&] { return static_cast<T>(random.below(limit)); });
  return items;
}

/// Applies settings for as long as it lives.
class with_settings {
 public:
  explicit with_settings(const wp::mpi::settings& chosen) {
    wp::mpi::configure(world, chosen).check();
  }
  with_settings(const with_settings&) = delete;
  with_settings& operator=(const with_settings&) = delete;
  ~with_settings() { static_cast<void>(wp::mpi::configure(world, {})); }
};

/// Scratch that both MPI and the GPU can reach, and that remembers its greatest size.
struct managed_allocator {
  std::size_t most = 0;
  bool refuses = false;

  void* allocate(std::size_t bytes, hipStream_t /*stream*/) {
    most = std::max(most, bytes);
    void* memory = nullptr;
    return refuses || hipMallocManaged(&memory, bytes) != hipSuccess ? nullptr : memory;
  }
  void deallocate(void* memory, std::size_t /*bytes*/, hipStream_t /*stream*/) {
    check_hip(hipFree(memory));
  }
};

/// The function x -> scale * x + shift. Composing these is not commutative.
struct affine {
  unsigned scale;
  unsigned shift;
};

struct compose {
  __device__ affine operator()(const affine& a, const affine& b) const {
    return {a.scale * b.scale, a.shift * b.scale + b.shift};
  }
};

inline std::vector<affine> drawn_functions(std::size_t size) {
  std::vector<affine> items;
  for (const unsigned number : drawn<unsigned>(size, 1000)) {
    items.push_back({2 * number + 1, number});
  }
  return items;
}

}  // namespace support
