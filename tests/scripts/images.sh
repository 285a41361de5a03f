#!/usr/bin/env bash
# A run from an image is the same as a run without one, and a bad cache costs only time.
# shellcheck source=tests/scripts/cache.bash
source "$(dirname "$0")/cache.bash"

cached=("$java" -XX:+UseAppCache -Xlog:cache)
fill() { expect 0 'Building .*app-' "${cached[@]}" -XX:+FillAppCache "$@"; }

same_as_without() {
  local with without
  with=$("$java" -XX:+UseAppCache "$@" Fresh 2>&1)
  without=$("$java" -Xshare:off "$@" Fresh 2>&1)
  [ "$with" = "$without" ] || fail "with $*:"$'\n'"$(diff <(echo "$with") <(echo "$without"))"
}

expect 0 'Mapped .*/lib/server/boot.image' "$java" -XX:-UseAppCache -Xlog:cache Fresh
expect 0 'No image is used: -Xshare:off' "${cached[@]}" -Xshare:off Fresh
fill Fresh
[ "$(stat -c %a "$folder")" = 700 ] || fail "the folder is not private"
expect 0 'Mapped .*/app-Fresh-' "${cached[@]}" Fresh
also 'others were reused; 0 were not in the image'
also '^initialised$'
expect 0 'app-Fresh-.*image' "$home/bin/siphon-cache" list

mkdir 'other földer'
same_as_without
same_as_without -Dnote=two -Duser.language=de -Duser.country=CH -Djava.io.tmpdir=/nowhere
same_as_without -Xmx200m -XX:ActiveProcessorCount=7 -Dfile.encoding=ISO-8859-1 -Duser.home=/h
same_as_without --add-opens java.base/java.lang=ALL-UNNAMED
same_as_without --add-opens no.such/module=ALL-UNNAMED
await_writers
same_as_without --add-opens java.base/java.lang=ALL-UNNAMED
same_as_without --add-opens no.such/module=ALL-UNNAMED
await_writers
same_as_without --add-opens no.such/module=ALL-UNNAMED
expect 0 'Mapped .*/app-Fresh-' "${cached[@]}" --add-opens no.such/module=ALL-UNNAMED Fresh random
also '^WARNING: Unknown module: no.such'
never 'will do'
expect 0 'No image is used: java.base is patched' "${cached[@]}" --patch-module java.base=none Fresh random
if "$stock_jdk/bin/java" --finalization=disabled -version 2> /dev/null; then same_as_without --finalization=disabled; fi
NOTE=b TZ=Asia/Shanghai LC_ALL=C same_as_without
cd 'other földer' && same_as_without && cd ..
for _ in 1 2 3 4 5 6 7 8; do "$java" -XX:+UseAppCache Fresh random | tail -1; done > draws
[ "$(sed 's/.* //' draws | sort -u | wc -l)" -eq 8 ] || fail "random numbers repeat"
[ "$(sed 's/].*//' draws | sort -u | wc -l)" -gt 1 ] || fail "the salt of sets repeats"

# Changed bytes, with the same size and date; then a changed supertype under unchanged bytes.
write_program() {
  echo "class Base { $1 } class Part extends Base { int own = 7; int id() { return $2; } }

    public class Main { public static void main(String[] a) {
      Base base = new Part(); System.out.println(((Part) base).id() + \" \" + ((Part) base).own + base); } }" > Main.java
  compile -d app Main.java && touch -d 2020-01-01 app/*
}
write_program '' 41
fill -cp app Main
expect 0 '^41 7' "${cached[@]}" -cp app Main
also 'and 3 others were reused'
write_program '' 42
expect 0 '^42 7' "${cached[@]}" -cp app Main
also 'and 2 others were reused'
write_program 'long a = 1, b = 2; public String toString() { return "!"; }' 41
expect 0 '^41 7!$' "${cached[@]}" -cp app Main

# A class that verified in one run is refused in the next, once a class that it relies on changes.
echo 'class Box {} class Item extends Box {} public class User { static Box box() { return new Item(); }
  public static void main(String[] a) { System.out.println(box() != null); } }' > User.java
compile -d app User.java
fill -cp app User
echo 'class Item {}' > Item.java
compile -d app Item.java
expect 1 'VerifyError' "${cached[@]}" -cp app User

# Only a lambda's own name is left out of the hash.
fill LambdaLookalike 1
expect 0 '^Parent..Lambda.2$' "${cached[@]}" LambdaLookalike 2

await_writers
"$home/bin/siphon-cache" clear
fill Fresh
image=$(echo "$folder"/app-Fresh-*.image)
cp "$image" good
printf 'damage' | dd of="$image" bs=1 seek=3000000 conv=notrunc status=none
touch -r good "$image"
expect 0 '^initialised$' "${cached[@]}" Fresh random
also 'is not used: it is damaged'
for size in 5000000 10 0; do
  await_writers
  cp good "$image" && truncate -s $size "$image"
  expect 0 '^initialised$' "${cached[@]}" Fresh random
  also 'is not used: it is damaged'
done
await_writers
cp good "$image"
printf 'stale' | dd of="$image" bs=1 seek=8 conv=notrunc status=none
expect 0 'is not used: it is for another build' "${cached[@]}" Fresh random

await_writers
cp good "$image"
chmod 777 "$folder"
expect 0 'another user can write to it' "${cached[@]}" Fresh random
never 'Mapped .*app-'
chmod 500 "$folder"
expect 0 'Mapped .*app-Fresh' "${cached[@]}" Fresh random
chmod 700 "$folder"
XDG_CACHE_HOME=/proc/none expect 0 '^initialised$' "${cached[@]}" Fresh random

# A limit on file sizes stands for a full disk.
await_writers
"$home/bin/siphon-cache" clear
expect 0 'cannot build .*File too large' prlimit --fsize=2000000 "${cached[@]}" -XX:+FillAppCache Fresh random
[ -z "$(find "$folder" -name '*.image')" ] || fail "a partial image was left"

# What a killed writer leaves is ignored, and trimmed like any image.
head -c 3000000 good > "$image-1.image"
touch -d 2020-01-01 "$image-1.image"
for i in $(seq 20); do "$java" -XX:+UseAppCache Fresh > "out$i" 2>&1 & done
wait
await_writers
[ "$(cksum out* | cut -d' ' -f1 | sort -u | wc -l)" -eq 1 ] || fail "twenty VMs disagree"
expect 0 'Mapped .*app-Fresh' "${cached[@]}" Fresh
sleep 1
fill -XX:AppCacheSize=16m -cp app Main
[ "$(cd "$folder" && echo *.image | cut -c1-9)" = app-Main- ] || fail "not trimmed: $(ls "$folder")"

# What a flag lets pass in one run is still refused in the next.
await_writers
expect 0 'Mapped ' "${cached[@]}" -XX:MaxMetaspaceSize=256m -ea:Fresh Fresh random
never 'bare'
fill -noverify -cp app User
expect 1 'VerifyError' "${cached[@]}" -cp app User
echo 'public class Preview { public static void main(String[] a) {} }' > Preview.java
compile -d app Preview.java
printf '\377\377' | dd of=app/Preview.class bs=1 seek=4 conv=notrunc status=none
fill --enable-preview -cp app Preview
expect 0 'others were reused; 0 were not in the image' "${cached[@]}" --enable-preview -cp app Preview
expect 1 'Preview features are not enabled' "${cached[@]}" -cp app Preview
for preview in '' --enable-preview; do
  expect 0 "^$("$stock_jdk/bin/java" $preview PreviewSwitch)\$" "$java" -XX:-UseAppCache $preview PreviewSwitch
done
await_writers
