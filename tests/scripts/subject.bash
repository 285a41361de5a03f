# Runs programs/Subject.java for the stock JDK's tools to look at.
# shellcheck source=harness.bash
source "$(dirname "${BASH_SOURCE[0]}")/harness.bash"

# start_subject [VM flags]: sets $pid. The subject ends with stop_subject, or with the test.
start_subject() {
  rm -f ready input
  mkfifo input
  "$java" "$@" Subject first second < input > subject.out &
  pid=$!
  exec 9> input
  until [ -e ready ]; do
    kill -0 $pid || exit
    sleep 0.05
  done
}

stop_subject() {
  exec 9>&-
  wait "$pid" || fail "the subject exited with $?"
}

# The tools start sooner with less of HotSpot.
tool_flags=(-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)
# tool CODE PATTERN NAME ARGUMENTS...
tool() { expect "$1" "$2" "$stock_jdk/bin/$3" "${tool_flags[@]}" "${@:4}"; }
jcmd() { tool 0 "$1" jcmd "$pid" "${@:2}"; }
