#!/usr/bin/env bash
# The inspector's figures equal those of the management beans and of jstat at the same moment.
# shellcheck source=inspector.bash
source "$(dirname "$0")/inspector.bash"

jstat() { "$stock_jdk/bin/jstat" -J-XX:TieredStopAtLevel=1 "$1" "$pid"; }
has_lines() { [ "$(wc -l < subject.out)" -ge "$1" ]; }
# True if the beans say what they said the last time.
stands_still() {
  local last=$beans
  echo >&9
  await has_lines $((++readings))
  beans=$(tail -1 subject.out)
  [ "$beans" = "$last" ]
}
# Reading the beans loads, compiles and allocates, so a moment is the time between equal readings.
take_moment() {
  await stands_still
  areas=$(ask areas) threads=$(ask threads) loaders=$(ask loaders) classes=$(ask classes)
  sleep 0.3 # The counters are refreshed every 100 ms.
  gc=$(jstat -gc) class=$(jstat -class) counters=$(jstat -snap)
  stands_still
}
bean() { output=";$beans" number ";$1="; }
column() { awk -v name="$2" 'NR == 1 { while ($++i != name); } NR == 2 { print $i }' <<< "$1"; }
figure() { output=$areas number "\"$1\":${2:+[^\}]*\"$2\":}"; }
kilobytes() { awk -v bytes="$(figure "$@")" 'BEGIN { printf "%.1f", int(bytes / 102.4 + 0.5) / 10 }'; }
same() { [[ -n $2 && $2 == "$3" ]] || fail "$1: the inspector has '$2', not '$3'"; }

# With the boot image and without.
for share in auto off; do
  start_subject -Xshare:$share -Xmx128m -Xmn16m -Xbatch Measured
  attach "$pid"
  beans='' readings=0
  await take_moment

  for pool in heap:Heap 'eden:Eden Space' 'old:Tenured Gen' methodArea:Metaspace codeCache:CodeCache; do
    for part in used committed limit; do
      same "$pool $part" "$(figure "${pool%:*}" $part)" "$(bean "${pool#*:} $part")"
    done
  done
  same survivors $(($(figure survivor0 used) + $(figure survivor1 used))) "$(bean 'Survivor Space used')"
  for part in committed limit; do
    same "survivor $part" "$(figure survivor1 $part)" "$(bean "Survivor Space $part")"
  done
  for part in used committed; do same "direct $part" "$(figure direct $part)" "$(bean "direct $part")"; done
  for count in 'directBuffers:direct count' minorCollections:Copy fullCollections:MarkSweepCompact \
    classes:classes unloadedClasses:unloaded; do
    same "$count" "$(figure "${count%:*}")" "$(bean "${count#*:}")"
  done
  same 'listed classes' "$(output=$classes number '"matches":')" "$(bean classes)"
  same "the loaders' classes" "$(grep -oP '"classes":\K[0-9]+' <<< "$loaders" |
    awk '{ sum += $1 } END { print sum }')" "$(bean classes)"
  live=$(grep -o '"threadId"' <<< "$threads" | wc -l)
  same threads "$live" "$(bean threads)"
  same daemons "$(grep -o '"daemon":true' <<< "$threads" | wc -l)" "$(bean daemons)"
  (($(bean 'Survivor Space used') > 50000 && $(bean unloaded) > 0)) || fail "an area is empty: $beans"

  for space in survivor0:S0 survivor1:S1 eden:E old:O methodArea:M; do
    same "jstat's ${space#*:}U" "$(kilobytes "${space%:*}" used)" "$(column "$gc" "${space#*:}U")"
    same "jstat's ${space#*:}C" "$(kilobytes "${space%:*}" committed)" "$(column "$gc" "${space#*:}C")"
  done
  same "jstat's YGC" "$(figure minorCollections)" "$(column "$gc" YGC)"
  same "jstat's FGC" "$(figure fullCollections)" "$(column "$gc" FGC)"
  same "jstat's Loaded" $(($(figure classes) + $(figure unloadedClasses))) "$(column "$class" Loaded)"
  same "jstat's Unloaded" "$(figure unloadedClasses)" "$(column "$class" Unloaded)"
  same "jstat's threads" "$live" "$(output=$counters number 'java.threads.live=')"

  exec 9>&-
  wait "$pid" || fail "the subject exited with $?"
  kill "$inspector"
done
