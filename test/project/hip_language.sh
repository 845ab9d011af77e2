#!/usr/bin/env bash
# The package, and a checkout, serve a consumer that uses CMake's HIP language beside an ordinary
# C++ compiler.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if (($(hip_major) < 6)); then
  say "Skipped: Debian 12's CMake does not find HIP 5. Run this under scripts/with-rocm."
  exit 77
fi

quietly cmake --install "$BINARIES" --prefix installed
quietly cmake -S "$here/consumer" -B build "-DCMAKE_PREFIX_PATH=$work/installed" \
  -DUSE_HIP_LANGUAGE=ON -DCMAKE_CXX_COMPILER=g++ "-DCMAKE_HIP_ARCHITECTURES=${TARGETS//,/;}" \
  -DCMAKE_BUILD_TYPE=Release "-DCMAKE_HIP_FLAGS=-Wall -Wextra -Werror"
quietly cmake --build build
expect_consumer build/consumer

rm -rf build
quietly cmake -S "$here/consumer" -B build "-DWAVEPRIM_CHECKOUT=$root" -DUSE_HIP_LANGUAGE=ON \
  -DCMAKE_CXX_COMPILER=g++ "-DCMAKE_HIP_ARCHITECTURES=${TARGETS//,/;}" -DCMAKE_BUILD_TYPE=Release
quietly cmake --build build
expect_consumer build/consumer
