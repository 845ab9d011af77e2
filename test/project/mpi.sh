#!/usr/bin/env bash
# The tests in test/mpi and the example, under Open MPI and MPICH. Neighbouring ranks get different
# simulated GPUs. WAVEPRIM_MPI_RANKS lists other numbers of ranks to run with.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

require libopenmpi-dev=mpicxx.openmpi openmpi-bin=mpirun.openmpi mpich=mpirun.mpich \
  'libmpich-dev=/usr/include/*/mpich/mpi.h'
read -ra rank_counts <<<"${WAVEPRIM_MPI_RANKS:-1 2 3 8}"
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
((EUID != 0)) || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# build_tests MPI
build_tests() {
  local word link includes=() libraries=() sources=("$root"/test/mpi/{mpi_test,traffic}.cpp)
  for word in $("mpicxx.$1" -show); do
    case $word in
      -I*) includes+=(-isystem "${word#-I}") ;;
      -[Ll]*) libraries+=("$word") ;;
    esac
  done
  g++ -std=c++17 "-I$root/test" "${includes[@]}" -c "${sources[1]}" -o "$1.traffic.o"
  if [[ $HIP_PLATFORM == nvidia ]]; then
    link=("-arch=sm_${TARGETS%%[!0-9]*}" -cudart shared)
    "$root/scripts/with-ptx" "$COMPILER" -std=c++17 -x cu "${link[0]}" "${includes[@]}" \
      -I"$root"/{library/include,hipify/mapping,test,simulator/include} -c "${sources[0]}" -o "$1.o"
  else
    link=("--offload-arch=$TARGETS")
    object_for "$TARGETS" "${sources[0]}" "$1.o" -O2 -Xarch_host -O0 -Wall -Wextra -Werror "${includes[@]}"
  fi
  "$COMPILER" "${link[@]}" "$1.o" "$1.traffic.o" "${libraries[@]}" -lgtest -ldl -o "$1"
}

# across MPI RANKS PROGRAM [ARGS...]
across() {
  local rank command=()
  for ((rank = 0; rank < $2; ++rank)); do
    command+=(: -n 1 "$root/scripts/wavesim" --arch "${places[rank % ${#places[@]}]}" "${@:3}")
  done
  timeout 900 "mpirun.$1" "${command[@]:1}" </dev/null
}

"$root/scripts/wavesim" --arch "${places[0]}" --build
quietly build_tests openmpi &
other=$!
quietly build_tests mpich
wait "$other"
for mpi in openmpi mpich; do
  for ranks in "${rank_counts[@]}"; do
    across "$mpi" "$ranks" "./$mpi" --gtest_brief=1 >log 2>&1 || fail "$ranks ranks of $mpi: $(<log)"
    expect_equal "$(grep -c 'PASSED' log)" "$ranks" "the ranks of $mpi that passed"
    grep -F ' rounds' log
  done
done

keep_one_target
build_consumer "$root/examples/mpi" -DMPI_EXECUTABLE_SUFFIX=.openmpi
expected=$(python3 -c '
totals = [0] * 500
for number in range(30000):
    mixed = (number * number + 12345) * 0x9E3779B97F4A7C15 % 2**64
    totals[(mixed >> 40) % 500] += (mixed >> 20) % 10000
for cents, customer in sorted(zip(totals, range(500)))[:-4:-1]:
    print(f"customer {customer}: {cents} cents")')
for ranks in 1 4; do
  expect_equal "$(across openmpi "$ranks" build/totals)" "$expected" "the example on $ranks ranks"
done
