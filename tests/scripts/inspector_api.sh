#!/usr/bin/env bash
# The inspector's API on a VM that was started without it: its guards, its views and stepping.
# also on: 25
# shellcheck source=inspector.bash
source "$(dirname "$0")/inspector.bash"

turns() { get "class?class=$main" turns && number '"name":"turns"[^}]*"value":'; }
counts_beyond() { [ "$(turns)" -gt "$1" ]; }

mkdir -p sources/shop
echo 'class Till {}' > sources/shop/Till.java
"$stock_jdk/bin/jar" -J-XX:TieredStopAtLevel=1 cf packed.jar -C sources shop
head -c 300 packed.jar > cut.jar
start_subject -Xmx64m -XX:OptimizerThreshold=300 Inspected
attach --source cut.jar --source packed.jar "$pid"
expect 1 'Another inspector is attached' "$home/bin/siphon-inspect" "$pid"

status() { expect 0 "^$1\$" curl --silent --noproxy '*' -o /dev/null -w '%{http_code}' "${@:2}"; }
status 200 "$url"
status 403 "${url%/*/}/api/v1/areas"
status 403 "${url%?/}x/api/v1/areas"
status 403 -H 'Host: evil.example' "$url"
status 403 -H 'Origin: http://evil.example' "${url}api/v1/areas"
status 404 "${url}api/v1/collect"
get 'source?path=../url' 'not found'
get 'source?path=shop/Till.java' 'class Till'
get 'source?path=Till.java' 'not found'
[ ! -e "$home/lib/src.zip" ] || get 'source?path=java/util/List.java' 'public interface List<E>'
get 'class?class=8' 'unloaded'
get 'object?object=x' 'collected'
post 'break?at=Inspected:x' 'Class:line'
post 'step?how=into' 'No thread is stopped'

post collect '^\{\}$'
get areas '"direct":\{"committed":3[0-9]{6}'
resident=$(number '"residentTotal":')
kernel=$(($(awk '/^Rss:/ { print $2 }' "/proc/$pid/smaps_rollup") * 1024))
((resident > kernel * 97 / 100 && resident < kernel * 103 / 100)) ||
  fail "the map adds up to $resident, the kernel to $kernel"
get collections '"kind":"full","cause":"Inspector"'

# Each link is 16 + 96 bytes. The first dominates only those before the shortcut.
get retained '"class":"Inspected.Link","count":1000,"bytes":16000,"retained":112000'
also '"class":"Inspected.Holder","count":1,"bytes":16,"retained":112016'
link=$(grep -oP '"classId":\K[0-9]+(?=,"class":"Inspected.Link")' <<< "$output")
get "path?instanceOf=$link" '"via":"static","name":"holder".*"skipped":2[45][0-9]'
get "path?loaded=$link" permanent

# The C frames of a thread that waits in the kernel lie above its native method.
get "stack?thread=$(thread_id main)" '"frames":\[\{"tier":"c"[^}]*\},\{[^}]*"method":"readBytes"'
also '"nativeCalls":\[\{"library":"libc.so.6"[^}]*read"\}(,\{"library":"lib(java|asan).so[.0-9]*"[^}]*\})+,\{"library":"libjvm.so"'

# The loop gets optimized while its frame is on the stack.
main=$(class_id Inspected)
counter=$(thread_id '</script>')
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
post 'break?at=Inspected:33' '^\{\}$'
await answers stepping stopped
stopped_at=$(turns)
kill -KILL $inspector
wait $inspector 2> /dev/null
sleep 0.2
attach "$pid"
await counts_beyond "$stopped_at"

exec 9>&-
wait "$pid" || fail "the subject exited with $?"
await answers session '"ended":true'
get areas residentTotal
get histogram Inspected
get 'strings?filter=new' 'has exited'
kill $inspector
