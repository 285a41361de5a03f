#!/usr/bin/env bash
# The VM runs in a run-time image that jlink has compressed.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

# Level 1 shares strings and level 2 deflates. Compressing one package keeps jlink quick.
for level in 1 2; do
  "$stock_jdk/bin/jlink" -J-XX:TieredStopAtLevel=1 --add-modules java.base \
    --compress="$level:filter=/java.base/java/util/*" --output linked
  rm linked/lib/server/*
  cp "$home/lib/server/libjvm.so" linked/lib/server
  expect 0 '^initialised$' linked/bin/java -showversion Fresh random
  also Siphon
  rm -r linked
done
