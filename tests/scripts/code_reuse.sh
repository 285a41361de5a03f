#!/usr/bin/env bash
# Optimized code of an earlier run is used only where it gives this run's results.
# shellcheck source=tests/scripts/cache.bash
source "$(dirname "$0")/cache.bash"

cached=("$java" -XX:+UseAppCache -Xbatch)
reused='^reused +Warm.work'

restore() { await_writers && cp good "$code"; }
same_as_interpreted() {
  local with without
  restore
  with=$("${cached[@]}" "$@" Warm 2>&1)
  without=$("$java" -Xint "$@" Warm 2>&1)
  [ "$with" = "$without" ] || fail "with $*: $with, not $without"
}

for part in image code; do
  expect 0 "Building .*app-Warm.*$part" "$home/bin/siphon-cache" fill -Xbatch -Xlog:cache Warm
done
code=$(echo "$folder"/app-Warm-*.code)
cp "$code" good
expect 0 "$reused" "${cached[@]}" -XX:+PrintCompilation -Xlog:cache Warm
also '^reused +Warm.main.* @'
never '^optimized +Warm.(work|main)'
also '^optimized +Warm.scale'
also ' and 1 of those for this run alone'

for change in -Dnothing -Ddoubles=true -Dstep=7 -Dfactor=9 -Dlength=3 -Dsame=true -Dnegate=true -Dpick=min \
  -Dshape=Square -Dlate=200000 -XX:UseAVX=0 -Xmx64m -XX:-UseTLAB -XX:-DoEscapeAnalysis; do
  same_as_interpreted "$change"
done

# A constant that differs from run to run is left out of the next code, which then serves them all.
restore
expect 0 'a static field differs: DOUBLES' "${cached[@]}" -XX:+FillAppCache -Xlog:cache=debug -Ddoubles=true Warm
expect 0 "$reused" "${cached[@]}" -XX:+PrintCompilation -Ddoubles=true Warm
also "^$("$java" -Xint -Ddoubles=true Warm | tail -1)\$"

# Each feature that the compilers ask for counts.
if grep -qw avx2 /proc/cpuinfo; then
  GLIBC_TUNABLES=glibc.cpu.hwcaps=-BMI1 expect 0 'boot.image is not used: it is for another' \
    "$java" -XX:-UseAppCache -Xlog:cache Warm
fi

# A class that no image can hold does not keep a fill from getting to the code.
for part in image code; do
  expect 0 "Building .*app-Unique.*$part" "$home/bin/siphon-cache" fill -Xbatch -Xlog:cache Unique
done

total="^$("$java" -Xint Warm | tail -1)\$"
size=$(stat -c %s good)
for place in 0 9 30 $((size / 2)) $((size - 6)); do
  restore
  printf 'damage' | dd of="$code" bs=1 seek=$place conv=notrunc status=none
  expect 0 "$total" "${cached[@]}" Warm
done
for length in $((size / 2)) 30 0; do
  restore
  truncate -s $length "$code"
  expect 0 "$total" "${cached[@]}" -Xlog:cache Warm
done
also 'code is not used: it is damaged'
restore
chmod 666 "$code"
expect 0 'code is not used: another user can write to it' "${cached[@]}" -Xlog:cache Warm

# Classes that are defined twice, in another order, or unloaded before their code is wanted.
for _ in image code; do expect 0 '^[0-9]+$' "${cached[@]}" -XX:+FillAppCache Reloaded 1r2r; done
code=$(echo "$folder"/app-Reloaded-*.code)
cp "$code" good
for steps in 1r2r 2r1r 1dc2r 1rdc1rdc3r 1d2rcr 1s2s; do
  restore
  expect 0 "^$("$java" -Xint Reloaded $steps)\$" "${cached[@]}" -XX:+PrintCompilation Reloaded $steps
done
also '^reused +Reloaded.Part'
also '^reused +Reloaded.Hidden'

# The program closes the VM's descriptors, and gets their numbers back for a file of its own.
echo untouched > mine
for _ in image code reuse; do
  expect 0 "$total" "${cached[@]}" -XX:+FillAppCache "-Djava.library.path=$programs" Descriptors
done
[ "$(cat mine)" = untouched ] || fail "the VM wrote to the program's file"
await_writers
