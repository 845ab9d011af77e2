// Selection, ours and the peer's.
#pragma once

#include <algorithm>

#include "case.hpp"
#include "peer.hpp"
#include "waveprim/device/select.hpp"

#if WAVEPRIM_NVIDIA
#include <cub/device/device_select.cuh>
#else
#include <rocprim/device/device_select.hpp>
#endif

namespace comparison {

/// Random integers, of which `Percent` in a hundred are even. Records are even half of the time.
template <class T, int Percent>
std::vector<T> items_with_evens(std::size_t size) {
  std::vector<T> items = support::random_items<T>(size);
  if constexpr (std::is_integral_v<T>) {
    support::random_bits random{2};
    for (T& item : items) {
      item = static_cast<T>(random.below(100) < Percent ? item & ~T{1} : item | T{1});
    }
  }
  return items;
}

template <class T>
std::size_t count_runs(const std::vector<T>& items) {
  std::size_t runs = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    runs += i == 0 || !(items[i - 1] == items[i]) ? 1 : 0;
  }
  return runs;
}

template <class T, int Percent = 50, class... Options>
void select_if_case(trial& run) {
  const std::vector<T> values = items_with_evens<T, Percent>(run.items);
  const wp::span input{run.input(values), run.items};
  const auto output =
      run.outputs<T>(run.items, std::count_if(values.begin(), values.end(), support::is_even{}));
  const auto count = run.outputs<unsigned>(1);
  run.ours = [=](wp::context& ctx) {
    return wp::select_if(ctx, input, wp::span{output.ours, input.size()}, count.ours,
                         support::is_even{}, Options{}...);
  };
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
#if WAVEPRIM_NVIDIA
    return cub::DeviceSelect::If(scratch, bytes, input.data(), output.peer, count.peer,
                                 peer_size(input), support::is_even{}, stream);
#else
    return rocprim::select(scratch, bytes, input.data(), output.peer, count.peer, input.size(),
                           support::is_even{}, stream);
#endif
  };
}

template <class T, class Flag>
void select_flagged_case(trial& run) {
  std::vector<Flag> flag_values = support::random_items<Flag>(run.items, 2);
  for (Flag& flag : flag_values) {
    flag &= 1;
  }
  const wp::span input{run.input(support::random_items<T>(run.items)), run.items};
  const wp::span flags{run.input(flag_values), run.items};
  const auto output =
      run.outputs<T>(run.items, std::count(flag_values.begin(), flag_values.end(), 1));
  const auto count = run.outputs<unsigned>(1);
  run.ours = [=](wp::context& ctx) {
    return wp::select(ctx, input, flags, wp::span{output.ours, input.size()}, count.ours);
  };
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
#if WAVEPRIM_NVIDIA
    return cub::DeviceSelect::Flagged(scratch, bytes, input.data(), flags.data(), output.peer,
                                      count.peer, peer_size(input), stream);
#else
    return rocprim::select(scratch, bytes, input.data(), flags.data(), output.peer, count.peer,
                           input.size(), stream);
#endif
  };
}

template <class T, int RunLength>
void unique_case(trial& run) {
  const std::vector<T> values = support::random_runs<T>(run.items, RunLength);
  const wp::span input{run.input(values), run.items};
  const auto output = run.outputs<T>(run.items, count_runs(values));
  const auto count = run.outputs<unsigned>(1);
  run.ours = [=](wp::context& ctx) {
    return wp::unique(ctx, input, wp::span{output.ours, input.size()}, count.ours);
  };
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
#if WAVEPRIM_NVIDIA
    return cub::DeviceSelect::Unique(scratch, bytes, input.data(), output.peer, count.peer,
                                     peer_size(input), stream);
#else
    return rocprim::unique(scratch, bytes, input.data(), output.peer, count.peer, input.size(),
                           rocprim::equal_to<T>{}, stream);
#endif
  };
}

template <class Key, class Value, int RunLength>
void unique_by_key_case(trial& run) {
  const std::vector<Key> key_values = support::random_runs<Key>(run.items, RunLength);
  const wp::span keys{run.input(key_values), run.items};
  const wp::span values{run.input(support::random_items<Value>(run.items, 3)), run.items};
  const auto kept_keys = run.outputs<Key>(run.items, count_runs(key_values));
  const auto kept_values = run.outputs<Value>(run.items, count_runs(key_values));
  const auto count = run.outputs<unsigned>(1);
  run.ours = [=](wp::context& ctx) {
    return wp::unique_by_key(ctx, keys, values, wp::span{kept_keys.ours, keys.size()},
                             wp::span{kept_values.ours, keys.size()}, count.ours);
  };
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
#if WAVEPRIM_NVIDIA
    return cub::DeviceSelect::UniqueByKey(scratch, bytes, keys.data(), values.data(),
                                          kept_keys.peer, kept_values.peer, count.peer,
                                          peer_size(keys), stream);
#else
    return rocprim::unique_by_key(scratch, bytes, keys.data(), values.data(), kept_keys.peer,
                                  kept_values.peer, count.peer, keys.size(),
                                  rocprim::equal_to<Key>{}, stream);
#endif
  };
}

}  // namespace comparison
