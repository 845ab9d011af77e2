#pragma once

#include "hipcub/detail/collective.hpp"
#include "waveprim/block/adjacent.hpp"
#include "waveprim/block/run_length_decode.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

template <class T, int Threads, int Runs, class Offset>
struct decoding_storage {
  using size = std::conditional_t<(sizeof(Offset) > 4), std::uint64_t, unsigned>;
  using decoder = waveprim::block_run_length_decode<T, Threads, Runs, size>;
  using adjacent = waveprim::block_adjacent<size, Threads>;

  union {
    typename decoder::storage runs;
    typename adjacent::storage offsets;
  };
  size origin;  // Where the first run starts.
};

}  // namespace detail

/// Takes its runs when it is made, with their lengths or with their starting offsets.
template <class T, int Width, int Runs, int Items, class Offset = std::uint32_t, int Height = 1,
          int Depth = 1>
class BlockRunLengthDecode
    : public detail::collective<detail::decoding_storage<T, Width * Height * Depth, Runs, Offset>> {
  using storage = detail::decoding_storage<T, Width * Height * Depth, Runs, Offset>;
  using base = detail::collective<storage>;
  using size = typename storage::size;

 public:
  using typename base::TempStorage;

  template <class Length, class Total>
  WAVEPRIM_DEVICE BlockRunLengthDecode(TempStorage& temporary, T (&values)[Runs],
                                       Length (&lengths)[Runs], Total& total)
      : base(temporary) {
    total = static_cast<Total>(decoder().assign(values, lengths));
  }

  template <class Length, class Total>
  WAVEPRIM_DEVICE BlockRunLengthDecode(T (&values)[Runs], Length (&lengths)[Runs], Total& total) {
    total = static_cast<Total>(decoder().assign(values, lengths));
  }

  template <class Start>
  WAVEPRIM_DEVICE BlockRunLengthDecode(TempStorage& temporary, T (&values)[Runs],
                                       Start (&starts)[Runs])
      : base(temporary) {
    assign_starts(values, starts);
  }

  template <class Start>
  WAVEPRIM_DEVICE BlockRunLengthDecode(T (&values)[Runs], Start (&starts)[Runs]) {
    assign_starts(values, starts);
  }

  WAVEPRIM_DEVICE void RunLengthDecode(T (&items)[Items], Offset from = 0) const {
    decoder().decode(items, from - origin_, detail::native::no_barrier_option{});
  }

  /// Also gives each item's offset in its run.
  template <class Relative>
  WAVEPRIM_DEVICE void RunLengthDecode(T (&items)[Items], Relative (&offsets)[Items],
                                       Offset from = 0) const {
    decoder().decode(items, offsets, from - origin_, detail::native::no_barrier_option{});
  }

 private:
  WAVEPRIM_DEVICE typename storage::decoder decoder() const {
    return typename storage::decoder{this->shared().runs};
  }

  /// The last run has no end.
  template <class Start>
  WAVEPRIM_DEVICE void assign_starts(T (&values)[Runs], Start (&starts)[Runs]) {
    size lengths[Runs];
    detail::copy_items<Runs>(starts, lengths);
    if (detail::native::platform::thread_rank() == 0) {
      this->shared().origin = lengths[0];
    }
    typename storage::adjacent{this->shared().offsets}.difference_right(
        lengths, lengths, hipcub::MakeBinaryFlip(Difference{}), waveprim::followed_by(~size{0}));
    origin_ = this->shared().origin;
    decoder().assign(values, lengths);
  }

  size origin_ = 0;
};

END_HIPCUB_NAMESPACE
