// Counts the calls that the library makes, and makes them wait politely: the tests run more ranks
// than there are cores, and some MPIs spin for a whole time slice.
#include "mpi/traffic.hpp"

#include <algorithm>
#include <thread>

support::traffic& support::counted_traffic() {
  static traffic counted;
  return counted;
}

namespace {

std::size_t bytes_of(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return static_cast<std::size_t>(count) * size;
}

int others_in(MPI_Comm comm) {
  int size = 0;
  PMPI_Comm_size(comm, &size);
  return size - 1;
}

/// `start(MPI_Request*)` begins the operation.
template <class Start>
int counted(MPI_Comm comm, std::size_t sent, Start start) {
  support::traffic& traffic = support::counted_traffic();
  traffic.sent += sent;
  traffic.communicators.push_back(comm);
  MPI_Request request = MPI_REQUEST_NULL;
  int result = start(&request);
  for (int is_done = 0; result == MPI_SUCCESS && is_done == 0; std::this_thread::yield()) {
    result = PMPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  }
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int MPI_Sendrecv(const void* source, int sent, MPI_Datatype type, int to, int tag, void* target,
                 int received, MPI_Datatype /*the same*/, int from, int /*the same*/, MPI_Comm comm,
                 MPI_Status* /*ignored*/) {
  support::traffic& traffic = support::counted_traffic();
  traffic.longest_message = std::max(traffic.longest_message, bytes_of(sent, type));
  if (sent > 0) {
    traffic.sources.push_back(source);
  }
  MPI_Request receiving = MPI_REQUEST_NULL;
  PMPI_Irecv(target, received, type, from, tag, comm, &receiving);
  counted(comm, bytes_of(sent, type), [&](MPI_Request* request) {
    return PMPI_Isend(source, sent, type, to, tag, comm, request);
  });
  return counted(comm, 0, [&](MPI_Request* request) {
    *request = receiving;
    return MPI_SUCCESS;
  });
}

int MPI_Allgather(const void* source, int sent, MPI_Datatype type, void* target, int received,
                  MPI_Datatype /*the same*/, MPI_Comm comm) {
  return counted(comm, bytes_of(sent, type) * others_in(comm), [&](MPI_Request* request) {
    return PMPI_Iallgather(source, sent, type, target, received, type, comm, request);
  });
}

int MPI_Allgatherv(const void* source, int sent, MPI_Datatype type, void* target,
                   const int* received, const int* places, MPI_Datatype /*the same*/,
                   MPI_Comm comm) {
  return counted(comm, bytes_of(sent, type) * others_in(comm), [&](MPI_Request* request) {
    return PMPI_Iallgatherv(source, sent, type, target, received, places, type, comm, request);
  });
}

int MPI_Alltoall(const void* source, int sent, MPI_Datatype type, void* target, int received,
                 MPI_Datatype /*the same*/, MPI_Comm comm) {
  ++support::counted_traffic().all_to_alls;
  return counted(comm, bytes_of(sent, type) * others_in(comm), [&](MPI_Request* request) {
    return PMPI_Ialltoall(source, sent, type, target, received, type, comm, request);
  });
}

int MPI_Allreduce(const void* source, void* target, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  return counted(comm, 2 * bytes_of(count, type), [&](MPI_Request* request) {
    return PMPI_Iallreduce(source, target, count, type, op, comm, request);
  });
}

int MPI_Bcast(void* items, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return counted(comm, bytes_of(count, type), [&](MPI_Request* request) {
    return PMPI_Ibcast(items, count, type, root, comm, request);
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
