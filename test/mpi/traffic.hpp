// What this rank has handed to MPI, as seen through MPI's profiling interface.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

namespace support {

struct traffic {
  /// Bytes for other ranks. A gather counts once for each receiver, and a reduction twice.
  std::size_t sent = 0;
  std::size_t longest_message = 0;  // Of those between two ranks.
  std::size_t all_to_alls = 0;
  std::vector<const void*> sources;  // Of the messages between two ranks.
  std::vector<MPI_Comm> communicators;
};

traffic& counted_traffic();

}  // namespace support
