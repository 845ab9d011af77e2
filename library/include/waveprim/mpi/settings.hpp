// How a communicator's calls hand their data to MPI.
#pragma once

#include <cstddef>

namespace waveprim::mpi {

/// Which pointers MPI gets for the items that travel.
enum class pointers {
  as_supported,  ///< The device's if MPI says that it takes them, and otherwise staged ones.
  device,        ///< The device's, for an MPI that takes them and has no way to say so.
  staged,        ///< Always those of copies in pinned host memory.
};

/// What `configure` sets.
struct settings {
  mpi::pointers pointers = mpi::pointers::as_supported;

  /// Longer messages go in chunks. The least of any rank counts. Staging pins up to four chunks.
  std::size_t message_bytes = std::size_t{8} << 20;
};

}  // namespace waveprim::mpi
