#!/usr/bin/env bash
# Runs one compiled test of tests/java, and compares its standard output with NAME.expected and its
# exit code with that of its `// exit:` line. Its `// flags:` come last, and so win.
# usage: run_java_test.sh JAVA CLASS_FOLDER SOURCE [VM flags]
set -uo pipefail

java=$1 classes=$2 source=$3
shift 3
read -ra own_flags < <(sed -n '1,5s|^// flags:||p' "$source")
read -r expected_exit < <(sed -n '1,5s|^// exit:||p' "$source")

# NAME.21.expected is for a library of that version or later.
feature=$(sed -nE 's/^JAVA_VERSION="([0-9]+).*/\1/p' "$(dirname "$java")/../release")
expected=${source%.java}.expected
for file in "${source%.java}".[0-9]*.expected; do
  since=${file%.expected}
  if [ -e "$file" ] && [ "${since##*.}" -le "$feature" ]; then expected=$file; fi
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS
export LC_ALL=C.UTF-8
# No cache folder can be made there, so no image is left behind and none is built in the background.
export XDG_CACHE_HOME=/dev/null
command=("$java" "$@" "${own_flags[@]}" -cp "$classes" "$(basename "$source" .java)")
# -agentlib looks for a test's agent by this variable.
if [[ ${own_flags[*]} = *-agentlib* && $* =~ -Djava.library.path=([^ ]+) ]]; then
  export LD_LIBRARY_PATH=${BASH_REMATCH[1]}
fi
runs=1
if [[ $* = *+FillAppCache* ]]; then
  # The first run leaves an image, the second leaves code, and the third uses that.
  XDG_CACHE_HOME=$scratch runs=3
fi

for run in $(seq $runs); do
  mkdir "$scratch/$run" && cd "$scratch/$run" || exit
  "${command[@]}" > ../out 2> ../err < /dev/null
  actual_exit=$?
  diff -u "$expected" ../out && [ $actual_exit -eq "${expected_exit:-0}" ] && continue
  echo "exit code $actual_exit, expected ${expected_exit:-0}, from run $run of: ${command[*]}"
  head -n 200 ../err
  exit 1
done
