// The pairs of input and output types that sums and products are compiled for.
#pragma once

#include "argument.hpp"

namespace waveprim::c {

/// Calls `visit` with the tags of the items of `x` and `y`, which have one dtype. Signed and
/// unsigned integers wrap around to the same bits, so they share their kernels.
template <class Visit>
void with_same_types(const argument& x, const argument& y, Visit visit) {
  x.require_dtype(x.type().kind != kind::boolean, "an integer or a float");
  y.require_dtype_of(x);
  const auto visit_both = [&](auto tag) { visit(tag, tag); };
  if (x.type().is_float()) {
    with_float(x.type(), visit_both);
  } else {
    with_width(x.type(), visit_both);
  }
}

/// The same for a float `x`, of which a 16-bit one may also go to float32.
template <class Visit>
void with_float_types(const argument& x, const argument& y, Visit visit) {
  x.require_dtype(x.type().is_float(), "a float");
  with_float(x.type(), [&](auto tag) {
    if constexpr (sizeof(type_of<decltype(tag)>) == 2) {
      if (y.type() == float32) {
        return visit(tag, detail::type_tag<float>{});
      }
      y.require_dtype(y.type() == x.type(), x.type().name() + " or float32");
    }
    y.require_dtype_of(x);
    visit(tag, tag);
  });
}

/// The same for any `x`, of which an integer or bool may also go to a 64-bit integer.
template <class Visit>
void with_sum_types(const argument& x, const argument& y, Visit visit) {
  constexpr detail::type_tag<std::uint64_t> wide;
  const bool is_wide = y.type().is_integer() && y.type().bits == 64;
  if (x.type().is_float()) {
    with_float_types(x, y, visit);
  } else if (x.type().kind == kind::boolean) {
    y.require_dtype(is_wide, "int64 or uint64");
    visit(detail::type_tag<bool>{}, wide);
  } else if (is_wide) {
    with_integer(x.type(), [&](auto tag) {
      visit(std::conditional_t < sizeof(type_of<decltype(tag)>) == 8, decltype(wide),
            decltype(tag) > {}, wide);
    });
  } else {
    y.require_dtype(y.type() == x.type(), x.type().name() + " or a 64-bit integer");
    with_width(x.type(), [&](auto tag) { visit(tag, tag); });
  }
}

}  // namespace waveprim::c
