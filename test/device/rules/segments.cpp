// The entries for what shares its work out by load balancing.
#include <cmath>

#include "table.hpp"
#include "waveprim/device/batched_copy.hpp"
#include "waveprim/device/run_length_decode.hpp"
#include "waveprim/device/segmented_bounds.hpp"
#include "waveprim/device/segmented_reduce.hpp"
#include "waveprim/device/segmented_scan.hpp"

namespace rules {
namespace {

/// So many segments that a launch of its own cuts them up: 0 to 448 items each.
struct square {
  __host__ __device__ int operator()(int i) const { return i * i; }
};

constexpr int squares = 225;

auto square_bounds(int first, int count) {
  return wp::transformed(wp::counting(first, count), square{});
}

outcome by_square(const numbers& in, const std::function<numbers(const numbers&)>& treat) {
  return by_segment(in, treat, square{}, squares);
}

struct if_odd {
  int length;
  __device__ int operator()(int item) const { return (item & 1) * length; }
};

struct address_in {
  int* first;
  __device__ int* operator()(int index) const { return first + index; }
};

/// Entry i copies item i if that is odd.
template <bool AsBytes>
wp::status copy_odd_items(wp::context& ctx, input_type in, wp::span<int> out, int* /*result*/) {
  const auto indices = wp::counting(0, in.size());
  const auto sources = wp::transformed(indices, address_in{in.base.data()});
  const auto targets = wp::transformed(indices, address_in{out.data()});
  if constexpr (AsBytes) {
    return wp::batched_memcpy(ctx, sources, targets, wp::transformed(in, if_odd{sizeof(int)}));
  } else {
    return wp::batched_copy(ctx, sources, targets, wp::transformed(in, if_odd{1}));
  }
}

outcome odd_items_in_place(const numbers& in) {
  outcome copied{in};
  std::replace_if(copied.output.begin(), copied.output.end(), is_even{}, untouched<int>());
  return copied;
}

const add_entries entries{
    {"segmented_reduce", 0,
     [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
       return wp::segmented_reduce(
           ctx, in, wp::segments(square_bounds(0, squares), square_bounds(1, squares)), out, 7,
           wp::plus{});
     },
     [](const numbers& in) {
       return by_square(in, [](const numbers& part) {
         return numbers{prefixes(7, part.begin(), part.size(), wp::plus{}).back()};
       });
     }},
    {"segmented_arg_min", 0,
     [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
       return wp::segmented_arg_min(ctx, in, growing_segments(), wp::discard, out);
     },
     [](const numbers& in) {
       return by_segment(in, [](const numbers& part) {
         return numbers{part.empty() ? -1
                                     : static_cast<int>(std::min_element(part.begin(), part.end()) -
                                                        part.begin())};
       });
     }},
    {"segmented_exclusive_scan", 0,
     [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
       return wp::segmented_exclusive_scan(ctx, in, wp::offsets(square_bounds(0, squares + 1)), out,
                                           7, wp::plus{});
     },
     [](const numbers& in) {
       return by_square(in, [](const numbers& part) {
         return slice(prefixes(7, part.begin(), part.size(), wp::plus{}), 0, part.size());
       });
     }},
    {"segmented_lower_bound", 0,
     [](wp::context& ctx, input_type in, wp::span<int> out, int*) {
       const auto segments = wp::offsets(square_bounds(0, squares + 1));
       return wp::segmented_lower_bound(ctx, wp::counting(0, squares * squares), segments, in,
                                        segments, out);
     },
     [](const numbers& in) {
       outcome places;
       for (const int needle : in) {
         const auto root = static_cast<int>(std::sqrt(places.output.size()));
         places.output.push_back(std::clamp(needle, root * root, square{}(root + 1)) - root * root);
       }
       return places;
     }},
    {"run_length_decode", has_result | truncates,
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::run_length_decode(ctx, in, wp::transformed(in, if_odd{1}), out, result);
     },
     [](const numbers& in) {
       outcome odd;
       std::copy_if(in.begin(), in.end(), std::back_inserter(odd.output),
                    [](int item) { return item % 2 != 0; });
       odd.result = static_cast<int>(odd.output.size());
       return odd;
     }},
    {"batched_copy", no_input | hidden_output, copy_odd_items<false>, odd_items_in_place},
    {"batched_memcpy", no_input | hidden_output, copy_odd_items<true>, odd_items_in_place},
};

}  // namespace
}  // namespace rules
