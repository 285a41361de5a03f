#!/usr/bin/env bash
# Each intrinsic does, in each tier, what the library's own code does.
# also on: 21 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

# These change what the thread is running, and tests/java/threads has them in every tier.
switching='\.(VirtualThread\.|Continuation\.|wait0|currentCarrierThread|setCurrentThread|ensureMaterialized)'
switching+='|[sS]copedValueCache'
# This needs a linker, which each version has in another form, and tests/java/foreign has those.
linking=linkToNative
"$java" -XX:+ListIntrinsics -version 2> /dev/null | grep -vE "$switching|$linking" > rows
grep -q '^routine .*Math.sin(D)D$' rows || fail "the list of intrinsics lacks Math.sin"

# The callers that the program generates are in java.base, and name its classes.
options=("-Xbootclasspath/a:$programs" --add-reads=java.base=ALL-UNNAMED -XX:+DisplayVMOutputToStderr)
options+=(-Xmx64m) # A bad length may ask for gigabytes.
for package in jdk.internal.{misc,reflect,util} com.sun.crypto.provider \
  sun.security.provider; do
  options+=("--add-opens=java.base/$package=ALL-UNNAMED")
done

# run NAME FLAGS...: leaves the outcome of each call in the file NAME.
run() {
  "$java" "${options[@]}" "${@:2}" IntrinsicProperties "${SEED:-1}" < rows > "$1" 2> "$1.log" ||
    fail "the run '$1' ended with:"$'\n'"$(grep -v '^ *@' "$1.log" | tail -n 20)"
}
# Shows the first difference of each method.
same() {
  diff "$1" "$2" > difference ||
    fail "$2 differs from $1:"$'\n'"$(awk '/^[<>]/ && !seen[$1 $2]++' difference | head -n 40)"
}

optimizing=(-Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=20 -XX:OptimizeOnly=IntrinsicCaller)
run library -XX:SkipIntrinsics=. -XX:TieredStopAtLevel=1
run interpreter -Xint
run baseline -XX:TieredStopAtLevel=1 -XX:BaselineThreshold=2
run optimizer "${optimizing[@]}" -XX:+PrintInlining
run plain_processor "${optimizing[@]}" -XX:UseAVX=0
run narrow_vectors -Xint -XX:UseAVX=2

# What follows a tilde may differ from the library's result, but not between tiers.
sed 's/ ~.*//' interpreter > required
sed -i 's/ ~.*//' library
same library required
for tier in baseline optimizer plain_processor narrow_vectors; do same interpreter $tier; done

# A case that never led the optimizer to build its nodes has not tested them. Some need AVX2.
if grep -qw avx2 /proc/cpuinfo; then
  grep ': intrinsic$' optimizer.log | awk '{ print $2 }' | sort -u > built
  while read -r _ optimizer method; do
    [[ $optimizer != nodes ]] || grep -qF "$method" built || fail "no nodes were built for $method"
  done < rows
fi

expect 1 'No case for java.lang.Math.toRadians' "$java" "${options[@]}" IntrinsicProperties 1 \
  <<< 'routine call java.lang.Math.toRadians(D)D'
expect 1 'No such method: java.lang.Math.sin' "$java" "${options[@]}" IntrinsicProperties 1 \
  <<< 'routine call java.lang.Math.sin(F)F'
expect 1 'Only a native method can have a stub' "$java" "${options[@]}" IntrinsicProperties 1 \
  <<< 'stub call java.lang.Math.sin(D)D'
