#!/usr/bin/env bash
# The inspector's API on a VM that was started without it: its guards, its figures and stepping.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

await() {
  for _ in {1..600}; do
    "$@" && return
    sleep 0.05
  done
  fail "waited in vain for: $*"
}
attach() {
  rm -f url
  "$home/bin/siphon-inspect" "$pid" > url 9>&- &
  inspector=$!
  await grep -qs http url
  url=$(cut -d' ' -f2 url)
}
ask() { curl --silent --noproxy '*' "${@:2}" "${url}api/v1/$1"; }
# get REQUEST PATTERN, and post likewise.
get() { output=$(ask "$1"); also "$2"; }
post() { output=$(ask "$1" -X POST); also "$2"; }
answers() { ask "$1" | grep -qE "$2"; }
# The number after the first match of the pattern in the last output.
number() { grep -oP "$1\\K[0-9]+" <<< "$output" | head -1; }
turns() { get "class?class=$main" turns && number '"name":"turns"[^}]*"value":'; }
counts_beyond() { [ "$(turns)" -gt "$1" ]; }

mkfifo input
"$java" -Xmx64m -XX:OptimizerThreshold=300 Inspected < input > subject.out &
pid=$!
exec 9> input
await test -e ready
attach
expect 1 'Another inspector is attached' "$home/bin/siphon-inspect" "$pid"

status() { expect 0 "^$1\$" curl --silent --noproxy '*' -o /dev/null -w '%{http_code}' "${@:2}"; }
status 200 "$url"
status 403 "${url%/*/}/api/v1/areas"
status 403 "${url%?/}x/api/v1/areas"
status 403 -H 'Host: evil.example' "$url"
status 403 -H 'Origin: http://evil.example' "${url}api/v1/areas"
status 404 "${url}api/v1/collect"
get 'source?path=../url' 'not found'
get 'class?class=8' 'unloaded'
get 'object?object=x' 'collected'
post 'break?at=Inspected:x' 'Class:line'
post 'step?how=into' 'No thread is stopped'

# Between collections the old generation stands still, so the three must agree exactly.
post collect '^\{\}$'
get areas '"direct":\{"committed":3[0-9]{6}'
old=$(number '"old":\{[^}]*"used":')
resident=$(number '"residentTotal":')
kernel=$(($(awk '/^Rss:/ { print $2 }' "/proc/$pid/smaps_rollup") * 1024))
((resident > kernel * 97 / 100 && resident < kernel * 103 / 100)) ||
  fail "the map adds up to $resident, the kernel to $kernel"
expect 0 OU "$stock_jdk/bin/jstat" -J-XX:TieredStopAtLevel=1 -gc "$pid"
awk -v old="$old" 'NR == 2 { exit !($8 == sprintf("%.1f", old / 1024)) }' <<< "$output" ||
  fail "jstat disagrees with $old bytes: $output"
echo >&9
await grep -q "^Tenured Gen $old\$" subject.out
get collections '"kind":"full","cause":"Inspector"'

# Each link is 16 + 96 bytes. The first dominates only those before the shortcut.
get retained '"class":"Inspected.Link","count":1000,"bytes":16000,"retained":112000'
also '"class":"Inspected.Holder","count":1,"bytes":16,"retained":112016'
link=$(grep -oP '"classId":\K[0-9]+(?=,"class":"Inspected.Link")' <<< "$output")
get "path?instanceOf=$link" '"via":"static","name":"holder".*"skipped":2[45][0-9]'
get "path?loaded=$link" permanent

# The loop gets optimized while its frame is on the stack.
get 'classes?filter=Inspected' Inspected
main=$(grep -oP '"classId":\K[0-9]+(?=,"class":"Inspected")' <<< "$output")
get threads script
counter=$(grep -oP '"threadId":\K[0-9]+(?=,"name":"</script>)' <<< "$output")
await answers "stack?thread=$counter" \
  '"inlined":true.*"name":"scratch","type":"scalar-replaced".*"method":"count"[^}]*"optimized"'
get code '"method":"rest"[^}]*"allocated":"int\[\]","fate":"removed"'
post 'break?at=Inspected.turn' '^\{\}$'
await answers stepping stopped
get steps '"method":"turn".*"pc":0,.*"name":"before","type":"long"'
post 'step?how=out' '^\{\}$'
await answers 'steps?from=1' '"method":"count","descriptor":"\(\)V","pc":12,'
get code '"deoptimizations":\[\{[^]]*"reason":"broken assumption"'

get recording 'id="recording"'
never 'htop-secret|<img src=x'
get 'recording?heapValues=1' htop-secret

# Closing the last page lets the program run on, and so does killing the inspector.
stopped_at=$(turns)
ask presence --max-time 0.5 > /dev/null
await counts_beyond "$stopped_at"
get stepping '"running","breakpoints":\[\]'
post 'break?at=Inspected:35' '^\{\}$'
await answers stepping stopped
stopped_at=$(turns)
kill -KILL $inspector
wait $inspector 2> /dev/null
sleep 0.2
attach
await counts_beyond "$stopped_at"

exec 9>&-
wait "$pid" || fail "the subject exited with $?"
await answers session '"ended":true'
get areas residentTotal
get histogram 'has exited'
kill $inspector
