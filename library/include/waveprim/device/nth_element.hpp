// Puts one item in its sorted place, with none greater before it and none less after it.
#pragma once

#include "waveprim/block/load.hpp"
#include "waveprim/block/store.hpp"
#include "waveprim/engine/merge_sort.hpp"
#include "waveprim/engine/placing.hpp"
#include "waveprim/engine/sort_arguments.hpp"

namespace waveprim {
namespace detail {

/// Writes to `staging` if there is one, because the output may be the input.
template <class Keys, class Output, class Order>
struct nth_problem {
  using order_type = Order;
  using code_type = typename Order::code_type;
  using key = range_item_t<Keys>;
  static constexpr bool places_all = true;

  Keys keys;
  Output output;
  Order order;
  std::uint64_t nth;
  key* staging;

  WAVEPRIM_DEVICE selection at(std::uint64_t /*segment*/) const {
    const std::uint64_t length = keys.length();
    return {0, length, lesser(nth + 1, length)};
  }

  WAVEPRIM_DEVICE void put(std::uint64_t place, const key& item) const {
    if (staging != nullptr) {
      staging[place] = item;
    } else {
      detail::write(output.begin(), place, item);
    }
  }

  template <int Threads>
  WAVEPRIM_DEVICE void close(std::uint64_t /*segment*/, const selection& /*part*/) const {}
};

template <class Problem>
struct unstaging_kernel {
  using key = typename Problem::key;
  using shape = tile_shape<256, items_in(32, sizeof(key), 16)>;
  struct storage {};

  Problem problem;

  WAVEPRIM_DEVICE void run(const grid_state& /*grid*/, storage& /*shared*/) const {
    const std::uint64_t length = problem.keys.length();
    const std::uint64_t start = lesser(std::uint64_t{platform::block_rank()} * shape::size, length);
    const auto count = static_cast<int>(lesser<std::uint64_t>(length - start, shape::size));
    striped<key, shape::items> items;
    detail::load_direct<shape::threads>(problem.staging + start, items, count);
    detail::store_direct<shape::threads>(problem.output.begin() + start, items, count);
  }
};

template <class Keys, class Output, class Order, class... Arguments>
WAVEPRIM_LOCAL void partition_at(workspace& work, const Keys& keys, const Output& output,
                                 const Order& order, std::size_t nth, Arguments... /*arguments*/) {
  using problem = nth_problem<Keys, Output, Order>;
  using key = typename problem::key;
  using shape = typename selection_shape<key, typename problem::code_type, Arguments...>::type;
  if constexpr (runnable<placing_kernel<shape, problem>>::value) {
    const std::size_t size = keys.size();
    auto search = detail::search_digits<shape>(work, problem{keys, output, order, nth, nullptr},
                                               even_pieces(size, sizeof(key), 1, size));
    key* staging = work.take<key>(size);  // Either way, so that one size serves both.
    const bool in_place = detail::may_share(keys, output);
    search.problem.staging = in_place ? staging : nullptr;
    detail::place_items(work, search);
    if (in_place) {
      using kernel = unstaging_kernel<problem>;
      detail::launch(work, kernel{search.problem},
                     divide_up<std::size_t>(size, kernel::shape::size));
    }
  } else {
    runnable<placing_kernel<shape, problem>>::refuse(work);
  }
}

}  // namespace detail

/// Permutes `input` into `output`, which may be exactly the input, so that item `nth` is the one
/// that a sort with `nans_greatest` would put there. The permutation is the same on every run.
/// `nth` must be an index of the input, or 0, or the call gives `errc::configuration`; past a
/// device-side length it stands for the last item. A comparator may follow, and then the options
/// `descending`, `bits`, `decomposer`, `nans_by_bits` and `tuning`. The work is linear for keys
/// that have codes; others are sorted.
template <class Input, class Output, class Integer, class... Arguments>
WAVEPRIM_LOCAL status nth_element(context& ctx, Input input, Output output, Integer nth,
                                  Arguments... arguments) {
  using namespace detail;
  const auto target = detail::output_range(output);
  const auto place = static_cast<std::size_t>(detail::to_length(nth));
  call algorithm{ctx, "nth_element"};
  detail::declare_sort(algorithm, input, no_values{}, target, no_values{});
  const auto order = detail::checked_order<Input, true>(algorithm, arguments...);
  algorithm.require(place < input.size() || place == 0, errc::configuration,
                    "nth is %lld, but the input has %zu items", static_cast<long long>(place),
                    input.size());
  return algorithm.run([&](workspace& work) {
    if constexpr (is_radix_order<plain_t<decltype(order)>>) {
      detail::partition_at(work, detail::as_keys(input), detail::as_keys(target), order, place,
                           arguments...);
    } else {
      detail::run_merge_sort(work, detail::as_keys(input), no_values{}, detail::as_keys(target),
                             no_values{}, order, arguments...);
    }
  });
}

}  // namespace waveprim
