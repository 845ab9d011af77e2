// Copies between tensors of any strides.
#pragma once

#include "waveprim/engine/kernel.hpp"
#include "waveprim/tensor/call.hpp"

namespace waveprim::detail {

template <class From, class To>
struct strided_copy_kernel {
  using shape = tile_shape<256, 1>;
  struct storage {};

  const From* source;
  To* target;
  std::size_t size;
  axis_map<2> map;

  WAVEPRIM_DEVICE void run(const grid_state& /*grid*/, storage& /*shared*/) const {
    const std::size_t index =
        std::size_t{platform::block_rank()} * shape::threads + platform::thread_rank();
    if (index < size) {
      const auto at = map.locate(index);
      detail::write(target, at.of[0], detail::read(source, at.of[1]));
    }
  }
};

/// One step of a call that has accepted both views, which have one shape. Items convert.
template <class From, class To>
WAVEPRIM_LOCAL void copy_tensor(workspace& work, const tensor_view<From>& source,
                                const tensor_view<To>& target) {
  if (target.size() > 0) {
    auto joined = join_axes(every_axis, axes_of(target), axes_of(source));
    joined.follow(0);
    using kernel = strided_copy_kernel<std::remove_const_t<From>, To>;
    detail::launch(work, kernel{source.data(), target.data(), target.size(), axis_map<2>{joined}},
                   divide_up<std::size_t>(target.size(), kernel::shape::threads));
  }
}

}  // namespace waveprim::detail
