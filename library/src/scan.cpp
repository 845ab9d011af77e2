// Scans along an axis.
#include "waveprim/tensor/scan.hpp"

#include "arithmetic.hpp"
#include "number_format.hpp"

namespace waveprim::c {
namespace {

template <class Bits>
struct more_extreme {
  number_format<Bits> format;

  WAVEPRIM_DEVICE Bits operator()(Bits earlier, Bits later) const {
    return format.extreme_code(later) > format.extreme_code(earlier) ? later : earlier;
  }
};

struct scan {
  context& ctx;
  const argument& x;
  const argument& y;
  std::int64_t axis;
  waveprim_options options;

  /// `initial` is none or one value, which an exclusive scan starts with.
  template <class Input, class Output, class Operator, class... Initial>
  void run(Operator op, Initial... initial) const {
    tensor_view<Input> input = x.view<Input>();
    tensor_view<Output> output = y.view<Output>();
    // A bad axis or rank is left as it is, for the algorithm to name.
    if ((options & WAVEPRIM_REVERSE) != 0 && input.extent(axis) > 0 && output.extent(axis) > 0) {
      input = flip(input, axis);
      output = flip(output, axis);
    }
    if ((options & WAVEPRIM_EXCLUSIVE) != 0) {
      scan_axis(ctx, input, output, axis, initial..., op, exclusive).check();
    } else {
      scan_axis(ctx, input, output, axis, op).check();
    }
  }

  /// What runs `op` once it is given the tags of both types.
  template <class Operator>
  auto of(Operator op) const {
    return [*this, op](auto input, auto output) {
      this->run<type_of<decltype(input)>, type_of<decltype(output)>>(op);
    };
  }
};

void run_scan(const scan& call, waveprim_operation operation) {
  switch (operation) {
    case WAVEPRIM_OP_SUM:
      return with_sum_types(call.x, call.y, call.of(plus{}));
    case WAVEPRIM_OP_PRODUCT:
      return with_same_types(call.x, call.y, call.of(multiplies{}));
    case WAVEPRIM_OP_MIN:
    case WAVEPRIM_OP_MAX:
      call.y.require_dtype_of(call.x);
      return with_width(call.x.type(), [&](auto tag) {
        using bits = type_of<decltype(tag)>;
        const number_format<bits> format{call.x.type(), operation == WAVEPRIM_OP_MIN};
        call.run<bits, bits>(more_extreme<bits>{format}, format.weakest());
      });
    default:
      refuse(errc::configuration,
             "operation is %d, but a scan takes a sum, product, minimum or maximum", operation);
  }
}

}  // namespace
}  // namespace waveprim::c

using namespace waveprim;
using namespace waveprim::c;

waveprim_status waveprim_scan_axis(waveprim_context* handle, const DLTensor* x, const DLTensor* y,
                                   int64_t axis, waveprim_operation operation,
                                   waveprim_options options) {
  constexpr waveprim_options allowed = WAVEPRIM_EXCLUSIVE | WAVEPRIM_REVERSE;
  return run_algorithm(__func__, handle, options, allowed, [&](context& ctx) {
    run_scan({ctx, {ctx, "x", x}, {ctx, "y", y}, axis, options}, operation);
  });
}
