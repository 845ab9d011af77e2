#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/device/for_each.hpp"
#include "waveprim/device/transform.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// One iterator, or a tuple of them from any library.
template <class Inputs, class = void>
struct input_list {
  using indices = std::index_sequence<0>;

  template <std::size_t Index>
  static Inputs at(const Inputs& input) {
    return input;
  }
};

template <class Inputs>
struct input_list<Inputs, std::void_t<decltype(std::tuple_size<Inputs>::value)>> {
  using indices = std::make_index_sequence<std::tuple_size<Inputs>::value>;

  template <std::size_t Index>
  static auto at(const Inputs& inputs) {
    return get<Index>(inputs);
  }
};

template <class Function, std::size_t... Indices>
struct on_members {
  Function function;

  template <class Tuple>
  WAVEPRIM_DEVICE auto operator()(Tuple members) {
    return function(waveprim::get<Indices>(members)...);
  }
};

/// Shows `function` the items where they lie.
template <class Function, class Iterators, std::size_t... Indices>
struct on_originals {
  Function function;
  Iterators inputs;

  WAVEPRIM_DEVICE auto operator()([[maybe_unused]] std::size_t index) {
    return function(waveprim::get<Indices>(inputs)[index]...);
  }
};

template <class Outputs, class = void>
inline constexpr bool is_output_list = false;
template <class Outputs>
inline constexpr bool
    is_output_list<Outputs, std::void_t<decltype(std::tuple_size<Outputs>::value)>> = true;

/// Assigns each result where it belongs: member by member for a tuple of outputs, and else by a
/// move.
template <class Output, class Generator>
struct assigner {
  Output out;
  Generator generate;

  template <std::size_t... Indices>
  WAVEPRIM_DEVICE void assign_members(std::size_t index, std::index_sequence<Indices...> /*all*/) {
    auto results = generate(index);
    ((get<Indices>(out)[index] = std::move(get<Indices>(results))), ...);
  }

  WAVEPRIM_DEVICE void operator()(std::size_t index) {
    if constexpr (is_output_list<Output>) {
      assign_members(index, typename input_list<Output>::indices{});
    } else {
      out[index] = generate(index);
    }
  }
};

/// They are declared as inputs, which checks their pointers and lets them lie where an input does.
template <class Output, std::size_t... Indices>
void declare_outputs(native::call& algorithm, const Output& out, std::int64_t count,
                     std::index_sequence<Indices...> /*all*/) {
  (algorithm.input("output", detail::outputs(input_list<Output>::template at<Indices>(out), count)),
   ...);
}

template <class Output>
inline constexpr bool needs_assigner =
    is_output_list<Output> ||
    (std::is_pointer_v<Output> && !std::is_copy_assignable_v<std::remove_pointer_t<Output>>);

template <bool StableAddresses, class Inputs, class Output, class Function, std::size_t... Indices>
WAVEPRIM_LOCAL hipError_t transform(const Inputs& inputs, Output out, std::int64_t count,
                                    Function function, hipStream_t stream,
                                    std::index_sequence<Indices...> /*all*/) {
  using list = input_list<Inputs>;
  using iterators = waveprim::tuple<decltype(list::template at<Indices>(inputs))...>;
  const iterators firsts{list::template at<Indices>(inputs)...};
  return detail::in_one_phase(stream, [&](waveprim::context& ctx) {
    if constexpr (needs_assigner<Output>) {
      using generator = on_originals<Function, iterators, Indices...>;
      native::call algorithm{ctx, "Transform"};
      (algorithm.input("input", detail::items(waveprim::get<Indices>(firsts), count)), ...);
      detail::declare_outputs(algorithm, out, count, typename input_list<Output>::indices{});
      return native::launch_for_each(algorithm, waveprim::counting(std::size_t{0}, count),
                                     assigner<Output, generator>{out, {function, firsts}});
    } else if constexpr (StableAddresses) {
      return waveprim::generate(ctx, detail::outputs(out, count),
                                on_originals<Function, iterators, Indices...>{function, firsts});
    } else {
      return waveprim::transform(
          ctx, waveprim::zip(detail::items(waveprim::get<Indices>(firsts), count)...),
          detail::outputs(out, count), on_members<Function, Indices...>{function});
    }
  });
}

}  // namespace detail

/// `inputs` and `out` are each an iterator or a tuple of them. Each call comes with and without
/// scratch.
struct DeviceTransform {
  template <class Inputs, class Output, class Function>
  WAVEPRIM_HIPCUB_CALL Transform(Inputs inputs, Output out, std::int64_t count, Function function,
                                 hipStream_t stream = nullptr) {
    return detail::transform</*StableAddresses=*/false>(
        inputs, out, count, function, stream, typename detail::input_list<Inputs>::indices{});
  }

  template <class Inputs, class Output, class Function>
  WAVEPRIM_HIPCUB_CALL Transform(void* scratch, std::size_t& bytes, Inputs inputs, Output out,
                                 std::int64_t count, Function function,
                                 hipStream_t stream = nullptr) {
    return detail::only_measures(scratch, bytes) ? hipSuccess
                                                 : Transform(inputs, out, count, function, stream);
  }

  template <class Inputs, class Output, class Function>
  WAVEPRIM_HIPCUB_CALL TransformStableArgumentAddresses(Inputs inputs, Output out,
                                                        std::int64_t count, Function function,
                                                        hipStream_t stream = nullptr) {
    return detail::transform</*StableAddresses=*/true>(
        inputs, out, count, function, stream, typename detail::input_list<Inputs>::indices{});
  }

  template <class Inputs, class Output, class Function>
  WAVEPRIM_HIPCUB_CALL TransformStableArgumentAddresses(void* scratch, std::size_t& bytes,
                                                        Inputs inputs, Output out,
                                                        std::int64_t count, Function function,
                                                        hipStream_t stream = nullptr) {
    return detail::only_measures(scratch, bytes)
               ? hipSuccess
               : TransformStableArgumentAddresses(inputs, out, count, function, stream);
  }
};

END_HIPCUB_NAMESPACE
