#include "case.hpp"

#include <algorithm>

#include "peer.hpp"

namespace comparison {
namespace {

std::vector<definition>& registry() {
  static std::vector<definition> cases;
  return cases;
}

}  // namespace

void trial::prepare_peer() {
  std::size_t bytes = 0;
  support::check_hip(peer(nullptr, bytes, hipStream_t{}));
  peer_scratch_ = support::device_array<unsigned char>{bytes};
}

void trial::run_peer(hipStream_t stream) {
  std::size_t bytes = peer_scratch_.size();
  support::check_hip(peer(peer_scratch_.data(), bytes, stream));
}

bool trial::matches() const {
  return std::all_of(checks_.begin(), checks_.end(), [](const auto& check) { return check(); });
}

std::vector<definition> all_cases() {
  std::vector<definition> cases = registry();
  std::sort(cases.begin(), cases.end(),
            [](const definition& a, const definition& b) { return a.name < b.name; });
  return cases;
}

add_cases::add_cases(std::initializer_list<definition> cases) {
  registry().insert(registry().end(), cases);
}

const char* peer_name() { return WAVEPRIM_NVIDIA ? "CUB" : "rocPRIM"; }

std::string peer_release() {
#if WAVEPRIM_NVIDIA
  constexpr int version = CUB_VERSION;
#else
  constexpr int version = ROCPRIM_VERSION;
#endif
  return std::string{peer_name()} + " " + std::to_string(version / 100'000) + "." +
         std::to_string(version / 100 % 1000);
}

}  // namespace comparison
