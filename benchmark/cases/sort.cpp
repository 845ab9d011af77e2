#include "cases/sort.hpp"

#include <array>

#include "waveprim/device/sort.hpp"

namespace comparison {
namespace {

using support::key_shape;

std::vector<std::uint64_t> keys_of_24_bits(std::size_t size) {
  std::vector<std::uint64_t> keys = shaped_keys<std::uint64_t>(size);
  for (std::uint64_t& key : keys) {
    key = (key & 0xff'ffff) | 0x0123'4567'0000'0000;
  }
  return keys;
}

template <class Scratch>
hipError_t peer_sort_pairs(Scratch scratch, std::size_t& bytes, const float* keys,
                           const unsigned* values, float* keys_output, unsigned* values_output,
                           std::size_t size, hipStream_t stream) {
#if WAVEPRIM_NVIDIA
  return cub::DeviceRadixSort::SortPairsDescending(scratch, bytes, keys, keys_output, values,
                                                   values_output, static_cast<int>(size), 0, 32,
                                                   stream);
#else
  return rocprim::radix_sort_pairs_desc(scratch, bytes, keys, keys_output, values, values_output,
                                        static_cast<int>(size), 0, 32, stream);
#endif
}

void pairs_case(trial& run) {
  const std::size_t size = run.items;
  const wp::span keys{run.input(shaped_keys<float>(size)), size};
  const wp::span values{run.input(support::random_items<unsigned>(size, 2)), size};
  const auto keys_output = run.outputs<float>(size);
  const auto values_output = run.outputs<unsigned>(size);
  run.ours = [=](wp::context& ctx) {
    return wp::sort_by_key(ctx, keys, values, wp::span{keys_output.ours, size},
                           wp::span{values_output.ours, size}, wp::descending);
  };
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
    return peer_sort_pairs(scratch, bytes, keys.data(), values.data(), keys_output.peer,
                           values_output.peer, size, stream);
  };
}

/// The peer is given the indices to sort, and room for the keys.
void argsort_case(trial& run) {
  const std::size_t size = run.items;
  const wp::span keys{run.input(shaped_keys<float>(size)), size};
  std::vector<unsigned> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0U);
  const support::device_array<unsigned> indices{numbers};
  const auto output = run.outputs<unsigned>(size);
  auto* sorted_keys = run.peer_only<float>(size);
  run.ours = [=](wp::context& ctx) {
    return wp::argsort(ctx, keys, wp::span{output.ours, size}, wp::descending);
  };
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
    return peer_sort_pairs(scratch, bytes, keys.data(), indices.data(), sorted_keys, output.peer,
                           size, stream);
  };
}

/// Each side first copies the input into its buffer, so that every run sorts the same keys.
void double_buffer_case(trial& run) {
  const std::size_t size = run.items;
  const unsigned* input = run.input(shaped_keys<unsigned>(size));
  run.least_bytes *= 2;
  const support::device_array<unsigned> arrays{4 * size};
  const auto results = std::make_shared<std::array<unsigned*, 2>>();
  const auto refill = [=](unsigned* array, hipStream_t stream) {
    support::check_hip(
        hipMemcpyAsync(array, input, size * sizeof(unsigned), hipMemcpyDeviceToDevice, stream));
  };
  run.ours = [=](wp::context& ctx) {
    wp::double_buffer keys{arrays.data(), arrays.data() + size, size};
    refill(arrays.data(), ctx.stream());
    wp::status outcome = wp::radix_sort(ctx, keys);
    (*results)[0] = keys.current().data();
    return outcome;
  };
  run.peer = [=](auto scratch, std::size_t& bytes, hipStream_t stream) {
    unsigned* first = arrays.data() + 2 * size;
    refill(first, stream);
#if WAVEPRIM_NVIDIA
    cub::DoubleBuffer<unsigned> keys{first, first + size};
    const hipError_t error =
        cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, static_cast<int>(size), 0, 32, stream);
    (*results)[1] = keys.Current();
#else
    rocprim::double_buffer<unsigned> keys{first, first + size};
    const hipError_t error =
        rocprim::radix_sort_keys(scratch, bytes, keys, static_cast<int>(size), 0, 32, stream);
    (*results)[1] = keys.current();
#endif
    return error;
  };
  run.expect([=] {
    const std::vector<unsigned> all = arrays.read();
    const auto result = [&](int side) { return all.begin() + ((*results)[side] - arrays.data()); };
    return std::equal(result(0), result(0) + static_cast<std::ptrdiff_t>(size), result(1));
  });
}

/// Orders a record as the peer orders the integer with the same bytes.
struct by_scale_then_value {
  __device__ wp::tuple<unsigned, unsigned> operator()(const support::digits& item) const {
    return {item.scale, item.value};
  }
};

void is_sorted_case(trial& run) {
  const wp::span input{run.input(shaped_keys<int, key_shape::sorted>(run.items)), run.items};
  int* result = run.expecting(std::vector{1});
  run.ours = [=](wp::context& ctx) { return wp::is_sorted(ctx, input, result); };
}

// 9 N, where the least possible is 2 N.
constexpr target few_bits_target = sort_target(0.5, 4.5, 1.0);
constexpr target other_target = sort_target(1.0, 0, 1.0);

const add_cases cases{
    {"radix_sort/u32/few_distinct", radix_target,
     radix_keys_case<unsigned, shaped_keys<unsigned, key_shape::few_distinct>>},
    {"radix_sort/u32/double_buffer", radix_target, double_buffer_case},
    {"radix_sort/u8", other_target, radix_keys_case<std::uint8_t>},
    {"radix_sort/u16", other_target, radix_keys_case<std::uint16_t>},
    {"radix_sort/u64", other_target, radix_keys_case<std::uint64_t>},
    {"radix_sort/u64/24_bits_vary", few_bits_target,
     radix_keys_case<std::uint64_t, keys_of_24_bits>},
    {"radix_sort/record", for_records(other_target),
     radix_keys_case<std::uint64_t, shaped_keys<std::uint64_t>, support::digits,
                     decltype(wp::decomposer(by_scale_then_value{}))>},
    {"sort_by_key/f32_u32/descending", radix_target, pairs_case},
    {"argsort/f32/descending", radix_target, argsort_case},
    {"is_sorted/i32", {1.0, 0}, is_sorted_case},
};

}  // namespace
}  // namespace comparison
