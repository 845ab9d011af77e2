// Plans a radix sort: one block for an input of one tile, or else a count and a pass per digit.
#pragma once

#include "waveprim/block/radix_sort.hpp"
#include "waveprim/engine/radix_count.hpp"
#include "waveprim/engine/radix_pass.hpp"
#include "waveprim/platform/tuning.hpp"

namespace waveprim::detail {

template <class Key, class Value, class... Options>
struct radix_shape {
  static constexpr platform::radix_tuning tuned =
      platform::radix_tuning_for(radix_staging<Key, Value>::item_bytes);
  using type = typename chosen_shape<tuned.threads, tuned.items, Options...>::type;
  using lone_type = typename chosen_shape<tuned.threads * tuned.lone_spread,
                                          tuned.items / tuned.lone_spread, Options...>::type;
  static_assert(lone_type::size == type::size);
};

template <class Shape, class KeyRoute, class ValueRoute, class Encoder>
struct radix_tile_kernel {
  using shape = Shape;
  using key = typename KeyRoute::item;
  using value = typename ValueRoute::item;
  using sorter = tile_sorter<key, value, Shape::threads, Shape::items>;
  using storage = typename sorter::storage;

  KeyRoute keys;
  ValueRoute values;
  Encoder encoder;
  int begin;
  int end;
  unsigned flip;

  WAVEPRIM_DEVICE void run(const grid_state& /*grid*/, storage& shared) const {
    const auto count = static_cast<int>(detail::common_length(keys.input, values.input));
    const striped_rows<Shape::threads, Shape::items, int> layout{divide_up(count, Shape::threads)};
    warp_striped<key, Shape::items> key_rows;
    warp_striped<value, Shape::items> value_rows;
    const auto load = [&](auto source, auto& items) {
      WAVEPRIM_UNROLL
      for (auto& item : items) {
        item = zeroed<plain_t<decltype(item)>>();
      }
      layout.for_each(count,
                      [&](int row) { items[row] = detail::read(source, layout.place(row)); });
    };
    const auto store = [&](auto target, const auto& items) {
      layout.for_each(count,
                      [&](int row) { detail::write(target, layout.place(row), items[row]); });
    };

    load(keys.input.begin(), key_rows);
    if constexpr (has_values<value>) {
      load(values.input.begin(), value_rows);
    }
    sorter::sort(shared, layout, key_rows, value_rows, count, encoder, begin, end, flip);
    store(keys.output.begin(), key_rows);
    if constexpr (has_values<value>) {
      store(values.output.begin(), value_rows);
    }
  }
};

/// The launches of one sort, once its routes are known.
template <class KeyRoute, class ValueRoute, class Order, class... Options>
class radix_plan {
  using key = typename KeyRoute::item;
  using value = typename ValueRoute::item;
  using shape = typename radix_shape<key, value, Options...>::type;
  using encoder = decltype(Order::encoder);
  using pass_kernel = radix_pass_kernel<shape, KeyRoute, ValueRoute, encoder>;
  static constexpr unsigned flip = Order::is_descending ? radix_digits - 1 : 0;

  static_assert(Order::key_bits <= most_radix_passes * radix_bits,
                "waveprim: a radix sort takes keys of up to 256 bits; sort takes any");

 public:
  static int passes(const Order& order) {
    return divide_up(order.end() - order.begin(), int{radix_bits});
  }

  /// Sorts an input that fits one block, and otherwise returns false.
  WAVEPRIM_LOCAL static bool sort_if_small(workspace& work, [[maybe_unused]] const KeyRoute& keys,
                                           [[maybe_unused]] const ValueRoute& values,
                                           [[maybe_unused]] const Order& order) {
    if constexpr (!runnable<pass_kernel>::value) {
      runnable<pass_kernel>::refuse(work);
      return true;
    } else if constexpr (radix_staging<key, value>::values) {
      using lone_shape = typename radix_shape<key, value, Options...>::lone_type;
      using kernel = radix_tile_kernel<lone_shape, KeyRoute, ValueRoute, encoder>;
      if (keys.input.size() > shape::size) {
        return false;
      }
      detail::launch(work, kernel{keys, values, order.encoder, order.begin(), order.end(), flip},
                     1);
      return true;
    } else {
      return false;
    }
  }

  WAVEPRIM_LOCAL static void sweep([[maybe_unused]] workspace& work,
                                   [[maybe_unused]] const KeyRoute& keys,
                                   [[maybe_unused]] const ValueRoute& values,
                                   [[maybe_unused]] const Order& order,
                                   [[maybe_unused]] step_rule rule) {
    if constexpr (runnable<pass_kernel>::value) {
      using count_kernel =
          radix_count_kernel<decltype(keys.input), decltype(values.input), encoder>;
      const std::size_t size = keys.input.size();
      const tiling capacity = cut_capacity<shape>(work, size);
      const radix_state state =
          prepare_radix_state(work, passes(order), capacity.tiles, needs_wide_counts(size));
      detail::launch(
          work,
          count_kernel{keys.input, values.input, order.encoder, order.begin(), order.end(), state},
          count_kernel::blocks_for(cut_capacity<typename count_kernel::shape>(work, size).tiles));

      // A pass past the last digit only moves the items.
      for (int pass = 0; pass < passes(order) || !rule.allows(pass); ++pass) {
        const digit_field field = digit_field::at(pass, order.begin(), order.end());
        detail::launch(work,
                       pass_kernel{keys, values, order.encoder, field, flip, pass, rule, state},
                       capacity.tiles, 0, capacity);
      }
    }
  }
};

/// Sorts by a `radix_order`. The sequences are ranges; both value arguments may be `no_values`.
template <class Keys, class Values, class KeysOutput, class ValuesOutput, class Order,
          class... Options>
WAVEPRIM_LOCAL void run_radix_sort(workspace& work, const Keys& keys, const Values& values,
                                   const KeysOutput& keys_output, const ValuesOutput& values_output,
                                   const Order& order, Options... /*options*/) {
  auto key_route = detail::route_between(keys, keys_output);
  auto value_route = detail::route_between(values, values_output);
  using plan = radix_plan<decltype(key_route), decltype(value_route), Order, Options...>;
  if (plan::sort_if_small(work, key_route, value_route, order)) {
    return;
  }
  key_route.take_spares(work, plan::passes(order));
  value_route.take_spares(work, plan::passes(order));
  // In place, the first step must write to the spare, and so the last is an even one.
  const bool in_place = detail::may_share(keys, keys_output) ||
                        detail::may_share(values, values_output) ||
                        (work.may_alias() && detail::may_share(keys, values_output));
  plan::sweep(work, key_route, value_route, order, in_place ? step_rule{2, 0} : step_rule{1, -1});
}

/// The same between the arrays of double buffers. Returns whether the result is in the alternates.
template <class Keys, class Values, class Order, class... Options>
WAVEPRIM_LOCAL bool run_radix_sort_buffers(workspace& work, Keys& keys, Values& values,
                                           const Order& order, Options... /*options*/) {
  const auto route = [](auto& buffer, [[maybe_unused]] bool swaps) {
    if constexpr (has_values<plain_t<decltype(buffer)>>) {
      auto arrays = detail::buffer_of(buffer);
      if (swaps) {
        arrays.swap();
      }
      auto made = detail::route_between(detail::as_keys(detail::buffered_items(buffer)),
                                        detail::as_keys(arrays.current()));
      made.spare = reinterpret_cast<decltype(made.spare)>(arrays.alternate().data());
      return made;
    } else {
      return detail::route_between(buffer, buffer);
    }
  };
  using plan =
      radix_plan<decltype(route(keys, false)), decltype(route(values, false)), Order, Options...>;
  if (plan::sort_if_small(work, route(keys, false), route(values, false), order)) {
    return false;
  }
  const bool swaps = plan::passes(order) % 2 != 0;
  plan::sweep(work, route(keys, swaps), route(values, swaps), order, {0, swaps ? 1 : 0});
  return swaps;
}

}  // namespace waveprim::detail
