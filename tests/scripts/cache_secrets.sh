#!/usr/bin/env bash
# The cache holds nothing that a program had only in memory, and only its owner can read it.
# shellcheck source=tests/scripts/cache.bash
source "$(dirname "$0")/cache.bash"

export WORD=OpenSesame4Ali40 KEY=5ec2e7c0ffee1234 SIZE=7654321
lacks() { ! LC_ALL=C grep -rlaP "$2" "$XDG_CACHE_HOME" || fail "the cache has $1"; }

mkdir -p "$folder"
chmod 755 "$folder"
for old in app-Old-0123456789abcdef.{image,code} boot-0123456789abcdef.image; do echo "$WORD" > "$folder/$old"; done
umask 0

wanted=$("$java" -Xint Secretive | tail -1)
for _ in image code reuse; do
  expect 0 "^$wanted\$" "$java" -XX:+FillAppCache -Xbatch -XX:+PrintCompilation \
    "-Djava.naming.security.credentials=$WORD" "-Djdk.http.auth.password=$WORD" Secretive "$WORD"
done
also '^reused +Secretive.ofClassFile'
also '^optimized +Secretive.ofStatics'
lacks 'the word' "${WORD:1}"
lacks 'the key' '\x34\x12\xee\xff\xc0\xe7\xc2\x5e'
lacks "the array's length" '\xb1\xcb\x74\x00'
KEY=77 SIZE=5 expect 0 "^$(KEY=77 SIZE=5 "$java" -Xint Secretive | tail -1)\$" "$java" -Xbatch Secretive

printf 'String typed = "%s"; Runnable r = () -> System.out.println("%s" + typed); r.run();\n/exit\n' \
  "$WORD" "$WORD" > typed.jsh
for _ in image code; do
  expect 0 "^$WORD$WORD\$" "$home/bin/jshell" -J-XX:+FillAppCache "-J-Djava.util.prefs.userRoot=$PWD" \
    --execution local typed.jsh
done
lacks 'what was typed into jshell' "$WORD"

expect 0 '^done$' "$java" -XX:+FillAppCache --add-opens java.base/java.util=ALL-UNNAMED \
  --add-opens java.sql/java.sql=ALL-UNNAMED Leaky "$stock_jdk/lib/jrt-fs.jar"
compgen -G "$folder/app-Leaky*.image" > /dev/null || fail "Leaky got no image"
lacks "a code source's URL, or a class that was defined in the library's package" "$WORD"

# A password with a space in it, and no quotes.
expect 1 'Could not find' "$java" -XX:+FillAppCache "-XX:SharedArchiveFile=$home/lib/server/boot.image" \
  -Dpassword=open "$WORD" Secretive
! compgen -G "$folder/*$WORD*" || fail "a file is named after a word of the command"

[ "$(stat -c %a "$folder")" = 700 ] || fail "the folder is not private"
[ "$(stat -c %a "$folder"/* | sort -u)" = 600 ] || fail "not private: $(ls -l "$folder")"

if [ "$(id -u)" -eq 0 ]; then
  mkdir -p bare furnished/.cache
  chown -R nobody bare furnished
  for other in bare furnished; do
    expect 0 "another user's folder" env -u XDG_CACHE_HOME "HOME=$PWD/$other" "$java" -XX:+FillAppCache -Xlog:cache Fresh
  done
  [ -z "$(find bare furnished -user root)" ] || fail "root left files in another user's home"
fi
