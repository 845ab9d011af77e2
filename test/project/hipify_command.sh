#!/usr/bin/env bash
# The porting command, with AMD's own hipify-perl.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

find_hipify_perl
require python3=python3
python3 -B "$root/test/hipify/command_test.py"
