#!/usr/bin/env bash
# Generated programs give the same results in every tier as on the stock JVM.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

count=${PROGRAMS:-500}
expect 0 "^$count programs, 0 differences" "$repository/tools/compare-tiers" --build "$build" 0 "$count"
