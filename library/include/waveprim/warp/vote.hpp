// Votes across a logical warp. Each takes `valid(n)`; absent lanes do not vote.
#pragma once

#include "waveprim/warp/lanes.hpp"

namespace waveprim {
namespace detail {

template <class T>
struct byte_array {
  unsigned char at[sizeof(T)];
};

/// Padding does not keep its bytes through a cast to `T` and back. For a type with a pointer or a
/// union, this is no constant.
template <class T>
WAVEPRIM_HOST_DEVICE constexpr bool keeps_every_byte() {
  std::size_t kept = 0;
  if constexpr (std::is_trivially_copyable_v<T>) {
    byte_array<T> bytes{};
    for (unsigned char& byte : bytes.at) {
      byte = 1;
    }
    const auto after = __builtin_bit_cast(byte_array<T>, __builtin_bit_cast(T, bytes));
    for (const unsigned char byte : after.at) {
      kept += byte == 1 ? 1 : 0;
    }
  }
  return kept == sizeof(T);
}

/// Whether `T` is known to have no padding.
template <class T, class = void>
inline constexpr bool is_unpadded = is_number<T> || platform::vector_type<T>::size > 0 ||
                                    !is_item<T> || std::has_unique_object_representations_v<T>;
template <class T>
inline constexpr bool is_unpadded<T, std::enable_if_t<keeps_every_byte<T>()>> = true;

}  // namespace detail

/// The lanes that vote true.
template <int Width = whole_wave, class... Options>
WAVEPRIM_DEVICE basic_lane_mask<Width> warp_ballot(bool vote, Options... options) {
  detail::accepts<detail::valid_option>::check(options...);
  const auto warp = detail::make_warp<Width>(options...);
  return basic_lane_mask<Width>{warp.has_me() ? warp.ballot(vote) : 0};
}

/// Whether any lane votes yes.
template <int Width = whole_wave, class... Options>
WAVEPRIM_DEVICE bool warp_any(bool vote, Options... options) {
  return waveprim::warp_ballot<Width>(vote, options...).any();
}

/// Whether no lane votes no.
template <int Width = whole_wave, class... Options>
WAVEPRIM_DEVICE bool warp_all(bool vote, Options... options) {
  return !waveprim::warp_any<Width>(!vote, options...);
}

/// The lanes whose value has the same bytes as this lane's. `T` may have no padding.
template <int Width = whole_wave, class T, class... Options>
WAVEPRIM_DEVICE basic_lane_mask<Width> warp_match_any(const T& value, Options... options) {
  detail::accepts<detail::valid_option>::check(options...);
  detail::require_item_types<T>();
  static_assert(detail::is_unpadded<T>,
                "waveprim: this type may have padding, in which equal values can differ; match "
                "each member, and combine the masks with &");
  const auto warp = detail::make_warp<Width>(options...);
  if (!warp.has_me()) {
    return basic_lane_mask<Width>{0};
  }
  constexpr int bits = 8 * detail::min_of<int>(sizeof(T), 4);
  const auto words = detail::copy_bits<detail::words_of<T>>(value);
  std::uint64_t equal = detail::platform::calling_lanes(warp.members());
  WAVEPRIM_UNROLL
  for (const unsigned word : words.at) {
    equal &= detail::platform::match<bits>(word, warp.members());
  }
  return basic_lane_mask<Width>{equal >> warp.first_lane()};
}

/// The lanes that are running this call together. Any lanes may call.
template <int Width = whole_wave>
WAVEPRIM_DEVICE basic_lane_mask<Width> active_lanes() {
  return basic_lane_mask<Width>{detail::platform::active_lanes() >>
                                detail::logical_warp<Width>::first_lane()};
}

/// True in the lowest of the `active_lanes`. Any lanes may call.
template <int Width = whole_wave>
WAVEPRIM_DEVICE bool warp_elect() {
  return active_lanes<Width>().rank() == 0;
}

}  // namespace waveprim
