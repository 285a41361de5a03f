#!/usr/bin/env bash
# Debugging through the JDK's own libjdwp, on loopback.
# also on: 21 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

expect 0 '^stepped: tax \{price=100, rate=20\}$' "$java" Stepper "$java" -Xlog:cache
also '^popped: total \{price=100\}$'
also '^evaluated: 10$'
also '^changed: total \{price=100, tax=7\}$'
also '^total 107$'
also '^ran on after '
also '^exit 0$'
never 'No image is used|Only a bare image'

expect 0 '^vm: "Siphon"$' "$java" Snippets
also '^kept: true$'
[ "$(grep -c '^stopped, with no exception$' <<< "$output")" -eq 2 ] || fail "a snippet was not stopped: $output"
