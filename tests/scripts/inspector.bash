# What the tests of the inspector's API share, beside the harness.
# shellcheck disable=SC2034  # The tests use these variables.
# shellcheck source=harness.bash
source "$(dirname "${BASH_SOURCE[0]}")/harness.bash"

await() {
  for _ in {1..600}; do
    "$@" && return
    sleep 0.05
  done
  fail "waited in vain for: $*"
}
# Starts a program whose input is our descriptor 9, and waits for its file `ready`.
start_subject() {
  rm -f input ready
  mkfifo input
  "$java" "$@" < input > subject.out &
  pid=$!
  exec 9> input
  await test -e ready
}
attach() {
  rm -f url
  "$home/bin/siphon-inspect" "$@" <&0 > url 9>&- &
  inspector=$!
  await grep -qs http url
  url=$(grep -o 'http.*' url)
  # Without it curl would take a request's path for the name of a host.
  [ -n "$url" ] || exit
}
ask() { curl --silent --noproxy '*' "${@:2}" "${url}api/v1/$1"; }
# get REQUEST PATTERN, and post likewise.
get() { output=$(ask "$1"); also "$2"; }
post() { output=$(ask "$1" -X POST); also "$2"; }
answers() { ask "$1" | grep -qE "$2"; }
# The number after the first match of the pattern in the last output.
number() { grep -oP "$1\\K-?[0-9]+" <<< "$output" | head -1; }
# Of the class with the shortest name that holds the text.
class_id() {
  ask "classes?filter=$1" | grep -oP '"classId":\K[0-9]+,"class":"[^"]*' |
    awk -F, '!best || length($2) < best { best = length($2); id = $1 } END { print id }'
}
thread_id() { ask threads | grep -oP '"threadId":\K[0-9]+(?=,"name":"'"$1)"; }
