#!/usr/bin/env bash
# Root's tools reach the VM of another user.
# shellcheck source=subject.bash
source "$(dirname "$0")/subject.bash"

nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
if [ "$(id -u)" != 0 ] || ! "${nobody[@]}" test -x "$java"; then
  echo 'This needs root, and a build folder that others can read.'
  exit 77
fi
chmod 1777 .
launcher=$java
as_nobody() { exec "${nobody[@]}" "$launcher" "$@"; }
java=as_nobody

start_subject -Xmx40m
expect 0 '^65534$' stat -c %u "/proc/$pid"
jcmd "^JDK $feature" VM.version
expect 0 '^65534 600$' stat -c '%u %a' "/tmp/.java_pid$pid"
stop_subject
