// Scans across a block. The rules for all block collectives are in warps.hpp.
#pragma once

#include "waveprim/block/warps.hpp"
#include "waveprim/warp/scan.hpp"

namespace waveprim {
namespace detail {

template <class Callback>
struct prefix_callback {
  Callback* callback;
};

/// Where the first wave leaves a callback's answer.
template <class T>
struct shared_prefix {
  shared_array<T, 1> value;
  bool present;
};

/// Calls `callback(total)` in the first wave and gives every thread the answer of thread 0: a `T`,
/// or a `running<T>` where there may be none.
template <int Threads, class T, class Total, class Callback>
WAVEPRIM_DEVICE running<T> share_prefix(shared_prefix<T>& shared, const Total& total,
                                        Callback& callback) {
  constexpr bool optional = std::is_same_v<decltype(callback(total)), running<T>>;
  if (block_warps<Threads, platform::wave_lanes>::index() == 0) {
    const auto answer = callback(total);
    if (platform::thread_rank() == 0) {
      if constexpr (optional) {
        shared.value.set(0, answer.value);
        shared.present = answer.present;
      } else {
        shared.value.set(0, detail::convert<T>(answer));
      }
    }
  }
  platform::block_barrier();
  return {shared.value.get(0), !optional || shared.present};
}

template <class T, int Threads>
struct scan_storage {
  warp_totals<T, Threads> totals;
  shared_prefix<T> prefix;
};

/// Scans at least one blocked item and returns the total. An exclusive scan needs a prefix.
template <bool Inclusive, bool Reproducible, class T, int Threads, class Input, class Output,
          class Count, class Initial, class Operator>
WAVEPRIM_DEVICE T scan_tile(scan_storage<T, Threads>& shared, const Input& input, Output& output,
                            Count count, const Initial& initial, Operator& op) {
  using warps = warps_for<Threads, Reproducible>;
  constexpr int items = items_of<Input>;
  const auto threads = threads_holding<items>(count);
  const auto warp = warps::mine(threads);

  T lanes_below = zeroed<T>();
  if (warp.has_me()) {
    const T inclusive = detail::scan_lanes(warp, detail::fold_thread<T>(input, count, op), op);
    if (warp.lane() == warp.count - 1) {
      shared.totals.set(warps::index(), inclusive);
    }
    lanes_below = detail::from_lane_below(warp, inclusive);
  }

  const warps_folded<T> folded = detail::fold_warps<warps>(shared.totals, threads, op);

  running<T> in_tile = folded.before_mine;
  in_tile.append(detail::fold_if(warp.lane() != 0 && warp.has_me(), lanes_below, op), op);
  // Settled now, or every warp's total would stay in registers throughout the callback.
  in_tile.value = detail::opaque(in_tile.value);

  running<T> prefix = detail::empty_fold<T>(op);
  if constexpr (is_instance<prefix_callback, Initial>) {
    prefix = detail::share_prefix<Threads>(shared.prefix, folded.all.value, *initial.callback);
  } else {
    prefix = detail::starting_from<T>(initial, op);
  }
  const T total = prefix.before(folded.all.value, op);

  if (warp.has_me()) {
    prefix.append(in_tile, op);
    const auto mine = after(platform::thread_rank() * items, count);
    WAVEPRIM_UNROLL
    for (int i = 0; i < items; ++i) {
      if (is_within(i, mine)) {
        const T before = prefix.value;
        prefix.append(detail::convert<T>(input[i]), op);
        output[i] =
            detail::convert<tile_item_t<Output>>(detail::choose(Inclusive, prefix.value, before));
      }
    }
  }
  return total;
}

}  // namespace detail

/// Stands for a block scan's initial value: `callback(total)` gets the combination of this tile's
/// items and returns the prefix for the tile. The whole first wave calls it, unless the tile is
/// empty, and the answer of thread 0 counts.
template <class Callback>
WAVEPRIM_DEVICE detail::prefix_callback<Callback> running_prefix(Callback& callback) {
  return {&callback};
}

/// Scans one value, or a blocked tile, per thread in order with any associative operator. Input and
/// output may be one array. `initial` is shared by all threads, or is a `running_prefix`. Options:
/// `valid(n)`, counted in items, past which outputs are kept and single values come back as they
/// were; `total_to(&total)`, which gives every thread the combination of the initial value and all
/// items; `reproducible`; `no_barrier`.
template <class T, int Threads>
class block_scan : detail::block_requirements<T, Threads> {
 public:
  struct storage {
    detail::scan_storage<detail::widened_t<T>, Threads> scan;
  };

  WAVEPRIM_DEVICE explicit block_scan(storage& shared) : shared_(shared) {}

  template <class Operator, class... Options, detail::if_options<Options...> = 0>
  WAVEPRIM_DEVICE T inclusive(const T& value, Operator op, Options... options) const {
    return scan_value<true>(value, detail::no_initial{}, op, options...);
  }

  template <class Initial, class Operator, class... Options, detail::if_operand<Operator> = 0,
            std::enable_if_t<!detail::is_tile<Initial>, int> = 0>
  WAVEPRIM_DEVICE T inclusive(const T& value, const Initial& initial, Operator op,
                              Options... options) const {
    return scan_value<true>(value, initial, op, options...);
  }

  template <class Input, class Output, class Operator, class... Options,
            detail::if_tile<Output> = 0, detail::if_options<Options...> = 0>
  WAVEPRIM_DEVICE void inclusive(const Input& input, Output& output, Operator op,
                                 Options... options) const {
    scan<true>(input, output, detail::no_initial{}, op, options...);
  }

  template <class Input, class Output, class Initial, class Operator, class... Options,
            detail::if_tile<Output> = 0, detail::if_operand<Operator> = 0>
  WAVEPRIM_DEVICE void inclusive(const Input& input, Output& output, const Initial& initial,
                                 Operator op, Options... options) const {
    scan<true>(input, output, initial, op, options...);
  }

  template <class Initial, class Operator, class... Options,
            std::enable_if_t<!detail::is_tile<Initial>, int> = 0>
  WAVEPRIM_DEVICE T exclusive(const T& value, const Initial& initial, Operator op,
                              Options... options) const {
    return scan_value<false>(value, initial, op, options...);
  }

  template <class Input, class Output, class Initial, class Operator, class... Options,
            detail::if_tile<Output> = 0>
  WAVEPRIM_DEVICE void exclusive(const Input& input, Output& output, const Initial& initial,
                                 Operator op, Options... options) const {
    scan<false>(input, output, initial, op, options...);
  }

 private:
  template <bool Inclusive, class... Arguments>
  WAVEPRIM_DEVICE T scan_value(const T& value, const Arguments&... arguments) const {
    auto single = detail::as_tile<T>(value);
    scan<Inclusive>(single, single, arguments...);
    return single[0];
  }

  template <bool Inclusive, class Input, class Output, class Initial, class Operator,
            class... Options>
  WAVEPRIM_DEVICE void scan(const Input& input, Output& output, const Initial& initial, Operator op,
                            Options... options) const {
    using namespace detail;
    accepts<valid_option, total_kind, reproducible_option, no_barrier_option>::check(options...);
    require_blocked<Input>();
    require_blocked<Output>();
    require_tile<Input, T, items_of<Input>>();
    require_tile<Output, T, items_of<Input>>();
    const auto count = detail::valid_items<Threads * items_of<Input>>(options...);
    if (is_within(0, count)) {
      detail::report_total(detail::scan_tile<Inclusive, wants_reproducible<Options...>::value>(
                               shared_.scan, input, output, count, initial, op),
                           options...);
    } else if constexpr (!is_instance<prefix_callback, Initial>) {
      const auto start = detail::starting_from<widened_t<T>>(initial, op);
      if (start.present) {
        detail::report_total(start.value, options...);
      }
    }
    detail::closing_barrier(options...);
  }

  storage& shared_;
};

}  // namespace waveprim
