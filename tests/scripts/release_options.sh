#!/usr/bin/env bash
# The options that came or went between Java 17 and 25.
# also on: 21 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

# known_to VERSIONS OPTION...: the options are taken in silence by those, and refused by the rest.
known_to() {
  local option
  for option in "${@:2}"; do
    if [[ $1 == *$feature* ]]; then
      expect 0 '^note=null$' "$java" "$option" Show note
      never warning
    else
      expect 1 '^Unrecognized (VM )?option|^Invalid -Xlog' "$java" "$option" Show note
    fi
  done
}
known_to 17 -XX:-UseBiasedLocking -XX:+UseContainerCpuShares -Xlog:biasedlocking
known_to '17 21' -XX:MaxRAMFraction=2 -XX:DefaultMaxRAMFraction=2 -Xnoagent
known_to '21 25' -XX:GCCardSizeInBytes=512 --finalization=enabled -Xlog:continuations
known_to 25 -XX:+UseCompactObjectHeaders --illegal-native-access=warn -Xlog:aot \
  --sun-misc-unsafe-memory-access=allow
known_to '17 21 25' --enable-native-access=ALL-UNNAMED --enable-preview -Xmaxjitcodesize64m \
  -XX:-CreateMinidumpOnCrash

expect 0 '^note=null$' "$java" '-Xlog:gc:file=gc-%hn.log::foldmultilines=true' Show note
[ -e "gc-$(uname -n).log" ] || fail "%hn is not the host's name"

if [ "$feature" -eq 17 ]; then
  expect 0 'interpreted mode' "$java" -Djava.compiler=NONE -version
  exit
fi
expect 0 'mixed mode' "$java" -Djava.compiler=NONE -version
also 'java.compiler system property is obsolete'
expect 0 'Ignoring option UseSharedSpaces; support was removed in 19.0' "$java" -XX:-UseSharedSpaces \
  -XX:+PrintIneffectiveFlags -XX:+PrintFlagsFinal -version
also 'UseSharedSpaces += true'
also '-XX:-UseSharedSpaces +this version of Java has dropped it'

expect 0 '^finalized=true$' "$java" Policies finalized
expect 0 '^finalized=false$' "$java" --finalization=disabled Policies finalized
expect 1 "Invalid finalization value 'off'" "$java" --finalization=off -version
expect 0 '^stack=false$' "$java" Policies stack
expect 0 '^stack=true$' "$java" -XX:+UnlockDiagnosticVMOptions -XX:+AlwaysPreTouchStacks Policies stack
expect 0 '^carrier=false$' "$java" Policies carrier
expect 0 '^carrier=true$' "$java" -XX:+UnlockDiagnosticVMOptions -XX:+ShowCarrierFrames Policies carrier

if [ "$feature" -eq 21 ]; then
  known_to 21 -XX:+ZGenerational
  exit
fi
expect 0 'Ignoring option ZGenerational; support was removed in 24.0' "$java" -XX:+UseZGC \
  -XX:+ZGenerational -version
expect 0 '^WARNING: A terminally deprecated method in sun.misc.Unsafe' "$java" Policies unsafe
expect 0 '^unsafe=true$' "$java" --sun-misc-unsafe-memory-access=allow Policies unsafe
never WARNING
expect 1 UnsupportedOperationException "$java" --sun-misc-unsafe-memory-access=deny Policies unsafe
expect 1 "not recognized: 'never'" "$java" --sun-misc-unsafe-memory-access=never -version
native=("-Djava.library.path=$programs" Policies native)
expect 0 '^WARNING: A restricted method' "$java" "${native[@]}"
expect 1 IllegalCallerException "$java" --illegal-native-access=deny "${native[@]}"
for option in --illegal-native-access=allow --enable-native-access=ALL-UNNAMED; do
  expect 0 '^native=true$' "$java" $option "${native[@]}"
  never WARNING
done

expect 0 '^Number of mappings: [1-9]' "$java" -XX:+UnlockDiagnosticVMOptions -XX:+PrintMemoryMapAtExit \
  -XX:+PrintVMInfoAtExit -XX:+PrintCompilerMemoryStatisticsAtExit Show note
also '^vm_info: Siphon'
also '^Compilation memory statistics'
mkdir dumps
expect 0 '^collect=done$' "$java" -XX:+HeapDumpBeforeFullGC -XX:+HeapDumpAfterFullGC \
  -XX:FullGCHeapDumpLimit=1 -XX:HeapDumpPath=dumps Show collect collect
[ "$(find dumps -type f | wc -l)" -eq 1 ] || fail "FullGCHeapDumpLimit=1 gave $(ls dumps)"
