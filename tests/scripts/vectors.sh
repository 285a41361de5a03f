#!/usr/bin/env bash
# Compiled, each operation of the Vector API does what the library's own code does, and allocates
# nothing. SEED=7 takes other cases and inputs, and ONE_IN=1 all of the cases.
# also on: 21 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

# run NAME FLAGS...: leaves a hash of each case's outcomes in the file NAME.
run() {
  "$java" --add-modules jdk.incubator.vector "${@:2}" VectorCases "${SEED:-1}" "${ONE_IN:-16}" \
    > "$1" 2> "$1.log" || fail "the run '$1' ended with:"$'\n'"$(tail -n 20 "$1.log")"
  diff library "$1" > difference || fail "$1 differs:"$'\n'"$(grep '^>' difference | head -n 40)"
}

optimizing=(-Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=20 -XX:OptimizeOnly=VectorKernel)
run library -XX:TieredStopAtLevel=1
run widest "${optimizing[@]}" -Dboxes=true
run deoptimizing "${optimizing[@]}" -XX:+StressDeopt
run avx2 "${optimizing[@]}" -XX:UseAVX=2
run plain_processor "${optimizing[@]}" -XX:UseAVX=0

# One returns its object. The others are left to the library's code.
in_java='BOX|REDUCE UM..'
[ "$feature" -ge 25 ] || in_java+='|REARRANGE_TWO'
[ "$feature" -ge 21 ] || in_java+='|CAST_MASK|TO_LONG|FROM_LONG|STORE|MASKED|GATHER|SCATTER'
if grep -qw avx512_vbmi2 /proc/cpuinfo; then
  output=$(grep -vE "^allocates: ($in_java) " widest.log)
  never '^allocates'
fi

# The other tests of loops run with the processor's widest vectors.
[ $# -eq 1 ] || exit 0
for test in VectorLoops WiderLoops; do
  "$java" -Xbatch -XX:BaselineThreshold=2 -XX:OptimizerThreshold=200 -XX:UseAVX=2 \
    -cp "$build/java_tests" $test > loops 2>&1
  diff "$repository/tests/java/vectors/$test.expected" loops || fail "$test differs with AVX2"
done
