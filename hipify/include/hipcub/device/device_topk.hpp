#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/device/top_k.hpp"

BEGIN_HIPCUB_NAMESPACE

/// The winners come in input order, and the lowest index wins a tie. CUB promises neither. A stream
/// stands where CUB takes an environment.
struct DeviceTopK {
  template <class Keys, class KeysOutput>
  WAVEPRIM_HIPCUB_CALL MaxKeys(void* scratch, std::size_t& bytes, Keys keys, KeysOutput keys_out,
                               std::int64_t count, std::int64_t k, hipStream_t stream = nullptr) {
    return select(scratch, bytes, keys, keys_out, count, k, waveprim::largest, stream);
  }

  template <class Keys, class KeysOutput, class Values, class ValuesOutput>
  WAVEPRIM_HIPCUB_CALL MaxPairs(void* scratch, std::size_t& bytes, Keys keys, KeysOutput keys_out,
                                Values values, ValuesOutput values_out, std::int64_t count,
                                std::int64_t k, hipStream_t stream = nullptr) {
    return select(scratch, bytes, keys, keys_out, values, values_out, count, k, waveprim::largest,
                  stream);
  }

  template <class Keys, class KeysOutput>
  WAVEPRIM_HIPCUB_CALL MinKeys(void* scratch, std::size_t& bytes, Keys keys, KeysOutput keys_out,
                               std::int64_t count, std::int64_t k, hipStream_t stream = nullptr) {
    return select(scratch, bytes, keys, keys_out, count, k, waveprim::smallest, stream);
  }

  template <class Keys, class KeysOutput, class Values, class ValuesOutput>
  WAVEPRIM_HIPCUB_CALL MinPairs(void* scratch, std::size_t& bytes, Keys keys, KeysOutput keys_out,
                                Values values, ValuesOutput values_out, std::int64_t count,
                                std::int64_t k, hipStream_t stream = nullptr) {
    return select(scratch, bytes, keys, keys_out, values, values_out, count, k, waveprim::smallest,
                  stream);
  }

 private:
  template <class Keys, class KeysOutput, class Best>
  WAVEPRIM_HIPCUB_CALL select(void* scratch, std::size_t& bytes, Keys keys, KeysOutput keys_out,
                              std::int64_t count, std::int64_t k, Best best, hipStream_t stream) {
    const std::int64_t kept = (hipcub::min)(k, count);
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::top_k(ctx, detail::items(keys, count), detail::outputs(keys_out, kept),
                             waveprim::discard, k, best, waveprim::unsorted,
                             waveprim::nans_by_bits);
    });
  }

  template <class Keys, class KeysOutput, class Values, class ValuesOutput, class Best>
  WAVEPRIM_HIPCUB_CALL select(void* scratch, std::size_t& bytes, Keys keys, KeysOutput keys_out,
                              Values values, ValuesOutput values_out, std::int64_t count,
                              std::int64_t k, Best best, hipStream_t stream) {
    const std::int64_t kept = (hipcub::min)(k, count);
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::top_k_by_key(ctx, detail::items(keys, count), detail::items(values, count),
                                    detail::outputs(keys_out, kept),
                                    detail::outputs(values_out, kept), k, best, waveprim::unsorted,
                                    waveprim::nans_by_bits);
    });
  }
};

END_HIPCUB_NAMESPACE
