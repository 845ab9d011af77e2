// Pins the calls across ranks. It is only compiled.
#include <waveprim/mpi.hpp>

namespace wp = waveprim;

wp::status use_every_call_across_ranks(wp::context& ctx, MPI_Comm comm, wp::span<const float> in,
                                       wp::span<float> out, wp::span<int> numbers) {
  wp::mpi::settings chosen;
  chosen.pointers = wp::mpi::pointers::as_supported;
  chosen.message_bytes = 1 << 20;
  wp::mpi::configure(comm, chosen).check();
  wp::mpi::configure(comm, {wp::mpi::pointers::device}).check();
  wp::mpi::configure(comm, {wp::mpi::pointers::staged, 4096}).check();

  float* result = out.data();
  int* count = numbers.data();
  wp::mpi::reduce(ctx, comm, in, result, 1, wp::multiplies{}, wp::accumulate_as<double>).check();
  wp::mpi::sum(ctx, comm, in, result, wp::reproducible).check();
  wp::mpi::min(ctx, comm, in, result).check();
  wp::mpi::max(ctx, comm, in, result).check();
  wp::mpi::arg_min(ctx, comm, in, result, count).check();
  wp::mpi::arg_max(ctx, comm, in, wp::discard, count).check();
  wp::mpi::histogram_even(ctx, comm, in, numbers, 0, 1).check();
  wp::mpi::histogram_even(ctx, comm, numbers, out, 0, 100, wp::weights(in)).check();
  wp::mpi::inclusive_scan(ctx, comm, in, out, wp::plus{}, wp::total_to(result)).check();
  wp::mpi::inclusive_scan(ctx, comm, in, out, 0, wp::plus{}, wp::tuning<256, 4>).check();
  wp::mpi::exclusive_scan(ctx, comm, in, out, wp::on_device(result), wp::plus{}).check();
  wp::mpi::sort(ctx, comm, in, out, wp::descending).check();
  wp::mpi::sort_by_key(ctx, comm, in, numbers, wp::discard, numbers, wp::less{}).check();
  wp::mpi::top_k(ctx, comm, in, out, numbers, 5, wp::smallest, wp::unsorted).check();
  wp::mpi::reduce_by_key(ctx, comm, numbers, in, wp::discard, out, count, wp::op::mean{}).check();
  return wp::mpi::reduce_by_key(ctx, comm, numbers, in, wp::discard, out, count, wp::plus{},
                                wp::equal_to{});
}
