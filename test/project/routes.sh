#!/usr/bin/env bash
# Every other way to get the headers builds the README's example, and brings nothing else along.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

require_or_skip git=git
keep_one_target
cp -r "$here/consumer" application

# route NAME OPTION...
route() {
  say "Through $1"
  build_project application -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:2}"
  expect_consumer build/consumer
  expect_equal "$(grep -c '"file":' build/compile_commands.json)" 1 "the files compiled through $1"
  # -Wp passes an option to the preprocessor, and is no warning.
  expect_equal "$(grep -oE -- '[ =,]--?W[a-z-]+' build/compile_commands.json | grep -vx ' -Wp')" '' \
    "the warning options through $1"
  expect_equal "$(grep -iE '^(gtest|benchmark|rocprim|\w*ccache)\w*:' build/CMakeCache.txt)" '' \
    "what was looked for through $1"
  [[ ! -e build/CTestTestfile.cmake && ! -e build/CPackConfig.cmake ]] ||
    fail "$1 brought tests or packages along"
}

# The working tree as it is now, committed or not.
mkdir source
cp -r "$root"/{CMakeLists.txt,CMakePresets.json,LICENSE,cmake,hipify,library} source
git=(git -C source -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false)
quietly "${git[@]}" init --initial-branch=main
quietly "${git[@]}" add .
quietly "${git[@]}" commit --no-verify --message waveprim

route FetchContent "-DWAVEPRIM_REPOSITORY=file://$work/source"
route add_subdirectory "-DWAVEPRIM_CHECKOUT=$work/source"
quietly cmake --install build --prefix "$work/nothing"
[[ ! -e nothing ]] || fail "installing the application installed waveprim too"

choose_gpu_options
quietly cmake -S source -B packed --preset install "${gpu_options[@]}"
generators=TGZ
! command -v dpkg-deb >/dev/null || generators+=';DEB'
(cd packed && quietly cpack -G "$generators")
rm -rf source

mkdir unpacked
tar -xf packed/waveprim-*.tar.gz -C unpacked --strip-components 1
route .tar.gz "-DCMAKE_PREFIX_PATH=$work/unpacked"
grep -q "^waveprim_DIR:PATH=$work/unpacked/" build/CMakeCache.txt || fail "another waveprim was found"
expect_equal "$(cd unpacked && echo *)" "bin include share" "the archive's folders"

if [[ $generators == *DEB ]]; then
  # shellcheck disable=SC2016 # dpkg-deb expands these.
  expect_equal "$(dpkg-deb --show --showformat '${Package} ${Architecture} ${Depends}' packed/*.deb)" \
    "libwaveprim-dev all " "the .deb's fields"
  dpkg-deb --extract packed/*.deb system
  route .deb "-DCMAKE_PREFIX_PATH=$work/system/usr"
  grep -q "^waveprim_DIR:PATH=$work/system/" build/CMakeCache.txt || fail "another waveprim was found"
fi

say "Through the compiler alone"
if [[ $HIP_PLATFORM == nvidia ]]; then
  compiler=("$COMPILER" "-arch=sm_${TARGETS%%[,-]*}" -x cu -I unpacked/share/waveprim/hipify/mapping)
  [[ ${places[0]} == gpu ]] || compiler=("$root/scripts/with-ptx" "${compiler[@]}")
else
  IFS=, read -ra targets <<<"$TARGETS"
  read -ra needed <<<"$(register_options "$COMPILER" "${targets[@]}")"
  compiler=("$COMPILER" "${targets[@]/#/--offload-arch=}" "${needed[@]}")
fi
quietly "${compiler[@]}" -std=c++17 -I unpacked/include application/main.cpp -o bare
expect_consumer ./bare
