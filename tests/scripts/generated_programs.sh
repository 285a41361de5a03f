#!/usr/bin/env bash
# Generated programs give the same results in every tier as on the stock JVM.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

expect 0 '^500 programs, 0 differences' "$repository/tools/compare-tiers" --build "$build" 0 500
