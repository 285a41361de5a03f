#!/usr/bin/env bash
# HotSpot's flags that change what a program or its operator sees, and the list of the others.
# shellcheck source=subject.bash
source "$(dirname "$0")/subject.bash"

# on 1|2 COMMAND...: keeps only that stream of the command's output.
on() {
  local stream=$1
  shift
  "$@" > stream1 2> stream2
  output=$(cat "stream$stream")
}

echo '-XX:+UseZGC' > options
expect 0 '^  -XX:\+UseZGC +Siphon has one collector' env JAVA_TOOL_OPTIONS=-XX:MaxInlineSize=9 \
  "$java" -XX:+PrintIneffectiveFlags -XX:VMOptionsFile=options -Xmx1g -XX:MaxHeapSize=2g -Xdebug \
  -XX:MaxRAMPercentage=9 -Xlog:gc+heap,vtables -XX:CompileCommand=break,a.b -XX:+PrintGC \
  -XX:MaxRAMFraction=2 -XX:+IgnoreUnrecognizedVMOptions -XX:+Unknown -Xunknown -version
for option in -XX:MaxInlineSize=9 -Xmx1g -Xdebug -XX:MaxRAMPercentage=9 -Xlog:vtables \
  -XX:CompileCommand=break,a.b -XX:MaxRAMFraction=2 '-XX:\+Unknown' -Xunknown; do
  also "^  $option +[a-zA-Z]"
done
never '^  -X(X:MaxHeapSize|X:.PrintGC|log:gc)'
expect 0 '^Every option has an effect' "$java" -XX:+PrintIneffectiveFlags -Xmx1g -version

expect 0 '^MaxInlineSize=35$' "$java" -XX:FreqInlineSize=7 Flagged MaxInlineSize FreqInlineSize \
  UseLoopPredicate NativeMemoryTracking
also '^FreqInlineSize=7$'
also '^UseLoopPredicate=true$'
also '^NativeMemoryTracking=off$'
expect 0 ' NewRatio += 2 ' "$java" -XX:NewRatio=5 -XX:+PrintFlagsInitial
expect 0 '^SurvivorRatio +\[ 1 ' "$java" -XX:+PrintFlagsRanges -version
expect 0 "^VM option 'NewRatio=5'\$" "$java" -XX:NewRatio=5 -XX:+PrintVMOptions -version

for mode in -Xint -Xbatch -Xbootclasspath/a:.; do
  expect 0 '^boxes=5001$' "$java" "$mode" -XX:AutoBoxCacheMax=5000 Flagged boxes
done
# Once more, from an image that was built for this value.
for _ in build use; do
  XDG_CACHE_HOME=$PWD/cache expect 0 '^boxes=5001$' "$java" -XX:+FillAppCache -Xlog:cache \
    -XX:AutoBoxCacheMax=5000 Flagged boxes
done
also 'Mapped .*app-Flagged'
XDG_CACHE_HOME=$PWD/cache expect 0 '^boxes=128$' "$java" -XX:+FillAppCache Flagged boxes
expect 0 '^depth=0$' "$java" -XX:-StackTraceInThrowable Flagged depth
expect 0 '^hashes=0$' "$java" -XX:hashCode=2 Flagged hashes
expect 0 '^hashes=1$' "$java" -XX:hashCode=3 Flagged hashes
expect 0 '^heap=(5[6-9]|6[0-4])$' "$java" -XX:ErgoHeapSizeLimit=64m Flagged heap
expect 0 '^heap=(4[5-9].|5[01].)$' "$java" -XX:MaxRAM=1g -XX:+AggressiveHeap Flagged heap
expect 0 '^huge=false$' "$java" -XX:-UseTransparentHugePages Flagged huge
expect 0 "^nice=$(nice)\$" "$java" Flagged nice
expect 0 '^nice=19$' "$java" -XX:ThreadPriorityPolicy=1 -XX:JavaPriority1_To_OSPriority=19 Flagged nice
expect 0 '^socket=true$' "$java" -XX:+StartAttachListener Flagged socket
expect 0 '^padding=128$' "$java" Flagged padding twice locked
also '^twice=false$'
also '^locked=false$'
expect 0 '^padding=64$' "$java" -XX:ContendedPaddingWidth=64 -XX:+AllowParallelDefineClass Flagged \
  padding twice
also '^twice=true$'
expect 0 '^padding=0$' "$java" -XX:-EnableContended -XX:+AlwaysLockClassLoader Flagged padding locked
also '^locked=true$'

cat > Own.java << 'END'
public class Own {
    @jdk.internal.vm.annotation.Contended long value;

    public static void main(String[] args) throws Exception {
        System.out.println(jdk.internal.misc.Unsafe.getUnsafe().objectFieldOffset(Own.class, "value"));
    }
}
END
exports=(--add-exports=java.base/jdk.internal.{misc,vm.annotation}"=ALL-UNNAMED")
tool 0 '' javac "${exports[@]}" Own.java
expect 0 '^8$' "$java" "${exports[@]}" -cp . Own
expect 0 '^136$' "$java" "${exports[@]}" -XX:-RestrictContended -cp . Own

stall=("$java" -XX:+SafepointTimeout -XX:SafepointTimeoutDelay=0)
expect 0 'Timeout detected: thread nid=' "${stall[@]}" Flagged stall
expect 134 'Safepoint sync time longer' "${stall[@]}" -XX:+AbortVMOnSafepointTimeout Flagged stall

abort=("$java" -Xbatch -XX:AbortVMOnException=IllegalState)
expect 134 'Saw java.lang.IllegalStateException, aborting' "${abort[@]}" \
  -XX:AbortVMOnExceptionMessage=last Flagged caught
expect 0 '^caught=20001$' "${abort[@]}" -XX:AbortVMOnExceptionMessage=other Flagged caught
expect 0 'the last one> thrown in Flagged.throwAndCatch' "$java" -Xbatch -Xlog:exceptions Flagged caught

prints=(-Xbatch -XX:+PrintCommandLineFlags -XX:+PrintCompilation -XX:+PrintInlining -XX:+CITime)
for flag in +DisplayVMOutputToStderr -DisplayVMOutput; do
  on 1 "$java" "${prints[@]}" "-XX:$flag" Flagged boxes
  [ "$output" = boxes=128 ] || fail "standard output under $flag: $output"
done
on 2 "$java" "${prints[@]}" -XX:+DisplayVMOutputToStderr Flagged boxes
also '^optimized Flagged'
on 1 "$java" -XX:+DisplayVMOutputToStdout --illegal-access=deny -XX:+Unknown
also 'Ignoring option --illegal-access'
also "Unrecognized VM option 'Unknown'"
on 2 "$java" --illegal-access=deny -XX:-PrintWarnings Show
never .

expect 0 '^boxes=128$' "$java" -XX:+LogCompilation -XX:LogFile=vm-%p.log -XX:+PrintVMOptions Flagged boxes
expect 0 '^<compilation>baseline +Flagged.isShared' cat vm-pid*.log
also "^VM option '.LogCompilation'"
also '^</hotspot_log>$'

expect 0 '^depth=' "$java" -XX:DumpLoadedClassList=classes -XX:+PerfDataSaveToFile Flagged depth
expect 0 '^java/lang/Object$' cat classes
also '^Flagged$'
tool 0 '^Loaded +Bytes' jstat -class "file://$(echo "$PWD"/hsperfdata_*)"
expect 0 'Native Memory Tracking' "$java" -XX:+PrintNMTStatistics -XX:+PrintCodeCache \
  -XX:+PrintStringTableStatistics -XX:+PrintMetaspaceStatisticsAtExit -XX:+CITime Show
also '^Total compiled methods'
also 'StringTable'
never 'failed with'

expect 0 '\[module,load\] java.sql location: jrt:/java.sql$' "$java" -verbose:module Show
expect 0 '\[os,thread *\] Thread "low" started' "$java" '-Xlog:os*,jit*=debug,arguments' \
  -XX:ActiveProcessorCount=3 Flagged nice boxes
also 'active_processor_count: 3$'
also 'jvm_args: -XX:ActiveProcessorCount=3$'
also '\] baseline +Flagged.isShared'

"$java" -XX:+PauseAtStartup -XX:PauseAtStartupFile=paused -XX:+PauseAtExit Show resumed \
  > paused.out 2>&1 <<< '' &
until [ -e paused ] || ! kill -0 $!; do sleep 0.02; done
[ ! -s paused.out ] || fail "the VM did not pause"
rm paused
wait $!
expect 0 '^resumed=null$' cat paused.out
also '^Press Enter'

# An operator's use of the log: the dump of SIGQUIT, kept out of the program's output.
start_subject -XX:+LogVMOutput -XX:LogFile=dump.log -XX:-DisplayVMOutput -XX:-PrintHeapAtSIGBREAK \
  -XX:+PrintExtendedThreadInfo -XX:-JavaMonitorsInStackTrace -XX:TrimNativeHeapInterval=1 \
  -Xlog:trimnative:trim.log -XX:PerfDataSamplingInterval=3600000
kill -QUIT "$pid"
until grep -q '^JNI global refs' dump.log && [ -s trim.log ]; do sleep 0.02; done
tool 0 '^Timestamp' jstat -class -t "$pid" 300 2
[ "$(tail -n 2 <<< "$output" | uniq | wc -l)" -eq 1 ] || fail "the counters were sampled: $output"
stop_subject
expect 0 '^"main" .* allocated=' cat dump.log
never '^Heap$|- locked'
! grep -q 'Full thread dump' subject.out || fail "the dump was displayed"
