#!/usr/bin/env bash
# An installed waveprim, moved elsewhere, serves a consumer through find_package.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

build_consumer "$here/consumer"
expect_consumer build/consumer

# Two folders each ask for the package. It is enough that CMake finds every target.
mkdir -p siblings/{one,other}
printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(siblings CXX)' \
  'add_subdirectory(one)' 'add_subdirectory(other)' >siblings/CMakeLists.txt
for request in 'one OPTIONAL_COMPONENTS c' 'other COMPONENTS cxx'; do
  folder=${request%% *}
  printf '%s\n' "find_package(waveprim REQUIRED ${request#* })" \
    "add_executable($folder \"$here/consumer/main.cpp\")" \
    "target_link_libraries($folder PRIVATE waveprim::hipcub)" >"siblings/$folder/CMakeLists.txt"
done
quietly cmake -S siblings -B siblings/build "${gpu_options[@]}" "-DCMAKE_PREFIX_PATH=$work/moved"
