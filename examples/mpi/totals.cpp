// The customers who spent most, among orders that lie spread over the ranks:
//
//   SELECT customer, SUM(cents) FROM orders GROUP BY customer ORDER BY 2 DESC LIMIT 3
//
// Run it as `mpirun -n 4 ./totals`. It prints the same for any number of ranks.
#include <cstdint>
#include <cstdio>
#include <waveprim/mpi.hpp>

#include "../device_memory.hpp"

namespace {

constexpr std::uint64_t order_count = 30'000;
constexpr int places = 3;

struct order {
  int customer;
  int cents;
};

/// Stands for reading order `number` from a file.
struct load_order {
  __device__ order operator()(std::uint64_t number) const {
    const std::uint64_t mixed = (number * number + 12'345) * 0x9e37'79b9'7f4a'7c15;
    return {static_cast<int>((mixed >> 40) % 500), static_cast<int>((mixed >> 20) % 10'000)};
  }
};

struct customer_of {
  __device__ int operator()(const order& one) const { return one.customer; }
};

struct cents_of {
  __device__ int operator()(const order& one) const { return one.cents; }
};

void print_best_customers(MPI_Comm comm, int rank, int ranks) {
  wp::context ctx;
  const std::uint64_t first = order_count * rank / ranks;
  const std::uint64_t count = order_count * (rank + 1) / ranks - first;
  const auto orders = allocate<order>(count);
  wp::transform(ctx, wp::counting(first, count), orders, load_order{}).check();

  // A customer's orders may still lie on several ranks. Their total goes to the first of those.
  wp::mpi::sort(ctx, comm, orders, orders, wp::decomposer(customer_of{})).check();
  const auto customers = allocate<int>(count);
  const auto totals = allocate<int>(count);
  int* groups = allocate<int>(1).data();
  wp::mpi::reduce_by_key(ctx, comm, wp::transformed(orders, customer_of{}),
                         wp::transformed(orders, cents_of{}), customers, totals, groups, wp::plus{})
      .check();

  const auto best_totals = allocate<int>(places);
  const auto best_customers = allocate<int>(places);
  wp::mpi::top_k(ctx, comm, wp::first(wp::zip(totals, customers), groups),
                 wp::zip(best_totals, best_customers), wp::discard, places)
      .check();
  for (int place = 0; place < places && rank == 0; ++place) {
    std::printf("customer %d: %d cents\n", download(best_customers)[place],
                download(best_totals)[place]);
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // The ranks on one machine share out its GPUs.
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int neighbour = 0;
  int devices = 0;
  MPI_Comm_rank(machine, &neighbour);
  MPI_Comm_free(&machine);
  check(hipGetDeviceCount(&devices));
  check(hipSetDevice(neighbour % devices));

  print_best_customers(MPI_COMM_WORLD, rank, ranks);
  MPI_Finalize();
}
