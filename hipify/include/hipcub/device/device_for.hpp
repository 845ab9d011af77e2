#pragma once

#include "hipcub/detail/device_call.hpp"
#include "hipcub/util_mdspan.hpp"
#include "waveprim/device/for_each.hpp"

BEGIN_HIPCUB_NAMESPACE

namespace detail {

/// Calls `function` with indices of the caller's type.
template <class Index, class Function>
struct with_indices {
  Function function;

  template <class... Indices>
  WAVEPRIM_DEVICE void operator()(Indices... indices) {
    function(static_cast<Index>(indices)...);
  }
};

/// Gives `function` whatever the iterator gives, which may be a proxy for the item.
template <class Iterator, class Function>
struct with_reference {
  Iterator items;
  Function function;

  WAVEPRIM_DEVICE void operator()(std::size_t index) { function(items[index]); }
};

template <class Extents, std::size_t... Axes>
auto extents_of(const Extents& extents, std::index_sequence<Axes...> /*all*/) {
  return waveprim::extents{extents.extent(Axes)...};
}

}  // namespace detail

/// Each call comes with and without scratch, and needs none.
struct DeviceFor {
  template <class Shape, class Function>
  WAVEPRIM_HIPCUB_CALL Bulk(Shape count, Function function, hipStream_t stream = nullptr) {
    return detail::in_one_phase(stream, [&](waveprim::context& ctx) {
      return waveprim::bulk(ctx, count, detail::with_indices<Shape, Function>{function});
    });
  }

  template <class Shape, class Function>
  WAVEPRIM_HIPCUB_CALL Bulk(void* scratch, std::size_t& bytes, Shape count, Function function,
                            hipStream_t stream = nullptr) {
    return detail::only_measures(scratch, bytes) ? hipSuccess : Bulk(count, function, stream);
  }

  template <class Iterator, class Count, class Function>
  WAVEPRIM_HIPCUB_CALL ForEachN(Iterator first, Count count, Function function,
                                hipStream_t stream = nullptr) {
    return detail::in_one_phase(stream, [&](waveprim::context& ctx) {
      if constexpr (std::is_pointer_v<Iterator>) {
        return waveprim::for_each(ctx, detail::items(first, count), function);
      } else {
        return waveprim::bulk(ctx, count,
                              detail::with_reference<Iterator, Function>{first, function});
      }
    });
  }

  template <class Iterator, class Count, class Function>
  WAVEPRIM_HIPCUB_CALL ForEachN(void* scratch, std::size_t& bytes, Iterator first, Count count,
                                Function function, hipStream_t stream = nullptr) {
    return detail::only_measures(scratch, bytes) ? hipSuccess
                                                 : ForEachN(first, count, function, stream);
  }

  template <class Iterator, class Function>
  WAVEPRIM_HIPCUB_CALL ForEach(Iterator first, Iterator last, Function function,
                               hipStream_t stream = nullptr) {
    return ForEachN(first, last - first, function, stream);
  }

  template <class Iterator, class Function>
  WAVEPRIM_HIPCUB_CALL ForEach(void* scratch, std::size_t& bytes, Iterator first, Iterator last,
                               Function function, hipStream_t stream = nullptr) {
    return detail::only_measures(scratch, bytes) ? hipSuccess
                                                 : ForEach(first, last, function, stream);
  }

  template <class Iterator, class Count, class Function>
  WAVEPRIM_HIPCUB_CALL ForEachCopyN(Iterator first, Count count, Function function,
                                    hipStream_t stream = nullptr) {
    return detail::in_one_phase(stream, [&](waveprim::context& ctx) {
      return waveprim::for_each(ctx, detail::items(first, count), detail::on_copies(function));
    });
  }

  template <class Iterator, class Count, class Function>
  WAVEPRIM_HIPCUB_CALL ForEachCopyN(void* scratch, std::size_t& bytes, Iterator first, Count count,
                                    Function function, hipStream_t stream = nullptr) {
    return detail::only_measures(scratch, bytes) ? hipSuccess
                                                 : ForEachCopyN(first, count, function, stream);
  }

  template <class Iterator, class Function>
  WAVEPRIM_HIPCUB_CALL ForEachCopy(Iterator first, Iterator last, Function function,
                                   hipStream_t stream = nullptr) {
    return ForEachCopyN(first, last - first, function, stream);
  }

  template <class Iterator, class Function>
  WAVEPRIM_HIPCUB_CALL ForEachCopy(void* scratch, std::size_t& bytes, Iterator first, Iterator last,
                                   Function function, hipStream_t stream = nullptr) {
    return detail::only_measures(scratch, bytes) ? hipSuccess
                                                 : ForEachCopy(first, last, function, stream);
  }

  /// `extents` is like `std::extents`, with up to 8 axes.
  template <class Extents, class Function>
  WAVEPRIM_HIPCUB_CALL ForEachInExtents(const Extents& extents, Function function,
                                        hipStream_t stream = nullptr) {
    using index = typename Extents::index_type;
    if constexpr (Extents::rank() == 0) {
      return Bulk(index{1}, function, stream);
    } else {
      const auto lengths = detail::extents_of(extents, std::make_index_sequence<Extents::rank()>{});
      return detail::in_one_phase(stream, [&](waveprim::context& ctx) {
        return waveprim::for_each_in_extents(ctx, lengths,
                                             detail::with_indices<index, Function>{function});
      });
    }
  }

  template <class Extents, class Function>
  WAVEPRIM_HIPCUB_CALL ForEachInExtents(void* scratch, std::size_t& bytes, const Extents& extents,
                                        Function function, hipStream_t stream = nullptr) {
    return detail::only_measures(scratch, bytes) ? hipSuccess
                                                 : ForEachInExtents(extents, function, stream);
  }
};

// hipCUB 3.4 has these without their class.

template <class... Arguments>
WAVEPRIM_LOCAL hipError_t Bulk(Arguments&&... arguments) {
  return DeviceFor::Bulk(arguments...);
}

template <class... Arguments>
WAVEPRIM_LOCAL hipError_t ForEach(Arguments&&... arguments) {
  return DeviceFor::ForEach(arguments...);
}

template <class... Arguments>
WAVEPRIM_LOCAL hipError_t ForEachN(Arguments&&... arguments) {
  return DeviceFor::ForEachN(arguments...);
}

template <class... Arguments>
WAVEPRIM_LOCAL hipError_t ForEachCopy(Arguments&&... arguments) {
  return DeviceFor::ForEachCopy(arguments...);
}

template <class... Arguments>
WAVEPRIM_LOCAL hipError_t ForEachCopyN(Arguments&&... arguments) {
  return DeviceFor::ForEachCopyN(arguments...);
}

END_HIPCUB_NAMESPACE
