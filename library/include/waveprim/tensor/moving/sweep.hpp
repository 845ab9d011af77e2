// Shares the items of several tensors of one shape among threads whose work needs nothing from each
// other.
//
// Each line along the innermost axis is cut into chunks, and the single items that are left at its
// ends. A thread takes one of these, so a wave covers a stretch of memory whatever the length is.
// It finds its place once, and then moves along the outermost axis in equal steps.
#pragma once

#include "waveprim/engine/kernel.hpp"
#include "waveprim/tensor/axes.hpp"
#include "waveprim/tensor/moving/chunk.hpp"

namespace waveprim::detail {

using sweep_shape = tile_shape<256, 1>;

/// A thread takes several steps only if there are still this many threads.
inline constexpr std::int64_t enough_threads = 512 * sweep_shape::threads;

/// The most steps for a thread that loads from this many tensors at each. A block then loads up to
/// 40 KB, which leaves enough blocks.
constexpr int steps_for(int streams) { return clamp(10 / greater_of(streams, 1), 2, 8); }

template <int Tensors>
WAVEPRIM_HOST_DEVICE tensor_offsets<Tensors> moved(tensor_offsets<Tensors> from,
                                                   const tensor_offsets<Tensors>& stride,
                                                   std::int64_t steps = 1) {
  WAVEPRIM_UNROLL
  for (int tensor = 0; tensor < Tensors; ++tensor) {
    from.of[tensor] += steps * stride.of[tensor];
  }
  return from;
}

/// Tensor 0 leads: chunks are aligned in its memory. Like `axis_map`, it must not be copied in a
/// kernel.
template <int Tensors, int MostLength>
class sweep {
 public:
  using offsets = tensor_offsets<Tensors>;

  struct task {
    offsets at;
    int steps;  // None for a surplus thread.
    bool is_chunk;
  };

  /// `joined` follows the leader, whose item at offset 0 is at `leader`. Chunks have `length`
  /// items, a power of two up to `MostLength`. If that is 1, or the leader's innermost axis has
  /// gaps, all items are single.
  template <class T>
  sweep(joint_axes<Tensors> joined, const T* leader, int length, int most_steps) : length_(length) {
    joint_axis<Tensors> line{1, {}};
    if (length > 1 && joined.innermost().stride.of[0] == 1 && joined.innermost().extent >= length) {
      line = joined.take_innermost();
    }
    along_ = line.stride;
    lead_ = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(leader) / sizeof(T));
    std::int64_t starts = lead_ + joined.origin.of[0];
    for (int i = 0; i < joined.rank; ++i) {
      starts |= joined.axes[i].stride.of[0];
    }
    // Long lines align their chunks to lines of memory, and short ones at least to each other.
    const int group = line.extent / length >= fewest_grouped_chunks ? chunks_per_group : 1;
    const bool aligns =
        starts % (group * length) != 0 && line.extent / length >= fewest_aligned_chunks;
    const int unit = aligns ? group : 1;
    head_mask_ = aligns ? unit * length - 1 : 0;
    chunks_ = length > 1 ? (line.extent - head_mask_) / length / unit * unit : 0;
    covered_ = chunks_ * length;

    const auto lines = static_cast<std::int64_t>(joined.volume());
    const std::int64_t slots = chunks_ + line.extent - covered_;
    const std::int64_t wanted = clamp<std::int64_t>(lines * slots / enough_threads, 1, most_steps);
    if (joined.rank > 0) {
      fold_outermost(joined, wanted);
    } else if (wanted > 1) {
      fold_line(wanted);
    }
    singles_ = line.extent - covered_;
    const std::size_t slots_per_line = round_up<std::size_t>(chunks_ + singles_, unit);
    threads_ = joined.volume() * slots_per_line;
    slots_ = {slots_per_line, threads_};
    lines_ = axis_map<Tensors>{joined};
  }

  std::size_t blocks() const { return divide_up<std::size_t>(threads_, sweep_shape::threads); }

  /// From an item of a chunk to the next.
  WAVEPRIM_DEVICE const offsets& along() const { return along_; }
  WAVEPRIM_DEVICE const offsets& step() const { return step_; }

  WAVEPRIM_DEVICE task mine() const {
    const std::uint64_t thread =
        std::uint64_t{platform::block_rank()} * sweep_shape::threads + platform::thread_rank();
    if (thread >= threads_) {
      return {};
    }
    if constexpr (MostLength == 1) {
      return {lines_.locate(thread), steps_ - (thread >= first_short_line_ ? 1 : 0), false};
    } else {
      const auto place = slots_.divide(thread);
      const offsets start = lines_.locate(place.quotient);
      const std::int64_t head = (0 - lead_ - static_cast<unsigned>(start.of[0])) & head_mask_;
      const auto slot = static_cast<std::int64_t>(place.remainder);
      const std::int64_t single = slot - chunks_;
      if (single >= singles_) {
        return {};
      }
      const bool is_chunk = single < 0;
      const std::int64_t column =
          is_chunk ? head + slot * length_ : single + (single < head ? 0 : covered_);
      return {detail::moved(start, along_, column),
              (is_chunk ? chunk_steps_ : steps_) - (place.quotient >= first_short_line_ ? 1 : 0),
              is_chunk};
    }
  }

 private:
  /// In shorter lines, aligning the chunks would leave too many single items.
  static constexpr int fewest_aligned_chunks = 16;
  static constexpr int fewest_grouped_chunks = 128;
  static constexpr int chunks_per_group = 4;

  /// Steps of a multiple of this many lines or chunks keep accesses aligned.
  static constexpr std::int64_t aligned_step = 16;

  /// Leaves the first part of the outermost axis, from which threads step through the others.
  void fold_outermost(joint_axes<Tensors>& joined, std::int64_t wanted) {
    joint_axis<Tensors>& outermost = joined.axes[0];
    const std::int64_t extent = outermost.extent;
    std::int64_t part = divide_up(extent, wanted);
    if (head_mask_ != 0 || part > aligned_step * aligned_step) {
      part = lesser(round_up(part, aligned_step), extent);
    }
    steps_ = chunk_steps_ = static_cast<int>(divide_up(extent, part));
    step_ = detail::moved({}, outermost.stride, steps_ > 1 ? part : 0);
    first_short_line_ = joined.volume() / extent * (extent - (steps_ - 1) * part);
    outermost.extent = part;
  }

  /// The same for the chunks of the only line. What does not divide evenly becomes single items.
  void fold_line(std::int64_t wanted) {
    chunk_steps_ = static_cast<int>(wanted);
    chunks_ = chunks_ / wanted / aligned_step * aligned_step;
    covered_ = chunks_ * length_ * wanted;
    step_ = detail::moved({}, along_, chunks_ * length_);
  }

  offsets along_ = {};
  offsets step_ = {};
  std::uint64_t threads_ = 0;
  std::uint64_t first_short_line_ = 1;  // From here on, the last step would leave the tensor.
  std::int64_t chunks_ = 0;             // The threads of a line that take chunks.
  std::int64_t covered_ = 0;            // The items of a line that are in chunks.
  std::int64_t singles_ = 0;
  int length_;
  int steps_ = 1;
  int chunk_steps_ = 1;
  unsigned lead_ = 0;
  unsigned head_mask_ = 0;
  index_divisor slots_;
  axis_map<Tensors> lines_;
};

/// Launches a kernel whose member `items` is a `sweep`.
template <class Kernel>
WAVEPRIM_LOCAL void launch_sweep(workspace& work, const Kernel& kernel) {
  detail::launch(work, kernel, kernel.items.blocks());
}

}  // namespace waveprim::detail
