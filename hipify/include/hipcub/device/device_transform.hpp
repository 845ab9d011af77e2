#pragma once

#include "hipcub/detail/device_call.hpp"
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

template <bool StableAddresses, class Inputs, class Output, class Function, std::size_t... Indices>
WAVEPRIM_LOCAL hipError_t transform(const Inputs& inputs, Output out, std::int64_t count,
                                    Function function, hipStream_t stream,
                                    std::index_sequence<Indices...> /*all*/) {
  using list = input_list<Inputs>;
  using iterators = waveprim::tuple<decltype(list::template at<Indices>(inputs))...>;
  const iterators firsts{list::template at<Indices>(inputs)...};
  return detail::in_one_phase(stream, [&](waveprim::context& ctx) {
    if constexpr (StableAddresses) {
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

/// `inputs` is an iterator or a tuple of them. Each call comes with and without scratch.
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
