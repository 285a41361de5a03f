#!/usr/bin/env bash
# The invocation API, from a program other than the launcher.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

expect 0 '^embedded$' "$build/embedder" "$home/lib/server/libjvm.so"
