#!/usr/bin/env bash
# Classes and names that come and go leave no symbols or metadata behind.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

# Compiled code and profiles would count as metadata too.
expect 0 'text alone brings unloading: true' "$java" -Xint \
  --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED Turnover
for kind in forName findStatic loader hidden proxy constraint refusal; do
  also "^$kind is flat"
done
