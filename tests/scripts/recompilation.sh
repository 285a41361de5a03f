#!/usr/bin/env bash
# A method whose calls stay hot is compiled again, with more inlined. A profile has room
# for what is hot late.
# shellcheck source=tests/scripts/cache.bash
source "$(dirname "$0")/cache.bash"

logged=("$java" -XX:OptimizerThreshold=200 -XX:+PrintCompilation)
thorough='^optimized +StaysHot\..*thoroughly$'
sum="^$("$java" -Xint StaysHot 500000)\$"

expect 0 '^optimized +StaysHot.step0' "${logged[@]}" -Xbatch StaysHot 50000
never thoroughly

expect 0 "$thorough" "${logged[@]}" -Xbatch StaysHot 500000
also "$sum"
never 'deoptimize StaysHot.step'

expect 0 "$sum" "${logged[@]}" StaysHot 500000

# The count lies at another address in a run that reuses the code.
expect 0 'StoreRaw .* null l[0-9]+ ' "${logged[@]}" -Xbatch -XX:PrintGraph=StaysHot. StaysHot 50000
never 'StoreRaw .* null [0-9]+L'

# The count goes on in code that a short run has left.
cached=("${logged[@]}" -Xbatch -XX:+UseAppCache -XX:+FillAppCache)
for _ in 1 2; do expect 0 '^sum' "${cached[@]}" StaysHot 50000; done
expect 0 '^reused +StaysHot' "${cached[@]}" StaysHot 500000
also "$thorough"
also "$sum"

expect 0 'Late.getAsInt.*: inline$' "$java" -Xbatch -XX:+PrintInlining LateReceiver
also '^sum 100500$'

# What starts a recording does not shape the program's code.
expect 0 '^sum' "$java" -Xbatch -XX:+PrintCompilation -XX:StartFlightRecording StaysHot 1
! sed '/^sum/q' <<< "$output" | grep '^optimized' || fail "the recorder's start was optimized"
