// Counts how many samples fall into each bin. There are `counts.size()` bins, and every count is
// overwritten. NaNs, and samples outside all bins, are dropped.
//
// Bad bins, levels or regions give `errc::configuration`. An integer counter type that cannot hold
// the number of pixels gives `errc::length`, unless there are weights. Options: `image_region`,
// `tuning`, and with one channel `weights`.
#pragma once

#include "waveprim/core/views.hpp"
#include "waveprim/engine/histogram/float_bins.hpp"
#include "waveprim/engine/histogram/histogram.hpp"

namespace waveprim {
namespace detail {

struct weights_kind;
template <class Weights>
struct weights_option : option<weights_kind> {
  Weights weights;
};

/// The type in which a bin's weights are added.
template <class Weights, class Counter>
using weight_sum_t =
    std::common_type_t<widened_t<range_item_t<Weights>>,
                       std::conditional_t<is_number<Counter>, widened_t<Counter>, std::int64_t>,
                       int>;

/// Of all channels together.
inline constexpr std::size_t max_bins = std::size_t{1} << 31;

/// The members of a tuple, which have one type.
template <class First, class... Rest, std::size_t... Indices>
auto as_channels(const tuple<First, Rest...>& members, std::index_sequence<Indices...>) {
  static_assert(
      (std::is_same_v<First, Rest> && ...),
      "waveprim: the channels' counts must have one type, as must their bounds or levels");
  return per_channel<First, sizeof...(Indices)>{{waveprim::get<Indices>(members)...}};
}

/// Checks the layout of the samples, and returns how many pixels count.
template <int Channels>
std::size_t declare_pixels(call& algorithm, std::size_t samples, no_image /*image*/) {
  algorithm.require(samples % Channels == 0, errc::length,
                    "%zu samples are no whole number of pixels of %d channels", samples, Channels);
  return samples / Channels;
}

template <int Channels>
std::size_t declare_pixels(call& algorithm, std::size_t samples, image_option& image) {
  const auto columns = static_cast<std::size_t>(image.columns);
  const auto rows = static_cast<std::size_t>(image.rows);
  const auto stride = static_cast<std::size_t>(image.row_stride);
  const bool is_shaped = image.columns >= 0 && image.rows >= 0 && image.row_stride >= 0 &&
                         columns <= stride / Channels;
  const bool is_empty = columns == 0 || rows == 0;
  algorithm.require(
      is_shaped && (is_empty || (columns * Channels <= samples &&
                                 rows - 1 <= (samples - columns * Channels) / stride)),
      errc::configuration,
      "image_region(%lld, %lld, %lld) of %d channels must have rows that do not overlap and lie "
      "within the %zu samples",
      static_cast<long long>(columns), static_cast<long long>(rows), static_cast<long long>(stride),
      Channels, samples);
  // The kernel's arithmetic then cannot overflow.
  image = is_empty
              ? image_option{}
              : image_option{{}, image.columns, image.rows, to_length(min_of(stride, max_length))};
  return columns * rows;
}

template <int Channels, sample_adds Adds, class Sample, class Partial, class Total, class Input,
          class Image, class Binning, class Counts, int Active, class... Options>
WAVEPRIM_LOCAL status launch_histogram(call& algorithm, const Input& input, std::size_t pixels,
                                       Image image, const per_channel<Binning, Active>& binnings,
                                       const per_channel<Counts, Active>& counts,
                                       Options... /*options*/) {
  std::size_t bins = 0;
  for (const Binning& channel : binnings.at) {
    bins += channel.count;
  }
  algorithm.require(bins <= max_bins, errc::configuration,
                    "the channels have %zu bins, but may have %zu", bins, max_bins);
  using pixel_shape = histogram_shape<Channels, iterator_t<Input>, Sample, Binning, Options...>;
  using shape = tile_shape<pixel_shape::threads, pixel_shape::items * Channels>;
  using kernel = histogram_kernel<shape, Channels, Active, Adds, Sample, Input, Image, Binning,
                                  Partial, Total>;
  return algorithm.run([&](workspace& work) {
    detail::run_histogram(
        work, kernel{input, image, binnings, {nullptr, nullptr, static_cast<unsigned>(bins)}},
        pixels * Channels * sizeof(range_item_t<Input>), counts);
  });
}

/// `make_binning(algorithm, bins, channel)` checks the operands of a channel and gives its
/// `Binning`.
template <int Channels, class Binning, class Samples, class CountsTuple, class MakeBinning,
          std::size_t... Indices, class... Options>
WAVEPRIM_LOCAL status histogram(context& ctx, const char* name, const Samples& samples,
                                const CountsTuple& outputs, MakeBinning make_binning,
                                std::index_sequence<Indices...> channels, Options... options) {
  constexpr int active = sizeof...(Indices);
  static_assert(active <= Channels && Channels <= 8,
                "waveprim: a pixel has up to 8 channels, and at most one output for each");
  static_assert(!is_discard<member_t<0, CountsTuple>>,
                "waveprim: the counts give the number of bins, so they cannot be discarded");
  if constexpr (Channels == 1) {
    accepts<image_option, tuning_kind, weights_kind>::check(options...);
  } else {
    accepts<image_option, tuning_kind>::check(options...);
  }
  using sample = range_item_t<Samples>;
  using output = iterator_t<member_t<0, CountsTuple>>;
  using counter = stored_t<output>;
  require_items<sample>();

  call algorithm{ctx, name};
  algorithm.input("samples", samples);
  auto image = detail::find_option<image_option>(no_image{}, options...);
  const std::size_t pixels = detail::declare_pixels<Channels>(algorithm, samples.size(), image);
  const auto counts = detail::as_channels(outputs, channels);
  for (const auto& channel : counts.at) {
    algorithm.output("counts", detail::output_range(channel));
    algorithm.require(channel.size() > 0 && channel.size() <= max_bins, errc::configuration,
                      "counts has %zu bins, but needs 1 to %zu", channel.size(), max_bins);
  }
  const per_channel<Binning, active> binnings{
      {make_binning(algorithm, static_cast<unsigned>(counts.at[Indices].size()), Indices)...}};

  if constexpr (has_option<weights_kind, Options...>) {
    const auto amounts = detail::find_option<weights_kind>(0, options...).weights;
    algorithm.input_beside("weights", amounts, "samples", samples);
    using sum = weight_sum_t<decltype(amounts), counter>;
    static_assert(sizeof(sum) <= 8, "waveprim: weights and their counters have at most 64 bits");
    return detail::launch_histogram<Channels, sample_adds::weight, sample, sum, sum>(
        algorithm, waveprim::zip(samples, amounts), pixels, image, binnings, counts, options...);
  } else {
    if constexpr (is_integer<counter>) {
      algorithm.integers<output>("counts", pixels);
    }
    using total = std::conditional_t<is_integer<counter> && array_traits<output>::widest_item <= 4,
                                     unsigned, std::uint64_t>;
    return detail::launch_histogram<Channels, sample_adds::one, sample, unsigned, total>(
        algorithm, samples, pixels, image, binnings, counts, options...);
  }
}

template <int Channels, class Samples, class... Counts, class... Lowers, class... Uppers,
          class... Options>
WAVEPRIM_LOCAL status histogram_even(context& ctx, const char* name, const Samples& samples,
                                     const tuple<Counts...>& counts, const tuple<Lowers...>& lower,
                                     const tuple<Uppers...>& upper, Options... options) {
  static_assert(sizeof...(Lowers) == sizeof...(Counts) && sizeof...(Uppers) == sizeof...(Counts),
                "waveprim: each channel's counts need a lower and an upper bound");
  using sample = range_item_t<Samples>;
  static_assert(is_number<sample> && (is_number<Lowers> && ...) && (is_number<Uppers> && ...),
                "waveprim: even bins need samples and bounds that are numbers");
  using binning = even_bins<sample, member_t<0, tuple<Lowers...>>, member_t<0, tuple<Uppers...>>>;
  const std::index_sequence_for<Counts...> channels;
  const auto lowers = detail::as_channels(lower, channels);
  const auto uppers = detail::as_channels(upper, channels);
  const auto make = [&](call& algorithm, unsigned bins, std::size_t channel) {
    return binning::make(algorithm, bins, lowers.at[channel], uppers.at[channel]);
  };
  return detail::histogram<Channels, binning>(ctx, name, samples, counts, make, channels,
                                              options...);
}

template <int Channels, class Samples, class... Levels, class... Counts, class... Options>
WAVEPRIM_LOCAL status histogram_range(context& ctx, const char* name, const Samples& samples,
                                      const tuple<Levels...>& levels,
                                      const tuple<Counts...>& counts, Options... options) {
  static_assert(sizeof...(Levels) == sizeof...(Counts),
                "waveprim: each channel's counts need their levels");
  using binning = level_bins<member_t<0, tuple<Levels...>>>;
  const std::index_sequence_for<Counts...> channels;
  const auto edges = detail::as_channels(levels, channels);
  const auto make = [&](call& algorithm, unsigned bins, std::size_t channel) {
    return binning::make(algorithm, bins, edges.at[channel]);
  };
  return detail::histogram<Channels, binning>(ctx, name, samples, counts, make, channels,
                                              options...);
}

}  // namespace detail

/// Makes each sample add its weight in place of 1. There must be one weight per sample. Integer
/// sums wrap around, and float sums may differ from run to run.
template <class Weights>
constexpr detail::weights_option<Weights> weights(Weights amounts) {
  detail::require_ranges<Weights>();
  return {{}, amounts};
}

/// Counts only `rows` rows of `columns` pixels, which start `row_stride` samples apart.
template <class Columns, class Rows, class Stride>
constexpr detail::image_option image_region(Columns columns, Rows rows, Stride row_stride) {
  return {{}, detail::to_length(columns), detail::to_length(rows), detail::to_length(row_stride)};
}

/// Bins of equal width over [lower, upper). Whatever the types, a sample's bin is floor((sample -
/// lower) * bins / (upper - lower)), so one on an edge is in the bin above.
template <class Samples, class Counts, class Lower, class Upper, class... Options>
WAVEPRIM_LOCAL status histogram_even(context& ctx, Samples samples, Counts counts, Lower lower,
                                     Upper upper, Options... options) {
  return detail::histogram_even<1>(ctx, "histogram_even", samples, tuple<Counts>{counts},
                                   tuple<Lower>{lower}, tuple<Upper>{upper}, options...);
}

/// Bin i is [levels[i], levels[i + 1]), so there must be one more level than bins. If the levels
/// decrease anywhere, the counts are unspecified.
template <class Samples, class Levels, class Counts, class... Options>
WAVEPRIM_LOCAL status histogram_range(context& ctx, Samples samples, Levels levels, Counts counts,
                                      Options... options) {
  return detail::histogram_range<1>(ctx, "histogram_range", samples, tuple<Levels>{levels},
                                    tuple<Counts>{counts}, options...);
}

/// `histogram_even` for the first channels of pixels of `Channels` interleaved samples. `counts`,
/// `lower` and `upper` are each a `tuple`, with one member of the same type for each such channel.
template <int Channels, class Samples, class Counts, class Lower, class Upper, class... Options>
WAVEPRIM_LOCAL status multi_histogram_even(context& ctx, Samples samples, Counts counts,
                                           Lower lower, Upper upper, Options... options) {
  return detail::histogram_even<Channels>(ctx, "multi_histogram_even", samples, counts, lower,
                                          upper, options...);
}

/// The same for `histogram_range`, with tuples of `levels` and `counts`.
template <int Channels, class Samples, class Levels, class Counts, class... Options>
WAVEPRIM_LOCAL status multi_histogram_range(context& ctx, Samples samples, Levels levels,
                                            Counts counts, Options... options) {
  return detail::histogram_range<Channels>(ctx, "multi_histogram_range", samples, levels, counts,
                                           options...);
}

}  // namespace waveprim
