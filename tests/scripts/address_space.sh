#!/usr/bin/env bash
# The VM in a process whose addresses are taken, whose memory is locked, or whose data is limited.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

crowded=(env LD_PRELOAD="$programs/libcrowd.so")
# Wherever the brk heap of a host that is not position-independent starts, the image is used.
expect 0 'Mapped .*boot.image' "${crowded[@]}" TAKEN=4-1100 "$java" -Xlog:cache Crowded
# The homes of metadata, code, cards and heap, one by one; then big brk heaps.
for taken in 1152-1153 1712-1713 2000-2001 2048-2049 300-1800 40-6000; do
  expect 0 '^heap: 24[0-9]$' "${crowded[@]}" TAKEN=$taken "$java" -Xmx256m Crowded
done
expect 0 'Xmx is lowered to [0-9]+m' "${crowded[@]}" TAKEN=2048-32000 "$java" -Xmx2g Crowded
also '^heap: [45][0-9][0-9]$'
expect 1 'Could not reserve the address range for class metadata' \
  "${crowded[@]}" TAKEN=1-2048 "$java" -version

# Locking memory takes a privilege.
if "${crowded[@]}" LOCKED=1 bash -c "printf -v text %$((64 << 20))s" 2> /dev/null; then
  expect 0 '^small: true' "${crowded[@]}" LOCKED=1 "$java" -XX:ActiveProcessorCount=2 Crowded
  expect 0 '^small: true' "$java" -XX:ActiveProcessorCount=2 -Djava.library.path="$programs" \
    Crowded locks
  # What is recorded for the application cache must not become resident either.
  expect 0 '^small: true' "${crowded[@]}" LOCKED=1 XDG_CACHE_HOME="$scratch/cache" "$java" \
    -XX:ActiveProcessorCount=2 -XX:+FillAppCache Crowded
fi

# shellcheck disable=SC2016  # The inner shell expands it.
within=(bash -c 'ulimit -d "$0" && exec "$@"' 200000 "$java" -Xmx2g -XX:ActiveProcessorCount=2)
expect 0 '^small: true' "${within[@]}" Crowded
for area in heap objects arrays metaspace symbols strings direct threads; do
  expect 0 '^recovered' "${within[@]}" Exhaust $area recover
done
expect 1 'OutOfMemoryError: Java heap space' "${within[@]}" Exhaust heap
expect 1 'OutOfMemoryError: Metaspace' "${within[@]}" Exhaust symbols
expect 1 'refused [0-9]+KB of memory for the initial object heap' "${within[@]}" -Xms1g -version
