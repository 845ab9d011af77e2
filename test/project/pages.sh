#!/usr/bin/env bash
# The manual's links hold, and tests run all its examples.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

require_or_skip python3=python3
python3 "$root/test/manual/check_pages.py"
