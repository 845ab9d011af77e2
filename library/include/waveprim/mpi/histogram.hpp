// A histogram across ranks: each counts its own samples, and MPI adds the counts.
#pragma once

#include "waveprim/device/histogram.hpp"
#include "waveprim/device/transform.hpp"
#include "waveprim/mpi/detail/rank_call.hpp"

namespace waveprim {
namespace detail {

/// The type in which a bin's counts or weights travel.
template <class Counter, class Weights>
struct travelling_count : type_tag<std::uint64_t> {};
template <class Counter, class Weights>
struct travelling_count<Counter, weights_option<Weights>>
    : type_tag<weight_sum_t<Weights, Counter>> {};

}  // namespace detail

namespace mpi {

/// Gives every rank the counts of all ranks' samples. Bins, bounds and options are those of the
/// local call, and a counter must be able to hold the number of all samples.
template <class Samples, class Counts, class Lower, class Upper, class... Options>
WAVEPRIM_LOCAL status histogram_even(context& ctx, MPI_Comm comm, Samples samples, Counts counts,
                                     Lower lower, Upper upper, Options... options) {
  using namespace detail;
  using output = iterator_t<Counts>;
  using sum = typename travelling_count<stored_t<output>,
                                        option_t<weights_kind, no_values, Options...>>::type;
  rank_call algorithm{ctx, comm, "mpi::histogram_even"};
  algorithm.input("samples", samples);
  algorithm.output("counts", detail::output_range(counts));
  if constexpr (has_option<weights_kind, Options...>) {
    algorithm.input_beside("weights", detail::find_option<weights_kind>(0, options...).weights,
                           "samples", samples);
  }
  auto image = detail::find_option<image_option>(no_image{}, options...);
  const std::size_t pixels = detail::declare_pixels<1>(algorithm, samples.size(), image);
  algorithm.meet(waveprim::counting(0, pixels),
                 {{"the item size", sizeof(range_item_t<Samples>)},
                  {"the number of bins", static_cast<double>(counts.size())},
                  {"the lower bound", detail::convert<double>(lower)},
                  {"the upper bound", detail::convert<double>(upper)},
                  {"the size of a bin's sum", sizeof(sum)},
                  {"whether weights are floats", is_float<sum>}});
  if constexpr (is_integer<stored_t<output>> && !has_option<weights_kind, Options...>) {
    algorithm.integers<output>("counts", algorithm.parts().total());
  }
  return algorithm.run([&](rank_work& work) {
    const span<sum> sums = work.take<sum>(counts.size());
    work.run([&](context& local) {
      return waveprim::histogram_even(local, samples, sums, lower, upper, options...);
    });
    work.add_up(sums);
    work.stop_if_any_failed();
    work.write(sums, counts);
  });
}

}  // namespace mpi
}  // namespace waveprim
