#!/usr/bin/env bash
# Running out of an area is explained, and the ...OnOutOfMemoryError flags act on it.
# also on: 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

expect 1 '^Siphon: the heap ran out. Its limit is 16.0 MiB \(-Xmx\)' "$java" -Xmx16m Exhaust heap
also 'OutOfMemoryError: Java heap space$'
also ' 1[0-9]\.[0-9] MiB +[0-9]+ x long\[\]$'
expect 1 'metaspace ran out. Its limit is 8.0 MiB \(-XX:MaxMetaspaceSize\)' \
  "$java" -XX:MaxMetaspaceSize=8m Exhaust metaspace
also '[0-9]+ x Exhaust.Hoarder, with [0-9]+ classes'
expect 1 'direct memory ran out. Its limit is 4.0 MiB \(-XX:MaxDirectMemorySize\)' \
  "$java" -XX:MaxDirectMemorySize=4m Exhaust direct
expect 1 'stack ran out. Its size is 512 KiB \(-Xss' "$java" -Xss512k Exhaust stack
also 'This cycle of 2 frames repeats'
also '^    Exhaust.ping\(Exhaust.java:[0-9]+\)'
expect 1 'OutOfMemoryError: invented' "$java" Exhaust invented
never Siphon

# shellcheck disable=SC2016  # The inner shell expands it.
within=(bash -c 'ulimit -v "$0" && exec "$@"')
expect 1 '^Siphon: the system refused another thread. [0-9]+ are alive' \
  "${within[@]}" 4000000 "$java" Exhaust threads
also 'OutOfMemoryError: unable to create native thread'
expect 0 '^recovered' "${within[@]}" 4000000 "$java" Exhaust threads recover
for kilobytes in 500000 1200000 2000000; do
  expect 1 "limited to ${kilobytes}KB \(ulimit -v\)" "${within[@]}" $kilobytes "$java" -version
done
expect 0 '^recovered' "${within[@]}" 3000000 "$java" Exhaust heap recover

small=("$java" -Xmx16m)
expect 0 '^recovered' "${small[@]}" Exhaust heap recover
never Siphon
mkdir dumps
expect 0 '^Dumping heap to dumps/java_pid[0-9]+.hprof' \
  "${small[@]}" -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps Exhaust heap recover
also '^recovered'
expect 0 '^JAVA PROFILE 1.0.2$' head -c 18 dumps/*.hprof
expect 0 '^first [0-9]+$' "${small[@]}" '-XX:OnOutOfMemoryError=echo first %p; echo second' \
  Exhaust heap recover
also '^second$'
expect 3 '^Terminating due to java.lang.OutOfMemoryError: Java heap space' \
  "${small[@]}" -XX:+ExitOnOutOfMemoryError Exhaust heap recover
never recovered
expect 134 '^Aborting due to java.lang.OutOfMemoryError' \
  "${small[@]}" -XX:+CrashOnOutOfMemoryError Exhaust heap recover
