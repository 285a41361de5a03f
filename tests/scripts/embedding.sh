#!/usr/bin/env bash
# The VM as the guest of a program other than the launcher.
# also on: 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

# host CODE PATTERN HABIT [VM options]
host() {
  expect "$1" "$2" "${before[@]}" "$build/embedder" "$home/lib/server/libjvm.so" "${@:3}" \
    "-Djava.class.path=$programs"
}
before=()
COUNTERS=/tmp/hsperfdata_$(id -un)/
export COUNTERS

for habit in api blocked-signals handler-before handler-first arithmetic fork stacks; do
  host 0 '^done' $habit
done
host 0 "^the host's handler" outlive
host 134 '^' abort
[ -z "$(ls)" ] || fail "the host's own crashes left $(ls)"

host 0 '^done' own-signals
[ ! -e "$COUNTERS${output##* }" ] || fail 'a host that just exits leaves the counter file'

host 0 '^Error occurred during initialization of VM' failure -Xmx1k
also '^done'
host 0 'Module absent not found' failure --add-modules=absent
also '^done'
host 1 '^abort hook' hooks -Xmx1k
also '^print hook'
host 7 '^exit hook 7' hooks

host 134 '^recovered' handler-once
also '^#  SIGSEGV'
host 134 '^#  SIGSEGV' handler-before -XX:-UseSignalChaining
never '^recovered'
host 134 '^C  \[embedder\+.* main' small-signal-stack

before=(env "LD_PRELOAD=$home/lib/server/libjsig.so" ASAN_OPTIONS=verify_asan_link_order=0)
for habit in handler-before handler-after fork; do host 0 '^done' $habit; done
