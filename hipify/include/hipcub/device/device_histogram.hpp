#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/device/histogram.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// The samples of an image whose rows start `row_bytes` apart.
template <int Channels, class Samples>
struct image {
  Samples first;
  std::int64_t columns;
  std::int64_t rows;
  std::size_t row_bytes;

  std::int64_t stride() const {
    return rows > 1 ? row_bytes / sizeof(item_t<Samples>) : columns * Channels;
  }
  auto region() const { return waveprim::image_region(columns, rows, stride()); }
  auto samples() const {
    return detail::items(first,
                         rows > 0 && columns > 0 ? (rows - 1) * stride() + columns * Channels : 0);
  }
};

/// A tuple of `make(channel)` for each channel that is counted.
template <class Make, std::size_t... Channels>
auto for_channels(Make make, std::index_sequence<Channels...> /*all*/) {
  return waveprim::tuple{make(Channels)...};
}

/// Each channel's array, which has `surplus` more items than bins. A size query may have no table.
template <int Active, class Table, class Levels>
auto channel_arrays(bool measures, const Table& arrays, const Levels& level_counts, int surplus) {
  using pointer = native::plain_t<decltype(arrays[0])>;
  return detail::for_channels(
      [&](std::size_t channel) {
        return detail::items(measures ? pointer{} : arrays[channel],
                             level_counts[channel] - 1 + surplus);
      },
      std::make_index_sequence<Active>{});
}

}  // namespace detail

/// There is one more level than there are bins. What is given per channel is an array of any kind.
struct DeviceHistogram {
  template <class Samples, class Counter, class Level>
  WAVEPRIM_HIPCUB_CALL HistogramEven(void* scratch, std::size_t& bytes, Samples samples,
                                     Counter* counts, int levels, Level lower, Level upper,
                                     std::int64_t count, hipStream_t stream = nullptr,
                                     bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::histogram_even(ctx, detail::items(samples, count),
                                      detail::items(counts, levels - 1), lower, upper);
    });
  }

  template <class Samples, class Counter, class Level>
  WAVEPRIM_HIPCUB_CALL HistogramEven(void* scratch, std::size_t& bytes, Samples samples,
                                     Counter* counts, int levels, Level lower, Level upper,
                                     std::int64_t columns, std::int64_t rows, std::size_t row_bytes,
                                     hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return MultiHistogramEven<1, 1>(scratch, bytes, samples, &counts, &levels, &lower, &upper,
                                    columns, rows, row_bytes, stream);
  }

  template <int Channels, int Active, class Samples, class Counts, class Levels, class Lowers,
            class Uppers>
  WAVEPRIM_HIPCUB_CALL MultiHistogramEven(void* scratch, std::size_t& bytes, Samples samples,
                                          Counts counts, Levels levels, Lowers lower, Uppers upper,
                                          std::int64_t pixels, hipStream_t stream = nullptr,
                                          bool /*debug*/ = false) {
    return MultiHistogramEven<Channels, Active>(scratch, bytes, samples, counts, levels, lower,
                                                upper, pixels, 1, 0, stream);
  }

  template <int Channels, int Active, class Samples, class Counts, class Levels, class Lowers,
            class Uppers>
  WAVEPRIM_HIPCUB_CALL MultiHistogramEven(void* scratch, std::size_t& bytes, Samples samples,
                                          Counts counts, Levels levels, Lowers lower, Uppers upper,
                                          std::int64_t columns, std::int64_t rows,
                                          std::size_t row_bytes, hipStream_t stream = nullptr,
                                          bool /*debug*/ = false) {
    const detail::image<Channels, Samples> image{samples, columns, rows, row_bytes};
    const auto bounds = [](const auto& given) {
      return detail::for_channels([&](std::size_t channel) { return given[channel]; },
                                  std::make_index_sequence<Active>{});
    };
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::multi_histogram_even<Channels>(
          ctx, image.samples(),
          detail::channel_arrays<Active>(scratch == nullptr, counts, levels, 0), bounds(lower),
          bounds(upper), image.region());
    });
  }

  template <class Samples, class Counter, class Level>
  WAVEPRIM_HIPCUB_CALL HistogramRange(void* scratch, std::size_t& bytes, Samples samples,
                                      Counter* counts, int levels, const Level* edges,
                                      std::int64_t count, hipStream_t stream = nullptr,
                                      bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::histogram_range(ctx, detail::items(samples, count),
                                       detail::items(edges, levels),
                                       detail::items(counts, levels - 1));
    });
  }

  template <class Samples, class Counter, class Level>
  WAVEPRIM_HIPCUB_CALL HistogramRange(void* scratch, std::size_t& bytes, Samples samples,
                                      Counter* counts, int levels, const Level* edges,
                                      std::int64_t columns, std::int64_t rows,
                                      std::size_t row_bytes, hipStream_t stream = nullptr,
                                      bool /*debug*/ = false) {
    return MultiHistogramRange<1, 1>(scratch, bytes, samples, &counts, &levels, &edges, columns,
                                     rows, row_bytes, stream);
  }

  template <int Channels, int Active, class Samples, class Counts, class Levels, class Edges>
  WAVEPRIM_HIPCUB_CALL MultiHistogramRange(void* scratch, std::size_t& bytes, Samples samples,
                                           Counts counts, Levels levels, Edges edges,
                                           std::int64_t pixels, hipStream_t stream = nullptr,
                                           bool /*debug*/ = false) {
    return MultiHistogramRange<Channels, Active>(scratch, bytes, samples, counts, levels, edges,
                                                 pixels, 1, 0, stream);
  }

  template <int Channels, int Active, class Samples, class Counts, class Levels, class Edges>
  WAVEPRIM_HIPCUB_CALL MultiHistogramRange(void* scratch, std::size_t& bytes, Samples samples,
                                           Counts counts, Levels levels, Edges edges,
                                           std::int64_t columns, std::int64_t rows,
                                           std::size_t row_bytes, hipStream_t stream = nullptr,
                                           bool /*debug*/ = false) {
    const detail::image<Channels, Samples> image{samples, columns, rows, row_bytes};
    const bool measures = scratch == nullptr;
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::multi_histogram_range<Channels>(
          ctx, image.samples(), detail::channel_arrays<Active>(measures, edges, levels, 1),
          detail::channel_arrays<Active>(measures, counts, levels, 0), image.region());
    });
  }
};

END_HIPCUB_NAMESPACE
