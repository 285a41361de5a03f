#!/usr/bin/env bash
# The diagnostic commands and the manageable flags, through the beans.
# also on: 21 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

expect 0 '^\+-- <bootstrap>$' "$java" Commands loaders vmClassloaders
also '\+-- "idle", java.net.URLClassLoader$'
also '\+-- "twin", java.net.URLClassLoader \(\+ 2 more\)$'
expect 0 'Classes: Commands$' "$java" Commands loaders 'vmClassloaders show-classes verbose' \
  'vmClassloaders fold=false'
never 'more\)'

# shellcheck disable=SC2016  # That is a class's name.
expect 0 '^\|--Commands.Base/0x' "$java" Commands 'vmClassHierarchy -i -s Commands$Base'
also '^\|  \|--Commands.Derived/0x'
also '^\|  \|  implements java.util.RandomAccess/null \(declared intf\)'
also '^\|  \|  implements java.lang.Cloneable/null \(inherited intf\)'
never java.lang.String

expect 0 '^ #2: file=a:b.log all=off,safepoint=info uptime,level,tags filecount=5' "$java" Commands \
  'vmLog what=safepoint output=a:b.log' gcRun 'vmLog rotate' 'vmLog list' 'vmUptime -date' \
  gcRun 'vmEvents log=gc max=1' 'vmSystemdictionary -verbose' compilerQueue \
  'vmMetaspace by-spacetype scale=1' 'vmStringtable -verbose' 'vmSymboltable -verbose'
also '^20[-0-9]+T[-+:.0-9]+: [0-9.]+ s$'
also '^Event: [0-9.]+ GC\([0-9]+\) Pause Full \(Diagnostic Command\)'
also '^    Commands.Derived$'
also 'compile queue'
also 'AppClassLoader: [0-9]+ classes, [0-9]+ B used'
also '^41: com.sun.management:type=DiagnosticCommand$'
also '^16: Commands.Derived$'
expect 0 'Time since last: [0-9]+ ns, Reaching safepoint: [0-9]+ ns, Cleanup: 0 ns, At safepoint' \
  cat a:b.log.0

expect 0 '^END\.$' env PASSWORD=secret "$java" Commands vmInfo
also '^# Java VM: OpenJDK'
also '^Event: [0-9.]+ (baseline|optimized) [a-z]+/'
also '^Max open files'
never secret

expect 0 '^0x[0-9a-f]{16} +[0-9]+  fully_initialized +Commands.Derived$' "$java" -Xbatch -XX:OptimizeOnly=busy Commands \
  'vmClasses -verbose' systemMap systemNativeHeapInfo 'systemDumpMap -F=map-%p' 'compilerPerfmap perf' \
  busy compilerMemory
also '^ - interface: java.util.RandomAccess$'
also '^0x[0-9a-f]{16}-0x[0-9a-f]{16} +[0-9]+ rw-p +[0-9]+ Java Heap'
also ' r-xp .*/libjvm.so$'
also '^<malloc version'
also '^ +[1-9][0-9]+ +[0-9]+ Commands busy$'
expect 0 '^Number of mappings' cat map-[0-9]*
expect 0 ' Interpreter$' cat perf

expect 1 "'detail' is not supported" "$java" Commands 'vmNativeMemory detail'
expect 1 'must be less than or equal' "$java" Commands 'set MinHeapFreeRatio 90'
expect 0 'Pause Full \(Periodic Collection\)' "$java" -Xlog:gc -Xmn200m Commands \
  'set G1PeriodicGCInterval 20' idle

mkdir dumps
expect 0 '^Heap dump file created' "$java" -XX:+HeapDumpBeforeFullGC -XX:HeapDumpPath=dumps \
  Commands gcRun 'set HeapDumpBeforeFullGC false' 'set HeapDumpAfterFullGC true' \
  'set HeapDumpGzipLevel 1' gcRun
expect 0 '^JAVA PROFILE' head -c 18 dumps/java_pid*.hprof
expect 0 '^JAVA PROFILE' bash -c 'gzip -dc dumps/java_pid*.hprof.gz.1 > plain && head -c 18 plain'
