#pragma once

#include "hipcub/detail/device_call.hpp"
#include "waveprim/device/select.hpp"

BEGIN_HIPCUB_NAMESPACE

struct DeviceSelect {
  template <class Input, class Flags, class Output, class Selected, class... Unused,
            detail::if_iterator<Selected> = 0>
  WAVEPRIM_HIPCUB_CALL Flagged(void* scratch, std::size_t& bytes, Input in, Flags flags, Output out,
                               Selected selected, std::int64_t count, hipStream_t stream = nullptr,
                               bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::select(ctx, detail::items(in, count), detail::items(flags, count),
                              detail::at_most(out, count), detail::checked_on_device(selected));
    });
  }

  template <class Input, class Output, class Selected, class Predicate, class... Unused,
            detail::if_iterator<Selected> = 0>
  WAVEPRIM_HIPCUB_CALL If(void* scratch, std::size_t& bytes, Input in, Output out,
                          Selected selected, std::int64_t count, Predicate predicate,
                          hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::select_if(ctx, detail::items(in, count), detail::at_most(out, count),
                                 detail::checked_on_device(selected), detail::on_copies(predicate));
    });
  }

  template <class Input, class Flags, class Output, class Selected, class Predicate,
            class... Unused, detail::if_iterator<Selected> = 0>
  WAVEPRIM_HIPCUB_CALL FlaggedIf(void* scratch, std::size_t& bytes, Input in, Flags flags,
                                 Output out, Selected selected, std::int64_t count,
                                 Predicate predicate, hipStream_t stream = nullptr,
                                 bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::select(ctx, detail::items(in, count), detail::items(flags, count),
                              detail::at_most(out, count), detail::checked_on_device(selected),
                              detail::on_copies(predicate));
    });
  }

  template <class Input, class Output, class Selected>
  WAVEPRIM_HIPCUB_CALL Unique(void* scratch, std::size_t& bytes, Input in, Output out,
                              Selected selected, std::int64_t count, hipStream_t stream = nullptr,
                              bool /*debug*/ = false) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::unique(ctx, detail::items(in, count), detail::at_most(out, count),
                              detail::checked_on_device(selected));
    });
  }

  template <class Keys, class Values, class KeysOutput, class ValuesOutput, class Selected,
            class Equal, std::enable_if_t<std::is_class_v<Equal>, int> = 0>
  WAVEPRIM_HIPCUB_CALL UniqueByKey(void* scratch, std::size_t& bytes, Keys keys, Values values,
                                   KeysOutput keys_out, ValuesOutput values_out, Selected selected,
                                   std::int64_t count, Equal equal, hipStream_t stream = nullptr) {
    return detail::in_two_phases(scratch, bytes, stream, [&](waveprim::context& ctx) {
      return waveprim::unique_by_key(ctx, detail::items(keys, count), detail::items(values, count),
                                     detail::at_most(keys_out, count),
                                     detail::at_most(values_out, count),
                                     detail::checked_on_device(selected), detail::on_copies(equal));
    });
  }

  template <class Keys, class Values, class KeysOutput, class ValuesOutput, class Selected>
  WAVEPRIM_HIPCUB_CALL UniqueByKey(void* scratch, std::size_t& bytes, Keys keys, Values values,
                                   KeysOutput keys_out, ValuesOutput values_out, Selected selected,
                                   std::int64_t count, hipStream_t stream = nullptr,
                                   bool /*debug*/ = false) {
    return UniqueByKey(scratch, bytes, keys, values, keys_out, values_out, selected, count,
                       waveprim::equal_to{}, stream);
  }

  // The same in place.

  template <class Iterator, class Flags, class Selected>
  WAVEPRIM_HIPCUB_CALL Flagged(void* scratch, std::size_t& bytes, Iterator data, Flags flags,
                               Selected selected, std::int64_t count, hipStream_t stream = nullptr,
                               bool /*debug*/ = false) {
    return Flagged(scratch, bytes, data, flags, data, selected, count, stream);
  }

  template <class Iterator, class Selected, class Predicate>
  WAVEPRIM_HIPCUB_CALL If(void* scratch, std::size_t& bytes, Iterator data, Selected selected,
                          std::int64_t count, Predicate predicate, hipStream_t stream = nullptr,
                          bool /*debug*/ = false) {
    return If(scratch, bytes, data, data, selected, count, predicate, stream);
  }

  template <class Iterator, class Flags, class Selected, class Predicate>
  WAVEPRIM_HIPCUB_CALL FlaggedIf(void* scratch, std::size_t& bytes, Iterator data, Flags flags,
                                 Selected selected, std::int64_t count, Predicate predicate,
                                 hipStream_t stream = nullptr, bool /*debug*/ = false) {
    return FlaggedIf(scratch, bytes, data, flags, data, selected, count, predicate, stream);
  }
};

END_HIPCUB_NAMESPACE
