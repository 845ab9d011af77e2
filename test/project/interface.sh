#!/usr/bin/env bash
# The program that pins the C++ API compiles, and it and the reference leave out no public name.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

for source in "$here"/interface/*.cpp; do
  if [[ $HIP_PLATFORM == nvidia ]]; then
    quietly compile_as_cuda --Werror=all-warnings --cuda "$source" -o host.ii
  else
    quietly compile_for "${TARGETS%%,*}" --cuda-device-only -fsyntax-only -Wall -Wextra -Werror \
      -Wno-unused-command-line-argument "$source"
  fi
done

require_or_skip python3=python3 doxygen=doxygen
quietly "$root/scripts/reference" reference
python3 "$here/interface/check_names.py" reference/xml "$here"/interface/*.cpp
