#!/usr/bin/env bash
# A crash names the faulting code and shows both stacks, and leaves that in a file.
# also on: 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

crash=("$java" --enable-native-access=ALL-UNNAMED "-Djava.library.path=$programs")
saved_as() { sed -n '/is saved as:$/{n;s/^# //p}' <<< "$output"; }
no_report_is_left() { ! compgen -G 'hs_err_*' > /dev/null || fail "there is a report: $(ls)"; }

expect 134 '^# A fatal error has been detected by the Java Runtime Environment:$' \
  "${crash[@]}" -Dpassword=swordfish '-XX:OnError=echo after %p' Crash fault
also '^#  SIGSEGV \(0xb\) at pc=0x[0-9a-f]{16}, pid=[0-9]+, tid=[0-9]+$'
also '^# C  \[libcrash.so\+0x[0-9a-f]+\]  Java_Crash_writeThroughNull'
also '^V  \[libjvm.so\+0x[0-9a-f]+\] .*siphon::'
also '^j  Crash.main\(\[Ljava/lang/String;\)V\+[0-9]+ \(Crash.java:[0-9]+\)'
never swordfish
report=$scratch/hs_err_pid$(sed -n 's/^after //p' <<< "$output").log
[ "$(saved_as)" = "$report" ] || fail "the report is not in $report"
expect 0 '^600$' stat -c %a "$report"
expect 0 '^# Problematic frame:$' cat "$report"
also '^j  Crash.writeThroughNull\(\)V'
also '^Command Line: .*swordfish .* Crash fault$'
also ' r-xp .*/libcrash.so$'
also '^END.$'
rm "$report"

expect 134 '^# crash-[0-9]+.log$' "${crash[@]}" -XX:ErrorFile=crash-%p.log Crash abort
also '^#  SIGABRT'
expect 0 '^C  \[libcrash.so.* Java_Crash_abort' cat crash-*.log
also '^j  Crash.abort'

# Nothing can be made in /proc, not even by root.
expect 134 '^# /tmp/hs_err_pid[0-9]+.log$' env -C /proc "${crash[@]}" -XX:ErrorFile=absent/file Crash fault
rm "$(saved_as)" || fail 'there is no report in the temporary folder'

expect 134 '^The native stack is full' "${crash[@]}" -XX:+ErrorFileToStderr Crash overflow
also '^C  \[libcrash.so.* Java_Crash_recurse'
also '^j  Crash.main'
expect 1 '^END.$' sh -c 'exec "$@" 2> /dev/null' - \
  "${crash[@]}" -XX:+ErrorFileToStdout -XX:-CreateCoredumpOnCrash Crash fault
also '^# CreateCoredumpOnCrash turned off'
expect 134 '^' "${crash[@]}" -XX:+SuppressFatalErrorMessage Crash fault
never 'fatal error'
expect 134 '^FATAL ERROR in native method: given up$' "${crash[@]}" Crash fatal
also '^	at Crash.fatal\(Native Method\)'
expect 134 "^# To debug, run 'gdb -p" \
  "${crash[@]}" -XX:+ErrorFileToStdout -XX:+ShowMessageBoxOnError Crash fault < /dev/null
no_report_is_left

# A section that hangs, here on a full pipe, is given up.
mkfifo full
exec 8<> full
dd if=/dev/zero of=full oflag=nonblock bs=4096 2> /dev/null
expect 134 '^#  SIGSEGV' sh -c 'exec "$@" 2> full' - "${crash[@]}" -XX:ErrorLogTimeout=1 Crash fault
expect 0 'cut this short' cat "$(saved_as)"
also '^END.$'

expect 134 '^#  fatal error: OutOfMemory encountered: Requested array size' \
  "${crash[@]}" -Xrs -XX:+CrashOnOutOfMemoryError Crash exhaust
also '^j  Crash.main'
