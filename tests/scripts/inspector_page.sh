#!/usr/bin/env bash
# Drives the inspector's page in Chromium. With SCREENSHOTS set to a folder, it saves each view.
set -eu
SIPHON_HOME=$(realpath "$1")/jdk
CLASSPATH=$(realpath "$1")/script_programs
export SIPHON_HOME CLASSPATH XDG_CACHE_HOME=/dev/null
cd "$(dirname "$0")/../../src/inspector/page"
exec node_modules/.bin/playwright test --output "$SIPHON_HOME/../playwright" views "${@:2}"
