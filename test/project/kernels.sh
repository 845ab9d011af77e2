#!/usr/bin/env bash
# A program with one call holds only the kernels that the call can need, and the one that clears.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The host pass makes a stub for each kernel.
kernels_of() {
  cat >call.cpp <<END
#include "waveprim/waveprim.hpp"
namespace wp = waveprim;
template <class T> using view = wp::tensor_view<T>;
wp::status call(wp::context& ctx, view<float> x, view<float3> triples, view<int> i) { return $1; }
END
  quietly object_for "${places[0]}" call.cpp call.o --cuda-host-only -O0
  nm call.o | grep __device_stub__ || true
}

expect_kernels() {
  kernels_of "$2" >kernels
  expect_equal "$(grep -vc clear_kernel kernels)" "$1" "kernels of $2"
  expect_equal "$(grep -c clear_kernel kernels)" "$(($1 > 0))" "clearing kernels of $2"
}

expect_kernels 0 'wp::status{}'
expect_kernels 5 'wp::reduce_axis(ctx, x, x, 0, wp::op::sum{})'
expect_kernels 1 'wp::reduce_axis(ctx, triples, triples, 0, wp::op::sum{})'
expect_kernels 1 'wp::scan_axis(ctx, x, x, 0, wp::op::sum{})'
expect_kernels 1 'wp::gather(ctx, x, i, x, wp::discard, 0)'
