#!/usr/bin/env bash
# The views and stepping in a program's third run, whose classes and code come from the cache.
# shellcheck source=inspector.bash
source "$(dirname "$0")/inspector.bash"

export XDG_CACHE_HOME=$PWD/cache
flags=(-XX:+UseAppCache -Xbatch)
for part in image code; do
  expect 0 "Building .*$part" "$home/bin/siphon-cache" fill "${flags[@]}" -Xlog:cache Reused < /dev/null
done

# A method that stored code inlines shows each of its calls.
expect 0 '^reused +Reused.work' "$java" "${flags[@]}" -XX:+PrintCompilation Reused < /dev/null
"$home/bin/siphon-inspect" --json --trace Reused.rarely -- "${flags[@]}" Reused < /dev/null > steps 2> /dev/null
expect 0 '^3000$' grep -c '"pc":0,' steps

start_subject "${flags[@]}" -XX:+PrintCompilation Reused
attach "$pid"
expect 0 '^reused +Reused.work' cat subject.out
never '^optimized +Reused.work'
for view in areas collections histogram retained loaders strings followed allocations; do
  get $view '^\{"'
  never '^\{"error"'
done
get 'code?filter=Reused' '"method":"work"[^}]*"tier":"optimized"'
also '"allocated":"Reused.Cell","fate":"removed"'
also '"reason":"stored in the heap","allocated":"Reused.Cell\[\]","fate":"kept"'
get 'classes?filter=Reused' '"class":"Reused..Lambda'
never 'Reused.Dormant'
get "class?class=$(class_id Reused%24%24Lambda)" '"method":"applyAsInt"'
get histogram '"class":"Reused.Cell\[\]"'
array=$(grep -oP '"classId":\K[0-9]+(?=,"class":"Reused.Cell\[\]")' <<< "$output")
post collect '^\{\}$'
get "instances?class=$array" '"count":1,'
get "path?instanceOf=$array" '"via":"static","name":"kept"'
get "stack?thread=$(thread_id main)" '"method":"main"'

steps=0
step() {
  await answers stepping stopped
  [ -z "$1" ] || post "step?how=$1" '^\{\}$'
  await answers "steps?from=$steps" '"event":"step"'
  get "steps?from=$((steps++))" "^[^]]*$2"
}
post 'break?at=Reused.rarely' '^\{\}$'
echo >&9
step '' '"method":"rarely".*"callers":\[\{[^}]*"method":"lambda'
post 'break?at=Reused.rarely&on=0' '^\{\}$'
step out '"method":"lambda'
post 'break?at=Reused.work' '^\{\}$'
step continue '"method":"work"[^}]*"pc":0,'
step into '"method":"work"[^}]*"pc":3,'
post release '^\{\}$'
exec 9>&-
wait "$pid" || fail "the subject exited with $?"
kill "$inspector"
expect 0 '^2$' grep -c '^45004350000$' subject.out
for lock in cache/siphon/*.{builds,saves}; do flock "$lock" true; done
