// The entries for selections.
#include "table.hpp"
#include "waveprim/device/partition.hpp"
#include "waveprim/device/select.hpp"

namespace rules {
namespace {

outcome selected(const numbers& input, const std::function<bool(std::size_t)>& keep) {
  outcome kept{{}, 0};
  for (std::size_t i = 0; i < input.size(); ++i) {
    if (keep(i)) {
      kept.output.push_back(input[i]);
      ++kept.result;
    }
  }
  return kept;
}

outcome run_heads(const numbers& in) {
  return selected(in, [&](std::size_t i) { return i == 0 || in[i - 1] != in[i]; });
}

outcome evens(const numbers& in) {
  return selected(in, [&](std::size_t i) { return in[i] % 2 == 0; });
}

outcome odds(const numbers& in) {
  return {selected(in, [&](std::size_t i) { return in[i] % 2 != 0; }).output, evens(in).result};
}

struct is_negative {
  __device__ bool operator()(int item) const { return item < 0; }
};

const add_entries entries{
    {"select_if", one_launch | has_result | truncates,
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::select_if(ctx, in, out, result, is_even{});
     },
     evens},
    {"select", one_launch | has_result | truncates,
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::select(ctx, in, wp::counting(0, in.size()), out, result, is_even{});
     },
     [](const numbers& in) { return selected(in, [](std::size_t i) { return i % 2 == 0; }); }},
    {"unique", one_launch | has_result | truncates,
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::unique(ctx, in, out, result);
     },
     run_heads},
    {"unique_by_key", one_launch | has_result | truncates,
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::unique_by_key(ctx, in, in, wp::discard, out, result);
     },
     run_heads},
    {"partition_if", one_launch | has_result,
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::partition_if(ctx, in, out, result, is_even{});
     },
     [](const numbers& in) {
       outcome all = evens(in);
       const numbers rejects = odds(in).output;
       all.output.insert(all.output.end(), rejects.rbegin(), rejects.rend());
       return all;
     }},
    {"partition_two_way", one_launch | has_result | truncates,
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::partition_two_way(ctx, in, in, wp::discard, out, result, is_even{});
     },
     odds},
    {"partition_three_way", one_launch | has_result | truncates,
     [](wp::context& ctx, input_type in, wp::span<int> out, int* result) {
       return wp::partition_three_way(ctx, in, wp::discard, out, wp::discard, wp::discard, result,
                                      is_even{}, is_negative{});
     },
     [](const numbers& in) {
       return selected(in, [&](std::size_t i) { return in[i] % 2 != 0 && in[i] < 0; });
     }},
};

}  // namespace
}  // namespace rules
