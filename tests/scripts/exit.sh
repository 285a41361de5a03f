#!/usr/bin/env bash
# The ways in which a program ends.
# also on: 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

expect 7 '^hook ran$' "$java" End exit
expect 9 '^$' "$java" End halt
expect 1 '^Exception in thread "main" java.lang.IllegalStateException' "$java" End throw
also '^hook ran$'
expect 0 '^worker outlived main$' "$java" End worker
[ "${output##*$'\n'}" = 'hook ran' ] || fail "the hook did not run last"
expect 0 '^hook ran$' "$java" End daemon
expect 143 '^hook ran$' "$java" End TERM
expect 0 '^saw the broken pipe$' sh -c "'$java' End flood | head -n 1"
