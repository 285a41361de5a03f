#!/usr/bin/env bash
# siphon-inspect on a server without a browser: reports, collapsed stacks and recordings.
# also on: 25
# shellcheck source=inspector.bash
source "$(dirname "$0")/inspector.bash"
inspect=$home/bin/siphon-inspect

expect 3 '^InspectedSplit.main;InspectedSplit.most;InspectedSplit.spin [0-9]+$' \
  "$inspect" --collapsed cpu -- InspectedSplit
share=$(awk '/\.most;/ { most += $NF } /\.least;/ { least += $NF }
  END { print int(1000 * most / (most + least)) }' <<< "$output")
((share >= 670 && share <= 730)) || fail "a share of 700 in 1000 was sampled as $share"

expect 0 '%  InspectedSlowness.(stir|churn)$' "$inspect" --report --record saved.html -- InspectedSlowness 100
also '^heap +[0-9.]+ [KM]B'
also 'B +[0-9]+  byte\[\]$'
also ' 1  System.gc\(\) \(full\)$'
also '^  Teller waits for a .*ReentrantLock.NonfairSync that Auditor holds$'
expect 0 '"profile kind=cpu":.*"method":"churn"' cat saved.html
never '<b>one'
expect 0 '^600$' stat -c %a saved.html

# A name neither parts a stack nor ends a line.
expect 0 '^<b>two__</b>;' "$inspect" --collapsed wall -- InspectedSlowness 100

if ((feature >= 25)); then
  expect 0 'InspectedQueues.atLock;.*FairSync [0-9]+$' "$inspect" --collapsed locks -- InspectedQueues
  also 'InspectedQueues.atMonitor;java.lang.Class [0-9]+$'
  never 'InspectedQueues.rest'
  # The burst before them does not hide these waits.
  share=$(awk '/\.atLock;/ { sampled += $NF } /^waited/ { all = $2 }
    END { print int(100 * sampled / all) }' <<< "$output")
  ((share >= 60 && share <= 140)) || fail "$share% of the waits were sampled"
fi

start_subject Inspected
expect 0 "^$pid Inspected, up for" "$inspect" --report --seconds 1 "$pid"
expect 1 'Cannot write missing/saved.html' "$inspect" --record missing/saved.html "$pid"
kill -STOP "$pid"
await grep -q '^State:.T' "/proc/$pid/status"
expect 1 "The VM $pid is suspended" "$inspect" --report "$pid"
kill -CONT "$pid"
if [ "$(id -u)" = 0 ]; then
  setpriv --reuid=65534 sleep 60 9>&- &
  await grep -q '^Uid:.65534' "/proc/$!/status"
  expect 1 "Process $! belongs to another user" "$inspect" --report $!
  kill $! || fail "the process was signalled"
elif [ "$(stat -c %u /proc/1)" != "$(id -u)" ]; then
  expect 1 'Process 1 belongs to another user' "$inspect" --report 1
fi
exec 9>&-
wait "$pid" || fail "the subject exited with $?"

expect 2 'cpu, wall, allocation or locks' "$inspect" --collapsed heat -- Inspected
expect 2 'goes with --report' "$inspect" --seconds 1 -- Inspected
expect 2 'Name a process' "$inspect" --report
