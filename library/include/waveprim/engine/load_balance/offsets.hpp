// Every form of segments as offsets, like the row offsets of a CSR matrix. That lays the segments
// end to end, which is what load balancing divides.
//
//   struct Offsets {
//     static constexpr bool is_indexed;  // An offset is also an index into the input.
//     static constexpr bool is_even;     // All segments have `segments.length` items.
//     Range extent;                      // A sequence about as long as all segments together.
//
//     // On the host:
//     std::size_t max_segments() const;
//     std::size_t max_items() const;
//
//     // On the device:
//     std::uint64_t count() const;  // The number of segments.
//     std::uint64_t limit() const;  // What offsets are clamped to.
//     std::uint64_t boundary(std::uint64_t j, std::uint64_t limit) const;  // Offset j.
//     bool decreases_at(std::int64_t j) const;  // Only for offsets that the user gave.
//   };
#pragma once

#include "waveprim/core/views.hpp"
#include "waveprim/engine/load_balance/tuning.hpp"
#include "waveprim/engine/scan/scan.hpp"

namespace waveprim::detail {

/// The offsets of `offsets(...)` or `fixed_segments(...)`, whose segments already lie end to end in
/// the input.
template <class Segments, class Input>
struct given_offsets {
  static constexpr bool is_indexed = true;
  static constexpr bool is_even = std::is_same_v<Segments, equal_segments>;
  Segments segments;
  Input extent;

  std::size_t max_segments() const { return segments.size(extent.size()); }
  std::size_t max_items() const { return extent.size(); }

  WAVEPRIM_DEVICE std::uint64_t count() const { return segments.count(0); }
  WAVEPRIM_DEVICE std::uint64_t limit() const { return extent.length(); }
  WAVEPRIM_DEVICE std::uint64_t boundary(std::uint64_t index, std::uint64_t limit) const {
    if constexpr (is_even) {
      return min_of<std::uint64_t>(index * segments.length, limit);
    } else {
      return detail::clamp_count(
          detail::read(segments.bounds.begin(), static_cast<std::int64_t>(index)), limit);
    }
  }

  /// Whether offset `index` is less than the one before it.
  WAVEPRIM_DEVICE bool decreases_at(std::int64_t index) const {
    const auto bounds = segments.bounds.begin() + index;
    return detail::read(bounds, 0) < detail::read(bounds, -1);
  }
};

/// The offsets of segments that are known by their lengths. An earlier launch has scanned those
/// into `sums`.
template <class Lengths, class Extent>
struct scanned_offsets {
  static constexpr bool is_indexed = false;
  static constexpr bool is_even = false;
  Lengths lengths;
  Extent extent;
  std::uint64_t* sums;
  std::uint64_t max_total;

  std::size_t max_segments() const { return lengths.size(); }
  std::size_t max_items() const { return max_total; }

  WAVEPRIM_DEVICE std::uint64_t count() const { return lengths.length(); }
  WAVEPRIM_DEVICE std::uint64_t limit() const { return max_total; }
  WAVEPRIM_DEVICE std::uint64_t boundary(std::uint64_t index, std::uint64_t limit) const {
    return index == 0 ? 0 : min_of(sums[index - 1], limit);
  }
};

/// No offset is greater, so that sums and differences of offsets cannot overflow.
inline constexpr std::uint64_t max_total_length = std::uint64_t{1} << 62;

struct add_up_to_limit : rules::add {
  WAVEPRIM_HOST_DEVICE static std::uint64_t apply(std::uint64_t a, std::uint64_t b) {
    return min_of(a + b, max_total_length);
  }
};

/// Launches a scan of `std::uint64_t` lengths, whose sums stop at `max_total_length`.
template <class Lengths, class Total>
WAVEPRIM_LOCAL void sum_lengths(workspace& work, const Lengths& lengths, std::uint64_t* sums,
                                Total total) {
  using job = scan_job<std::uint64_t, scan_kind::inclusive, tree::any, span<std::uint64_t>,
                       no_initial, library_operator<add_up_to_limit>, Total>;
  detail::launch_single_pass<length_scan_shape>(work, lengths,
                                                job{{sums, lengths.size()}, {}, {}, total});
}

/// Launches the scan that turns `std::uint64_t` lengths into offsets, which are then clamped to
/// `max_total`.
template <class Lengths, class Extent>
WAVEPRIM_LOCAL scanned_offsets<Lengths, Extent> scan_lengths(workspace& work,
                                                             const Lengths& lengths,
                                                             const Extent& extent,
                                                             std::uint64_t max_total) {
  auto* sums = work.take<std::uint64_t>(lengths.size());
  detail::sum_lengths(work, lengths, sums, discard);
  return {lengths, extent, sums, max_total};
}

/// Any integer as a length, with 0 for a negative one.
struct to_segment_length {
  template <class Integer>
  WAVEPRIM_DEVICE std::uint64_t operator()(const Integer& given) const {
    return detail::clamp_count(given, max_length);
  }
};

/// A view of `given` as lengths, which is as long as the shortest of all these sequences.
template <class Given, class... Others>
auto lengths_beside(const Given& given, const Others&... others) {
  return waveprim::transformed(detail::make_view(beside_adaptor{}, given, others...),
                               to_segment_length{});
}

/// The items of the first sequence, one more than the second has.
struct one_more_adaptor : beside_adaptor {
  WAVEPRIM_HOST_DEVICE std::int64_t length(std::int64_t /*room*/, std::int64_t other) const {
    return other + 1;
  }
};

struct to_zero {
  WAVEPRIM_DEVICE std::uint64_t operator()(std::uint64_t /*total*/) const { return 0; }
};

/// Segments in a form that kernels take. For `lengths`, it launches the scan that makes offsets.
template <class Segments>
WAVEPRIM_LOCAL auto laid_out([[maybe_unused]] workspace& work, const Segments& segments) {
  if constexpr (is_instance<sized_segments, Segments>) {
    // The sums start on a cache line. The scan stores offset 0 before them, in place of its total.
    constexpr std::size_t lead = scratch_alignment / sizeof(std::uint64_t);
    const std::size_t count = segments.sizes.size();
    auto* bounds = work.take<std::uint64_t>(lead + count);
    std::uint64_t* sums = nullptr;
    if (!work.is_measuring()) {
      sums = bounds + lead;
      bounds = sums - 1;
    }
    detail::sum_lengths(work, detail::lengths_beside(segments.sizes), sums,
                        transform_iterator<std::uint64_t*, to_zero>{bounds, {}});
    const span<const std::uint64_t> all{bounds, count + 1};
    if constexpr (has_device_length<decltype(segments.sizes)>) {
      return waveprim::offsets(detail::make_view(one_more_adaptor{}, all, segments.sizes),
                               {segments.longest});
    } else {
      return waveprim::offsets(all, {segments.longest});
    }
  } else {
    return segments;
  }
}

template <class Segments, class Input>
struct to_listed_length {
  Segments segments;
  Input input;
  unsigned may_overlap;

  template <class Begin, class End>
  WAVEPRIM_DEVICE std::uint64_t operator()(const tuple<std::int64_t, Begin, End>& entry) const {
    const auto [index, begin, end] = entry;
    return may_overlap != 0 ? detail::segment_between(begin, end, input.length()).length
                            : detail::segment_to_write(segments, index, input.length()).length;
  }
};

/// Whether a sequence's size is only a bound, far above what its segments hold.
template <class Range>
inline constexpr bool is_open_ended = false;
template <class Adaptor, class Indices, class... Bases>
inline constexpr bool is_open_ended<indexed_view<Adaptor, Indices, Bases...>> =
    std::disjunction_v<std::bool_constant<is_open_ended<Bases>>...>;

template <class Input>
auto extent_of(const Input& input) {
  if constexpr (is_open_ended<Input>) {
    return waveprim::first(input, guessed_extent);
  } else {
    return input;
  }
}

/// Whether listed segments may share items.
enum class segment_overlap { refused, allowed };

/// The offsets for any form of segments. Unless segments may overlap, they are clamped to the
/// input's capacity. Those of listed segments need `sums`, which `fill_offsets` launches a scan
/// for.
template <class Segments, class Input>
auto unfilled_offsets_of([[maybe_unused]] workspace& work, const Segments& segments,
                         const Input& input, [[maybe_unused]] segment_overlap overlaps) {
  if constexpr (is_instance<listed_segments, Segments>) {
    const bool may_overlap = overlaps == segment_overlap::allowed;
    const std::uint64_t layers = may_overlap ? max_of<std::size_t>(segments.begins.size(), 1) : 1;
    const auto entries = waveprim::zip(waveprim::counting(std::int64_t{0}, segments.begins.size()),
                                       segments.begins, segments.ends);
    auto lengths = waveprim::transformed(
        entries, to_listed_length<Segments, Input>{segments, input, may_overlap});
    auto extent = detail::extent_of(input);
    return scanned_offsets<decltype(lengths), decltype(extent)>{
        lengths, extent, work.take<std::uint64_t>(lengths.size()),
        min_of<std::uint64_t>(input.size(), max_total_length / layers) * layers};
  } else {
    return given_offsets<Segments, Input>{segments, input};
  }
}

template <class Offsets>
WAVEPRIM_LOCAL void fill_offsets([[maybe_unused]] workspace& work,
                                 [[maybe_unused]] const Offsets& offsets) {
  if constexpr (!Offsets::is_indexed) {
    detail::sum_lengths(work, offsets.lengths, offsets.sums, discard);
  }
}

template <class Segments, class Input>
WAVEPRIM_LOCAL auto offsets_of(workspace& work, const Segments& segments, const Input& input,
                               segment_overlap overlaps) {
  const auto offsets = detail::unfilled_offsets_of(work, segments, input, overlaps);
  detail::fill_offsets(work, offsets);
  return offsets;
}

using guessed_range = range<counting_iterator<int>>;

template <class Segments>
struct unbounded_offsets : given_offsets<Segments, guessed_range> {
  std::size_t max_items() const { return max_total_length; }
  WAVEPRIM_DEVICE std::uint64_t limit() const { return max_total_length; }
};

/// The same for segments that divide no sequence, so that nothing bounds them.
template <class Segments>
WAVEPRIM_LOCAL auto unbounded_offsets_of([[maybe_unused]] workspace& work,
                                         const Segments& segments) {
  const guessed_range guess = waveprim::counting(0, guessed_extent);
  if constexpr (is_instance<sized_segments, Segments>) {
    return detail::scan_lengths(work, detail::lengths_beside(segments.sizes), guess,
                                max_total_length);
  } else if constexpr (is_instance<listed_segments, Segments>) {
    auto offsets = detail::offsets_of(work, segments, waveprim::counting(0, max_length),
                                      segment_overlap::allowed);
    offsets.extent = guess;
    return offsets;
  } else {
    return unbounded_offsets<Segments>{{segments, guess}};
  }
}

}  // namespace waveprim::detail
