#!/usr/bin/env bash
# The soft limit of open files is raised to the hard one.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

ulimit -Sn 200
ulimit -Hn 900
expect 0 '^Max open files +900 +900 ' "$java" Limits
expect 0 '^Max open files +200 +900 ' "$java" -XX:-MaxFDLimit Limits
