#!/usr/bin/env bash
# A program that is killed, or is a container's first process, gets its cache; and the writer is in
# nobody's way.
# shellcheck source=tests/scripts/cache.bash
source "$(dirname "$0")/cache.bash"

is_warm() {
  expect 0 'Mapped .*app-Server' "$java" -Xlog:cache Server 0 < /dev/null
  also 'reused; [0-9] were not in the image'
}
await_image() {
  for _ in {1..600}; do
    ! compgen -G "$folder/app-Server*.image" > /dev/null || return 0
    sleep 0.1
  done
  fail "a running server got no image"
}
mkfifo input
exec 9<> input

"$java" Server 0 < input > /dev/null &
server=$!
await_image
kill -KILL $server
wait $server 2> /dev/null
is_warm

# It learns only a method or two, which its exit would have stored.
expect 0 '' "$java" -XX:+FillAppCache SmallServer < /dev/null
"$java" -Xbatch -Xlog:cache SmallServer < input > small.log &
server=$!
for _ in {1..300}; do
  ! grep -q 'Building .*code' small.log || break
  sleep 0.1
done
sleep 0.5
kill -KILL $server
wait $server 2> /dev/null
await_writers
expect 0 ' [1-9] optimized methods were reused' "$java" -Xbatch -Xlog:cache SmallServer < /dev/null

expect 0 'Building .*app-' "$build/embedder" "$home/lib/server/libjvm.so" outlive-writer -Xlog:cache

if unshare -pf true 2> /dev/null; then
  clear_cache
  unshare -pf --kill-child "$java" Server 0 < input > /dev/null &
  server=$!
  await_image
  kill -KILL $server
  wait $server 2> /dev/null
  is_warm

  clear_cache
  expect 0 listening unshare -pf "$java" Server 0 < /dev/null
  is_warm
fi

# The next start needs the port, and `expect` the end of the pipe, while the writer is still at work.
port=0
for _ in 1 2 3; do
  clear_cache
  expect 0 'Building .*app-Server' "$build/old_kernel" "$java" -Xlog:cache Server "$port" < /dev/null
  port=$(cat port)
  expect 0 listening "$java" -XX:-UseAppCache Server "$port" < /dev/null
done

# A workspace can be removed at once, and stays removed.
for pause in 0 0.05 0.1 0.2 0.3; do
  clear_cache
  expect 0 listening "$java" Server 0 < /dev/null
  exec 8< "$(echo "$folder"/app-Server*.builds)"
  sleep $pause
  rm -rf "$XDG_CACHE_HOME" || fail "the writer was in the way of rm"
  flock 8
  exec 8<&-
  [ ! -e "$XDG_CACHE_HOME" ] || fail "the writer has made the folder again"
done

# A folder that is listed all the time still gets its image.
clear_cache
expect 0 listening "$java" Server 0 < /dev/null
until flock -n "$folder"/app-Server*.builds true; do ls "$folder" > /dev/null; sleep 0.01; done
expect 0 'app-Server.*image' ls "$folder"

expect 0 '^[0-3]$' "$java" ClassChurn
await_writers
