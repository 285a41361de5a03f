#!/usr/bin/env bash
# A library that changes the floating-point mode. embedding.sh has the host that does.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

library=-Djava.library.path=$programs
expect 0 '^sound: true' "$java" "$library" Misuse none
expect 0 '^sound in a new thread: true' "$java" "$library" Misuse rounding
expect 0 '^sound: true' "$java" "$library" -XX:+RestoreMXCSROnJNICalls Misuse rounding
