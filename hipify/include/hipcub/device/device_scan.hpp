#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/device/scan.hpp"
#include "waveprim/device/scan_by_key.hpp"

BEGIN_HIPCUB_NAMESPACE

/// An initial value may be a `FutureValue`.
struct DeviceScan {
  template <class Input, class Output, class Operator, class... Unused,
            detail::if_iterator<Output> = 0>
  WAVEPRIM_HIPCUB_CALL InclusiveScan(void* scratch, std::size_t& bytes, Input in, Output out,
                                     Operator op, std::int64_t count, hipStream_t stream = nullptr,
                                     bool /*debug*/ = false) {
    using fold = detail::fold<Operator, detail::item_t<Input>, Input>;
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::inclusive_scan(ctx, detail::items(in, count), detail::outputs(out, count),
                                      fold::op(op), fold::accumulation);
    });
  }

  template <class Input, class Output, class Operator, class Initial>
  WAVEPRIM_HIPCUB_CALL InclusiveScanInit(void* scratch, std::size_t& bytes, Input in, Output out,
                                         Operator op, Initial initial, std::int64_t count,
                                         hipStream_t stream = nullptr) {
    using start = detail::initial<Initial>;
    using fold = detail::fold<Operator, typename start::type, Input>;
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::inclusive_scan(ctx, detail::items(in, count), detail::outputs(out, count),
                                      start::of(initial), fold::op(op), fold::accumulation);
    });
  }

  template <class Input, class Output, class Operator, class Initial, class... Unused,
            detail::if_iterator<Output> = 0>
  WAVEPRIM_HIPCUB_CALL ExclusiveScan(void* scratch, std::size_t& bytes, Input in, Output out,
                                     Operator op, Initial initial, std::int64_t count,
                                     hipStream_t stream = nullptr, bool /*debug*/ = false) {
    using start = detail::initial<Initial>;
    using fold = detail::fold<Operator, typename start::type, Input>;
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::exclusive_scan(ctx, detail::items(in, count), detail::outputs(out, count),
                                      start::of(initial), fold::op(op), fold::accumulation);
    });
  }

  template <class Input, class Output, class... Unused, detail::if_iterator<Output> = 0>
  WAVEPRIM_HIPCUB_CALL InclusiveSum(void* scratch, std::size_t& bytes, Input in, Output out,
                                    std::int64_t count, hipStream_t stream = nullptr,
                                    bool /*debug*/ = false) {
    return InclusiveScan(scratch, bytes, in, out, Sum{}, count, stream);
  }

  template <class Input, class Output, class... Unused, detail::if_iterator<Output> = 0>
  WAVEPRIM_HIPCUB_CALL ExclusiveSum(void* scratch, std::size_t& bytes, Input in, Output out,
                                    std::int64_t count, hipStream_t stream = nullptr,
                                    bool /*debug*/ = false) {
    return ExclusiveScan(scratch, bytes, in, out, Sum{}, detail::zero<detail::item_t<Input>>(),
                         count, stream);
  }

  // The same in place.

  template <class Iterator, class Operator>
  WAVEPRIM_HIPCUB_CALL InclusiveScan(void* scratch, std::size_t& bytes, Iterator data, Operator op,
                                     std::int64_t count, hipStream_t stream = nullptr,
                                     bool /*debug*/ = false) {
    return InclusiveScan(scratch, bytes, data, data, op, count, stream);
  }

  template <class Iterator, class Operator, class Initial>
  WAVEPRIM_HIPCUB_CALL ExclusiveScan(void* scratch, std::size_t& bytes, Iterator data, Operator op,
                                     Initial initial, std::int64_t count,
                                     hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return ExclusiveScan(scratch, bytes, data, data, op, initial, count, stream);
  }

  template <class Iterator>
  WAVEPRIM_HIPCUB_CALL InclusiveSum(void* scratch, std::size_t& bytes, Iterator data,
                                    std::int64_t count, hipStream_t stream = nullptr,
                                    bool /*debug*/ = false) {
    return InclusiveSum(scratch, bytes, data, data, count, stream);
  }

  template <class Iterator>
  WAVEPRIM_HIPCUB_CALL ExclusiveSum(void* scratch, std::size_t& bytes, Iterator data,
                                    std::int64_t count, hipStream_t stream = nullptr,
                                    bool /*debug*/ = false) {
    return ExclusiveSum(scratch, bytes, data, data, count, stream);
  }

  // The same within each run of equal keys.

  template <class Keys, class Values, class Output, class Operator, class Equal = Equality>
  WAVEPRIM_HIPCUB_CALL InclusiveScanByKey(void* scratch, std::size_t& bytes, Keys keys,
                                          Values values, Output out, Operator op,
                                          std::int64_t count, Equal equal = {},
                                          hipStream_t stream = nullptr, bool /*debug*/ = false) {
    using fold = detail::fold<Operator, detail::item_t<Values>, Values>;
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::inclusive_scan_by_key(
          ctx, detail::items(keys, count), detail::items(values, count),
          detail::outputs(out, count), fold::op(op), detail::on_copies(equal), fold::accumulation);
    });
  }

  template <class Keys, class Values, class Output, class Operator, class Initial,
            class Equal = Equality>
  WAVEPRIM_HIPCUB_CALL ExclusiveScanByKey(void* scratch, std::size_t& bytes, Keys keys,
                                          Values values, Output out, Operator op, Initial initial,
                                          std::int64_t count, Equal equal = {},
                                          hipStream_t stream = nullptr, bool /*debug*/ = false) {
    using start = detail::initial<Initial>;
    using fold = detail::fold<Operator, typename start::type, Values>;
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::exclusive_scan_by_key(
          ctx, detail::items(keys, count), detail::items(values, count),
          detail::outputs(out, count), start::of(initial), fold::op(op), detail::on_copies(equal),
          fold::accumulation);
    });
  }

  template <class Keys, class Values, class Output, class Equal = Equality>
  WAVEPRIM_HIPCUB_CALL InclusiveSumByKey(void* scratch, std::size_t& bytes, Keys keys,
                                         Values values, Output out, std::int64_t count,
                                         Equal equal = {}, hipStream_t stream = nullptr,
                                         bool /*debug*/ = false) {
    return InclusiveScanByKey(scratch, bytes, keys, values, out, Sum{}, count, equal, stream);
  }

  template <class Keys, class Values, class Output, class Equal = Equality>
  WAVEPRIM_HIPCUB_CALL ExclusiveSumByKey(void* scratch, std::size_t& bytes, Keys keys,
                                         Values values, Output out, std::int64_t count,
                                         Equal equal = {}, hipStream_t stream = nullptr,
                                         bool /*debug*/ = false) {
    return ExclusiveScanByKey(scratch, bytes, keys, values, out, Sum{},
                              detail::zero<detail::item_t<Values>>(), count, equal, stream);
  }
};

END_HIPCUB_NAMESPACE
