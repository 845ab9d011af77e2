#!/usr/bin/env bash
# An installed waveprim, moved elsewhere, serves a consumer through find_package.
# shellcheck source=test/project/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

build_consumer "$here/consumer"
expect_consumer build/consumer
