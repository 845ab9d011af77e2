// The README's example.
#include <cstdio>
#include <waveprim/waveprim.hpp>

namespace wp = waveprim;

struct is_even {
  __device__ bool operator()(int x) const { return x % 2 == 0; }
};

int main() {
  int* memory = nullptr;
  if (hipMallocManaged(&memory, 1002 * sizeof(int)) != hipSuccess) {
    return 1;
  }
  const wp::span evens{memory, 1000};
  int* count = memory + 1000;
  int* total = memory + 1001;

  wp::context ctx;
  wp::select_if(ctx, wp::counting(1, 1000), evens, count, is_even{}).check();
  wp::sum(ctx, wp::first(evens, count), total).check();  // The count never visits the host.

  if (hipStreamSynchronize(ctx.stream()) != hipSuccess) {
    return 1;
  }
  std::printf("%d even numbers add up to %d\n", *count, *total);
}
