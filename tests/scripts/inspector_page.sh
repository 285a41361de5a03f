#!/usr/bin/env bash
# Drives the inspector's page in Chromium. With SCREENSHOTS set to a folder, it saves each view.
# also on: 25
set -eu
build=$(realpath "$1")
export SIPHON_HOME=$build/${2:+$2/}jdk CLASSPATH=$build/script_programs XDG_CACHE_HOME=/dev/null
cd "$(dirname "$0")/../../src/inspector/page"
exec node_modules/.bin/playwright test --output "$SIPHON_HOME/../playwright" views "${@:3}"
