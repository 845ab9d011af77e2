// Sends generated records through every engine. The build chooses the seeds: LAYOUTS_COUNT of them
// from LAYOUTS_FIRST on.
#include "core/layouts.hpp"

#include <numeric>

#include "support/checks.hpp"
#include "support/reference.hpp"
#include "waveprim/device/merge_sort.hpp"
#include "waveprim/device/radix_sort.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/device/reduce_by_key.hpp"
#include "waveprim/device/scan.hpp"
#include "waveprim/device/scan_by_key.hpp"
#include "waveprim/device/segmented_reduce.hpp"
#include "waveprim/device/segmented_scan.hpp"
#include "waveprim/device/select.hpp"
#include "waveprim/device/top_k.hpp"
#include "waveprim/device/transform.hpp"
#include "waveprim/tensor/reduce.hpp"
#include "waveprim/tensor/scan.hpp"

namespace {

using namespace support;
using layouts::code;
using layouts::decode;
using layouts::encode;

/// Adds each of the three numbers, modulo 64.
__host__ __device__ code add_codes(code a, code b) {
  constexpr code middle = 63 << 6;
  constexpr code outer = 63 << 12 | 63;
  return ((a & outer) + (b & outer) & outer) | ((a & middle) + (b & middle) & middle);
}

struct add {
  template <class T>
  __device__ T operator()(const T& a, const T& b) const {
    return decode<T>(add_codes(encode(a), encode(b)));
  }
};

/// Makes records in registers, where their padding has no value at all.
template <class T>
struct to_record {
  __device__ T operator()(code number) const { return decode<T>(number); }
};

struct to_code {
  template <class T>
  __device__ code operator()(const T& item) const {
    return encode(item);
  }
};

struct by_code {
  template <class T>
  __device__ bool operator()(const T& a, const T& b) const {
    return encode(a) < encode(b);
  }
};

struct has_odd_code {
  template <class T>
  __device__ bool operator()(const T& item) const {
    return encode(item) % 2 == 1;
  }
};

template <class T>
__global__ void read_codes(const T* items, int count, code* codes) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    codes[i] = encode(items[i]);
  }
}

template <class T>
class Layouts : public testing::Test {
 protected:
  static constexpr int size = 1500;
  static constexpr int group = 300;  // Longer than a tile, so that blocks pass records on.
  static constexpr int groups = size / group;
  static constexpr auto tile = wp::tuning<64, 2>;

  wp::context ctx;
  std::vector<code> codes = random_codes();
  device_array<code> device_codes{codes};
  device_array<T> stored{records()};
  device_array<int> keys{group_numbers()};
  device_array<T> output{size};
  device_array<int> count{1};

  auto made() const { return wp::transformed(device_codes.span(), to_record<T>{}); }

  /// The first `length` outputs. Their padding stays on the device, since the simulator would
  /// report it as a result that nothing wrote.
  std::vector<code> outputs(int length = size) {
    device_array<code> read(length);
    run(read_codes<T>, 1, 256, output.data(), length, read.data());
    return read.read();
  }

  /// The running sums, which start afresh after each `length` items.
  std::vector<code> sums(int length) const {
    std::vector<code> result = codes;
    for (int i = 1; i < size; ++i) {
      result[i] = i % length == 0 ? codes[i] : add_codes(result[i - 1], codes[i]);
    }
    return result;
  }

  std::vector<code> totals(int length) const {
    const std::vector<code> running = sums(length);
    std::vector<code> result;
    for (int end = length; end <= size; end += length) {
      result.push_back(running[end - 1]);
    }
    return result;
  }

  std::vector<code> sorted() const {
    std::vector<code> result = codes;
    std::sort(result.begin(), result.end());
    return result;
  }

 private:
  static std::vector<code> random_codes() {
    random_bits random{sizeof(T)};
    std::vector<code> result(size);
    std::generate(result.begin(), result.end(), [&] { return random.below(1 << 18); });
    return result;
  }

  std::vector<T> records() const {
    std::vector<T> result;
    std::transform(codes.begin(), codes.end(), std::back_inserter(result), decode<T>);
    return result;
  }

  static std::vector<int> group_numbers() {
    std::vector<int> result(size);
    for (int i = 0; i < size; ++i) {
      result[i] = i / group;
    }
    return result;
  }
};

using generated_types = layouts::types<LAYOUTS_FIRST, LAYOUTS_COUNT>;
TYPED_TEST_SUITE(Layouts, generated_types, );

TYPED_TEST(Layouts, ReduceAndScan) {
  const auto zero = decode<TypeParam>(0);
  wp::reduce(this->ctx, this->made(), this->output.data(), zero, add{}, this->tile).check();
  EXPECT_EQ(this->outputs(1), this->totals(this->size));
  wp::inclusive_scan(this->ctx, this->stored.span(), this->output.span(), add{}, this->tile)
      .check();
  EXPECT_EQ(this->outputs(), this->sums(this->size));
}

TYPED_TEST(Layouts, ByKey) {
  wp::reduce_by_key(this->ctx, this->keys.span(), this->stored.span(), wp::discard,
                    this->output.span(), this->count.data(), add{}, this->tile)
      .check();
  EXPECT_EQ(this->count.front(), this->groups);
  EXPECT_EQ(this->outputs(this->groups), this->totals(this->group));
  wp::inclusive_scan_by_key(this->ctx, this->keys.span(), this->made(), this->output.span(), add{},
                            this->tile)
      .check();
  EXPECT_EQ(this->outputs(), this->sums(this->group));
}

TYPED_TEST(Layouts, Segments) {
  const auto segments = wp::fixed_segments(this->group);
  wp::segmented_reduce(this->ctx, this->made(), segments, this->output.span(), decode<TypeParam>(0),
                       add{}, this->tile)
      .check();
  EXPECT_EQ(this->outputs(this->groups), this->totals(this->group));
  wp::segmented_inclusive_scan(this->ctx, this->stored.span(), segments, this->output.span(), add{},
                               this->tile)
      .check();
  EXPECT_EQ(this->outputs(), this->sums(this->group));
}

TYPED_TEST(Layouts, TransformAndSelect) {
  wp::transform(this->ctx, this->device_codes.span(), this->output.span(), to_record<TypeParam>{},
                this->tile)
      .check();
  EXPECT_EQ(this->outputs(), this->codes);

  std::vector<code> odd;
  std::copy_if(this->codes.begin(), this->codes.end(), std::back_inserter(odd),
               [](code number) { return number % 2 == 1; });
  wp::select_if(this->ctx, this->made(), this->output.span(), this->count.data(), has_odd_code{},
                this->tile)
      .check();
  EXPECT_EQ(this->outputs(this->count.front()), odd);
}

TYPED_TEST(Layouts, Sorts) {
  const std::vector<code> sorted = this->sorted();
  wp::merge_sort(this->ctx, this->made(), this->output.span(), by_code{}, this->tile).check();
  EXPECT_EQ(this->outputs(), sorted);
  wp::radix_sort(this->ctx, this->made(), this->output.span(), wp::decomposer(to_code{}),
                 wp::descending, this->tile)
      .check();
  EXPECT_EQ(this->outputs(), std::vector<code>(sorted.rbegin(), sorted.rend()));
}

TYPED_TEST(Layouts, TopK) {
  wp::top_k_by_key(this->ctx, this->device_codes.span(), this->made(), wp::discard,
                   this->output.span(), 70, wp::smallest, this->tile)
      .check();
  EXPECT_EQ(this->outputs(70), slice(this->sorted(), 0, 70));
}

TYPED_TEST(Layouts, Axes) {
  const wp::tensor_view x{this->stored.data(), {this->groups, this->group}};
  wp::reduce_axis(this->ctx, x, wp::tensor_view{this->output.data(), {this->groups, 1}}, 1, add{})
      .check();
  EXPECT_EQ(this->outputs(this->groups), this->totals(this->group));
  wp::scan_axis(this->ctx, x, wp::tensor_view{this->output.data(), {this->groups, this->group}}, 1,
                add{})
      .check();
  EXPECT_EQ(this->outputs(), this->sums(this->group));
}

}  // namespace
