#!/usr/bin/env bash
# Classes and names that come and go leave no symbols or metadata behind.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

# Compiled code and profiles would count as metadata too.
expect 0 'text alone brings unloading: true' "$java" -Xint -XX:MetaspaceSize=2m -Xms512m Turnover
also 'idle loaders are unloaded: true'
for kind in forName findStatic loader hidden proxy constraint refusal newRefusal newPackage \
  violation duplicate; do
  also "^$kind is flat"
done
