// Chooses the settings of a communicator.
#pragma once

#include "waveprim/mpi/detail/channel.hpp"

namespace waveprim::mpi {

/// Applies to this rank's later calls on `comm`. It is not collective, and ranks may differ. A
/// `message_bytes` outside 8 to 2^30 gives `errc::configuration`.
inline status configure(MPI_Comm comm, const settings& chosen) {
  constexpr const char* name = "mpi::configure";
  constexpr std::size_t most = std::size_t{1} << 30;
  if (chosen.message_bytes < sizeof(std::uint64_t) || chosen.message_bytes > most) {
    return detail::failure(errc::configuration, hipSuccess, name,
                           "message_bytes is %zu, which is outside 8 to %zu", chosen.message_bytes,
                           most);
  }
  detail::channel* found = nullptr;
  status outcome = detail::channel::of(comm, name, found);
  if (outcome.ok()) {
    found->settings = chosen;
  }
  return outcome;
}

}  // namespace waveprim::mpi
