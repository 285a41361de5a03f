#!/usr/bin/env bash
# Options from every source, and their effects.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

expect 0 '^note=line$' env JAVA_TOOL_OPTIONS=-Dnote=tool "$java" -Dnote=line Show note
also '^Picked up JAVA_TOOL_OPTIONS: -Dnote=tool$'
expect 0 '^note=a b$' env "_JAVA_OPTIONS=-Dnote='a b'" "$java" -Dnote=line Show note
expect 0 '^note=jdk$' env JDK_JAVA_OPTIONS=-Dnote=jdk "$java" Show note
echo '-Dnote=file -XX:ActiveProcessorCount=3' > options
expect 0 '^note=file$' "$java" -XX:VMOptionsFile=options Show note processors
also '^processors=3$'
printf '# comment\nActiveProcessorCount=5\n+UseG1GC\n' > flags
expect 0 '^processors=5$' "$java" -XX:Flags=flags Show processors

expect 0 '^asserts=true$' "$java" -ea Show asserts
expect 0 '^asserts=false$' "$java" -ea -da:Show Show asserts
expect 0 '^asserts=true$' "$java" -ea:... Show asserts
expect 0 'bare image will do' "$java" -Xlog:cache -ea:java/util... Show asserts
expect 0 '^opened=false$' "$java" -Djdk.module.addopens.0=java.base/java.lang=ALL-UNNAMED Show opened
expect 0 '^opened=true$' "$java" --add-opens java.base/java.io=ALL-UNNAMED \
  --add-opens=java.base/java.lang=ALL-UNNAMED Show opened
expect 0 '^loader=null$' "$java" "-Xbootclasspath/a:$programs" Show loader

expect 0 ' MaxHeapSize += 67108864 .*\{command line\}' "$java" -Xmx64m -XX:+PrintFlagsFinal -version
# OpenSearch refuses to serve other hosts if this is true.
expect 0 ' UseSerialGC += false' "$java" -XX:+UseG1GC -XX:+PrintFlagsFinal -version
expect 0 '-XX:MaxGCPauseMillis=20 ' "$java" -XX:MaxGCPauseMillis=20 -XX:+PrintCommandLineFlags -version
expect 0 '^note=null$' "$java" -Xunknown -XX:+Unknown -XX:+IgnoreUnrecognizedVMOptions Show note

expect 0 '^\[[0-9.]+s\]\[info\]\[gc\] GC\([0-9]+\) Pause Full' "$java" -verbose:gc Show collect
expect 0 '\[class,load\] Show source' "$java" -verbose:class Show
expect 0 '^collect=done$' "$java" -Xlog:gc:file=gc.log:none Show collect
never Pause
expect 0 '^GC\([0-9]+\) Pause Full' cat gc.log
expect 0 '^Tag sets:.* gc\+age' "$java" -Xlog:help
expect 0 '^baseline code of Show.main' "$java" -Xcomp -XX:PrintCode=Show.main Show
also '  push rbp$'

# The manual's table has the flags that have an effect, and no others.
declared=$(sed -nE 's/^  V\([^,]+,[^,]+, *([A-Za-z0-9]+),.*/\1/p' "$repository/src/base/flags.h" | sort)
# shellcheck disable=SC2016  # Those backquotes are Markdown's.
described=$(sed -nE '/^## Flags/,/^## Older/s/^\| `([A-Za-z0-9]+)` \|.*/\1/p' \
  "$repository/docs/options.md" | sort)
grep -qx MaxHeapSize <<< "$declared" || fail "found no flags in flags.h"
diff <(echo "$declared") <(echo "$described") || fail "docs/options.md differs from flags.h"

# Nor is any of them only declared. The list of ineffective options does not count as a reader.
members=$(sed -nE 's/^  V\([^,]+, *([a-z0-9_]+),.*/flags.\1/p' "$repository/src/base/flags.h" | sort)
readers=$(grep -rhoE 'flags\.[a-z0-9_]+' "$repository/src" --exclude='*_test.cc' \
  --exclude=ineffective_options.cc | sort -u)
grep -qx flags.max_heap_size <<< "$members" || fail "found no members in flags.h"
unread=$(comm -23 <(echo "$members") <(echo "$readers"))
[ -z "$unread" ] || fail "nothing reads $unread"
