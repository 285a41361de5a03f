#!/usr/bin/env bash
# Agents written in Java: the ways to load one, the ways to fail, and what the cache does with them.
# shellcheck source=tests/scripts/cache.bash
source "$(dirname "$0")/cache.bash"

export WORD=OpenSesame4
# pack JAR LINES...: Weaver, with those lines in its manifest.
pack() {
  printf '%s\n' "${@:2}" 'Can-Retransform-Classes: true' > manifest
  "$home/bin/jar" -J-XX:-UseAppCache cfm "$1" manifest -C "$programs" Weaver.class -C "$programs" Woven.class || fail "jar $1"
}
pack agent.jar 'Premain-Class: Weaver' 'Agent-Class: Weaver'
pack launched.jar 'Main-Class: Weaver' 'Launcher-Agent-Class: Weaver'
pack booted.jar 'Premain-Class: Weaver' 'Boot-Class-Path: woven.jar'
pack nameless.jar
"$home/bin/jar" -J-XX:-UseAppCache cf woven.jar -C "$programs" Woven.class
changed="^Woven is $WORD, $WORD\$"
unchanged='^Woven is as compiled, as compiled$'

plain=("$java" -XX:-UseAppCache -XX:+FillAppCache)
expect 0 "$changed" "${plain[@]}" -javaagent:agent.jar=swap Weaver show
JAVA_TOOL_OPTIONS=-javaagent:agent.jar=swap expect 0 "$changed" "${plain[@]}" Weaver show
expect 0 "$changed" "${plain[@]}" --limit-modules java.base -javaagent:agent.jar=swap Weaver show
expect 0 "$changed" "${plain[@]}" -jar launched.jar show
expect 0 "$changed" "${plain[@]}" -Djdk.attach.allowAttachSelf Weaver show attach retransform show
also "$unchanged"
expect 0 '^its loader is null$' "${plain[@]}" -javaagent:agent.jar=watch Weaver boot retransform show
also "$changed"
expect 0 '^its loader is null$' "${plain[@]}" -javaagent:booted.jar=watch Weaver boot

expect 1 'Error opening zip file or JAR manifest missing : missing.jar' "${plain[@]}" -javaagent:missing.jar Weaver
also '^agent library failed.*: instrument$'
expect 1 '^Failed to find Premain-Class manifest attribute in nameless.jar' "${plain[@]}" -javaagent:nameless.jar Weaver
expect 134 'premain fails' "${plain[@]}" -javaagent:agent.jar=fail Weaver
also '^FATAL ERROR in native method: processing of -javaagent failed'
expect 0 "$unchanged" "${plain[@]}" -javaagent:agent.jar=throw Weaver show
expect 1 'java.lang.ClassFormatError: Truncated class file' "${plain[@]}" -javaagent:agent.jar=break Weaver show

# The first run leaves an image, the second leaves code, and the third uses that.
cached=("$java" -XX:+FillAppCache -Xbatch -Xlog:cache)
for _ in image code reuse; do
  expect 0 'invitees: 0 .* true$' "${cached[@]}" -javaagent:agent.jar=library Weaver library show
  also "$unchanged"
  also 'Collectors was shown'
  never 'was missed'
done
also ' [1-9][0-9]{2,} others were reused'
also ' [1-9][0-9]* optimized methods were reused'
expect 0 'parties = 0 .* false$' "${cached[@]}" -javaagent:agent.jar=watch Weaver library show
never 'was missed'
for _ in image code; do
  expect 0 "$changed" "${cached[@]}" -javaagent:agent.jar=swap Weaver show
  expect 0 "$changed" "${cached[@]}" -javaagent:agent.jar=watch Weaver retransform show
  expect 0 "$changed" "${cached[@]}" -Djdk.attach.allowAttachSelf Weaver show attach retransform show
  also "$unchanged"
done
# The image has loaded SimpleDateFormat before these agents arrive.
late=("${cached[@]}" -Djdk.attach.allowAttachSelf)
for _ in image code; do
  expect 0 '^Unheard-of code character' "${late[@]}" -Doption=library Weaver attach date
  expect 0 '^Illegal pattern character' "${late[@]}" -Doption=watch Weaver attach date
done
expect 0 'change to java.text.SimpleDateFormat is dropped' "${late[@]}" -Doption=reshape Weaver attach date
also '^Illegal pattern character'
# A jar's own agent gets the image for agents.
expect 0 '^Illegal pattern character' "${plain[@]}" -Doption=reshape -jar launched.jar date library
never 'is dropped|was missed'
expect 0 "$unchanged" "${cached[@]}" -javaagent:agent.jar=watch Weaver show
expect 0 "$unchanged" "${cached[@]}" Weaver show
! LC_ALL=C grep -rla "$WORD" "$XDG_CACHE_HOME" || fail "the cache has what the agent wrote"
