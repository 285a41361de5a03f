# What the script tests share. A test is run as `bash tests/scripts/NAME.sh BUILD_FOLDER [VERSION]`,
# where a version picks one of the build's other JDKs. It works in an empty folder, and fails if any
# of its expectations did.
# shellcheck disable=SC2034  # The tests use these variables.
set -u

repository=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$(realpath "$1")
home=$build/${2:+$2/}jdk
java=$home/bin/java
stock_jdk=$(dirname "$(readlink "$home/release")")
feature=$(sed -nE 's/^JAVA_VERSION="([0-9]+).*/\1/p' "$home/release")
programs=$build/script_programs

unset JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS
export CLASSPATH=$programs LC_ALL=C.UTF-8
# No cache folder can be made there, so no image is left behind and none is built in the background.
export XDG_CACHE_HOME=/dev/null
ulimit -c 0
failures=0
scratch=$(mktemp -d)
cd "$scratch" || exit
trap 'code=$?; rm -rf "$scratch"; exit $((code != 0 || failures > 0))' EXIT

fail() {
  echo "FAILED: $*"
  failures=$((failures + 1))
}

# expect CODE PATTERN COMMAND...: the command exits with CODE, and a line of its output (of either
# stream) matches the extended regular expression. The output stays in $output.
expect() {
  local wanted=$1 pattern=$2 code=0
  shift 2
  output=$(timeout 120 "$@" 2>&1) || code=$?
  [ $code -eq "$wanted" ] || fail "$* exited with $code, not $wanted"
  also "$pattern"
}

# The last command's output has, or lacks, a line that matches.
also() { grep -qE -- "$1" <<< "$output" || fail "no line matches '$1' in:"$'\n'"$output"; }
never() { ! grep -qE -- "$1" <<< "$output" || fail "a line matches '$1' in:"$'\n'"$output"; }
