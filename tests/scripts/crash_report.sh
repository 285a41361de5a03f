#!/usr/bin/env bash
# A crash names the faulting code and shows both stacks.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

crash=("$java" "-Djava.library.path=$programs")
expect 134 'crashed with SIGSEGV' "${crash[@]}" -XX:ErrorFile=crash.log '-XX:OnError=echo after %p' \
  Crash fault
also '^Faulting code: .*libcrash.so.* Java_Crash_writeThroughNull'
also '^Faulting method: Crash.writeThroughNull\(\)V'
also '^  libjvm.so\+0x[0-9a-f]+ .*siphon::'
also '^  at Crash.main\(Crash.java:[0-9]+\)'
also '^after [0-9]+$'
expect 0 '^Faulting method: Crash.writeThroughNull' cat crash.log

expect 134 'crashed with SIGABRT' "${crash[@]}" Crash abort
also '^  libcrash.so.* Java_Crash_abort'
also '^  at Crash.abort'

expect 134 'crashed with SIGSEGV' "${crash[@]}" Crash overflow
also '^The native stack is full'
also '^  libcrash.so.* Java_Crash_recurse'
also '^  at Crash.main'
