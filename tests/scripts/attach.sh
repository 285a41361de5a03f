#!/usr/bin/env bash
# The stock JDK's jps, jstat, jcmd, jstack, jmap and jinfo work on a Siphon process.
# also on: 25
# shellcheck source=subject.bash
source "$(dirname "$0")/subject.bash"

start_subject -Xms40m -Xmx40m -Xmn10m -Dshape=round -XX:+PrintConcurrentLocks \
  -XX:+PrintClassHistogram
counters=/tmp/hsperfdata_$(id -un)/$pid socket=/tmp/.java_pid$pid
tool 0 "^$pid Subject first second .*-Dshape=round" jps -mv
tool 0 '^ +1024.0 +1024.0 .* 8192.0 .* 30720.0 ' jstat -gc $pid
[ ! -e "$socket" ] || fail 'there is a socket before any tool asked for it'

kill -QUIT $pid
until grep -q '^Total ' subject.out; do sleep 0.05; done
expect 0 '^Full thread dump ' cat subject.out
also 'tenured generation'
also 'Locked ownable synchronizers'
also ' 777 +18648  Subject.Link$'
tool 0 ' [12] [^ ]+ [<a-z]' jstat -printcompilation $pid

ids='daemon prio=5 .* nid=0x[0-9a-f]+'
[ "$feature" -eq 17 ] || ids='\[([0-9]+)\] daemon prio=5 .* nid=\1'
tool 0 "^\"rival\" #[0-9]+ $ids waiting on condition" jstack -l $pid
also '^   java.lang.Thread.State: WAITING \(parking\)'
also '- parking to wait for  <0x[0-9a-f]{16}> \(a java.util.concurrent.locks.ReentrantLock.NonfairSync'
also '- locked <0x[0-9a-f]{16}> \(a java.lang.Class for Subject\)'
also 'at java.lang.Thread.run\(java.base@[^/]+/Thread.java:[0-9]+\)'
also '^	- <0x[0-9a-f]{16}> \(a java.util.concurrent.locks.ReentrantLock.NonfairSync\)'
never deadlock
expect 0 '^600 600 $' bash -c "stat -c %a $counters $socket | tr '\n' ' '"

tool 0 ' 777 +18648  Subject.Link$' jmap -histo:live $pid
tool 0 'Heap Inspection Initiated GC +No GC' jstat -gccause $pid
tool 0 '^shape=round' jinfo $pid
also '-XX:MaxHeapSize=41943040'
also '^java_command: Subject first second'
tool 0 '^$' jinfo -flag +HeapDumpOnOutOfMemoryError $pid
tool 0 '^-XX:\+HeapDumpOnOutOfMemoryError' jinfo -flag HeapDumpOnOutOfMemoryError $pid
tool 1 NewRatio jinfo -flag NewRatio=3 $pid

printf '%s\n' help 'help GC.heap_dump' 'GC.run -h' VM.version VM.uptime VM.metaspace VM.classloader_stats \
  VM.stringtable VM.symboltable GC.heap_info GC.finalizer_info GC.run_finalization \
  Compiler.codecache 'VM.native_memory baseline' 'VM.native_memory summary.diff scale=MB' \
  Compiler.perfmap 'VM.log what=gc output=gc.log' GC.run > commands
jcmd '^VM.native_memory$' -f commands
also '^Syntax : GC.heap_dump \[options\] <filename>'
also '^Syntax : GC.run$'
also "^JDK $feature"
also '^[0-9]+\.[0-9]{3} s$'
also '^MaxMetaspaceSize: unlimited'
also ' [0-9]+  jdk.internal.loader.ClassLoaders.AppClassLoader$'
also '^Number of buckets +: +[0-9]+'
also '^  eden space 8192K'
also '^No instances waiting for finalization'
also '^CodeCache: size=245760Kb'
also 'Java Heap \(reserved=[0-9]+MB, committed=[34][0-9]MB\)'
expect 0 'Pause Full \(Diagnostic Command\)' cat gc.log

expect 0 '^[0-9a-f]+ [0-9a-f]+ Interpreter$' cat /tmp/perf-$pid.map
rm -f /tmp/perf-$pid.map

tool 1 'VM.cds is not supported' jcmd $pid VM.cds
tool 1 'Unknown diagnostic command' jcmd $pid Absent
tool 1 "Unknown argument '-x'" jcmd $pid VM.flags -x

expect 0 '^bad version: 101$' "$stock_jdk/bin/java" BadRequests "$socket"
also '^unknown operation: -1 Operation absent not recognized!$'
also '^cut short: $'
also '^too long: $'

rm "$socket"
jcmd "^JDK $feature" VM.version
stop_subject
if [ -e "$counters" ] || [ -e "$socket" ]; then fail 'files are left behind'; fi

start_subject -Xrs -XX:+PerfDisableSharedMem
until [ -e /tmp/.java_pid$pid ]; do sleep 0.05; done
jcmd "^JDK $feature" VM.version
[ ! -e "/tmp/hsperfdata_$(id -un)/$pid" ] || fail 'there is a counter file'
stop_subject

start_subject -XX:+DisableAttachMechanism
tool 1 'does not support the attach mechanism' jcmd $pid VM.version
stop_subject
