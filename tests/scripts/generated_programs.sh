#!/usr/bin/env bash
# Generated programs give the same results in every tier as on the stock JVM.
# also on: 21 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

# compare FIRST_SEED COUNT [MODE...]
compare() {
  expect 0 "^$2 programs, 0 differences" "$repository/tools/compare-tiers" --build "$(dirname "$home")" "$@"
}

[ $# -gt 1 ] || compare 0 "${PROGRAMS:-500}"
compare 9500 12 optimized # These use the Vector API.
