#!/usr/bin/env bash
# The cache follows classes wherever on disk they lie, and an archive holds an image.
# shellcheck source=tests/scripts/cache.bash
source "$(dirname "$0")/cache.bash"

jar() { "$stock_jdk/bin/jar" -J-XX:TieredStopAtLevel=1 "$@" || fail "jar $*"; }
all_reused() {
  expect 0 '^780$' "$java" -Xlog:cache "$@"
  also 'and 4[0-9] others were reused; [0-4] were not'
  await_writers
}

for i in {0..39}; do echo "class Part$i { static int id() { return $i; } }"; done > Parts.java
echo "public class Main { public static void main(String[] a) {
  System.out.println($(printf 'Part%d.id() + ' {0..39}) 0); } }" > Main.java
compile -d classes Main.java Parts.java
mkdir first 'sécond place'
jar cfe first/main-1.0.jar Main -C classes Main.class
(cd classes && jar cf ../first/parts.jar Part*)
jar cf 'sécond place/extra.jar' Main.java

expect 0 '^780$' "$java" -cp first/main-1.0.jar:first/parts.jar Main
await_writers
mv first/* 'sécond place'
all_reused -cp 'sécond place/extra.jar:sécond place/parts.jar:sécond place/main-1.0.jar' Main
all_reused -cp classes Main

# The builder finds the classes again in a folder with an odd name, and under a jar's new version.
clear_cache
jar cfe 'sécond place/all-1.0.jar' Main -C classes .
expect 0 '^780$' "$java" -XX:+FillAppCache -jar 'sécond place/all-1.0.jar'
mv 'sécond place/all-1.0.jar' first/all-1.1.jar
all_reused -jar first/all-1.1.jar

# An image build trains with one flag, copies the file, and runs with another.
export XDG_CACHE_HOME=/dev/null
expect 0 '^780$' "$java" -XX:ArchiveClassesAtExit=trained.jsa -jar first/all-1.1.jar
mv trained.jsa shipped.jsa
all_reused -XX:SharedArchiveFile=shipped.jsa -jar first/all-1.1.jar
expect 0 '^780$' "$java" -Xint -XX:ArchiveClassesAtExit=plain.jsa -jar first/all-1.1.jar
expect 0 '^780$' "$java" -XX:SharedArchiveFile=plain.jsa -jar first/all-1.1.jar
expect 0 '^780$' "$java" -XX:SharedArchiveFile=Main.java -jar first/all-1.1.jar
expect 0 '' "$java" -Xshare:dump -XX:SharedArchiveFile=base.jsa
expect 0 'Mapped base.jsa' "$java" -Xlog:cache -XX:SharedArchiveFile=base.jsa -jar first/all-1.1.jar
