#!/usr/bin/env bash
# Each mistake is refused by name, with exit code 1.
# also on: 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

refuses() {
  local pattern=$1
  shift
  expect 1 "$pattern" "$java" "$@" Show
}
refuses "Did you mean 'MaxHeapSize=<value>'" -XX:MaxHepSize=1g
refuses 'Unrecognized option: -Xfast' -Xfast
refuses MaxMetaspaceSize -XX:MaxPermSize=64m
refuses 'Invalid maximum heap size: -Xmx1gb' -Xmx1gb
refuses 'Invalid maximum heap size' -Xmx99999999999t
refuses '[Hh]eap' -Xms128m -Xmx64m
expect 0 'warning: MaxHeapSize .* 32-bit references' "$java" -Xmx64g -version
expect 0 'warning: MaxNewSize .*; using 49152k' "$java" -Xmx64m -Xmn64m -version
expect 0 'warning: ReservedCodeCacheSize' "$java" -XX:ReservedCodeCacheSize=1m -version
refuses 'stack size specified is too small' -Xss100k
refuses 'SurvivorRatio=0 is outside' -XX:SurvivorRatio=0
refuses 'Multiple garbage collectors' -XX:+UseG1GC -XX:+UseZGC
refuses UnlockExperimentalVMOptions -XX:G1NewSizePercent=5
refuses "Invalid tag 'cg'" -Xlog:cg
refuses "Error opening log file 'absent/gc.log'" -Xlog:gc:absent/gc.log
refuses "options file 'absent'" -XX:VMOptionsFile=absent
refuses 'Module absent not found' --add-modules absent
expect 1 'Unmatched quote in JAVA_TOOL_OPTIONS' env "JAVA_TOOL_OPTIONS=-Da='b" "$java" Show

expect 1 'ClassNotFoundException: Absent' "$java" Absent
head -c 200 "$programs/Show.class" > Show.class
refuses ClassFormatError -cp .
cp "$programs/Show.class" Other.class
expect 1 'wrong name' "$java" -cp . Other
