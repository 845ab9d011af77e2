// Sorts and top-k along an axis.
#include "argument.hpp"
#include "number_format.hpp"
#include "waveprim/tensor/sort.hpp"
#include "waveprim/tensor/top_k.hpp"

using namespace waveprim;
using namespace waveprim::c;

namespace {

tensor_view<std::int64_t> index_view(const context& ctx, const DLTensor* given) {
  const argument indices{ctx, "indices", given};
  indices.require_dtype(int64);
  return indices.view<std::int64_t>();
}

}  // namespace

waveprim_status waveprim_sort_axis(waveprim_context* handle, const DLTensor* x,
                                   const DLTensor* sorted, const DLTensor* indices, int64_t axis,
                                   waveprim_options options) {
  return run_algorithm(__func__, handle, options, WAVEPRIM_DESCENDING, [&](context& ctx) {
    const argument input{ctx, "x", x};
    const argument output{ctx, "sorted", sorted};
    output.require_dtype_of(input);
    with_width(input.type(), [&](auto tag) {
      using bits = type_of<decltype(tag)>;
      const auto order = order_of<bits>(input.type(), options == WAVEPRIM_DESCENDING);
      if (indices == nullptr) {
        sort_axis(ctx, input.view<bits>(), output.view<bits>(), axis, order).check();
      } else {
        sort_axis(ctx, input.view<bits>(), output.view<bits>(), index_view(ctx, indices), axis,
                  order)
            .check();
      }
    });
  });
}

waveprim_status waveprim_argsort_axis(waveprim_context* handle, const DLTensor* x,
                                      const DLTensor* indices, int64_t axis,
                                      waveprim_options options) {
  return run_algorithm(__func__, handle, options, WAVEPRIM_DESCENDING, [&](context& ctx) {
    const argument input{ctx, "x", x};
    with_width(input.type(), [&](auto tag) {
      using bits = type_of<decltype(tag)>;
      argsort_axis(ctx, input.view<bits>(), index_view(ctx, indices), axis,
                   order_of<bits>(input.type(), options == WAVEPRIM_DESCENDING))
          .check();
    });
  });
}

waveprim_status waveprim_top_k_axis(waveprim_context* handle, const DLTensor* x,
                                    const DLTensor* values, const DLTensor* indices, int64_t axis,
                                    int64_t k, waveprim_options options) {
  return run_algorithm(__func__, handle, options, WAVEPRIM_SMALLEST, [&](context& ctx) {
    const argument input{ctx, "x", x};
    const argument output{ctx, "values", values};
    output.require_dtype_of(input);
    with_width(input.type(), [&](auto tag) {
      using bits = type_of<decltype(tag)>;
      top_k_axis(ctx, input.view<bits>(), output.view<bits>(), index_view(ctx, indices), axis, k,
                 order_of<bits>(input.type(), options == WAVEPRIM_SMALLEST))
          .check();
    });
  });
}
