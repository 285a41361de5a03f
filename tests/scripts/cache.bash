# What the tests of the application cache share, beside the harness.
# shellcheck disable=SC2034  # The tests use these variables.
# shellcheck source=harness.bash
source "$(dirname "${BASH_SOURCE[0]}")/harness.bash"

export XDG_CACHE_HOME=$PWD/cache
folder=$XDG_CACHE_HOME/siphon

compile() { "$stock_jdk/bin/javac" -J-XX:TieredStopAtLevel=1 -XDstringConcat=inline "$@" || fail "javac $*"; }
await_writers() { for lock in "$folder"/*.{builds,saves}; do [ ! -f "$lock" ] || flock "$lock" true; done; }
clear_cache() { await_writers && "$home/bin/siphon-cache" clear; }
