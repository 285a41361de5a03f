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

# A multi-release jar, with the classes of the newest version that this JDK reads.
clear_cache
version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
mkdir -p "versioned/META-INF/versions/$version"
cp classes/* "versioned/META-INF/versions/$version"
printf 'Multi-Release: true\n' > manifest
jar cfm versioned.jar manifest Main.java
jar uf versioned.jar -C versioned META-INF/versions
expect 0 '^780$' "$java" -XX:+FillAppCache -cp versioned.jar Main
all_reused -cp versioned.jar Main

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

# HotSpot's AOT cache, in one step and in two.
expect 0 '^780$' "$java" -XX:AOTCacheOutput=one.aot -jar first/all-1.1.jar
all_reused -XX:AOTCache=one.aot -jar first/all-1.1.jar
expect 0 '^780$' "$java" -XX:AOTMode=record -XX:AOTConfiguration=two.conf -jar first/all-1.1.jar
expect 0 '' "$java" -XX:AOTMode=create -XX:AOTConfiguration=two.conf -XX:AOTCache=two.aot -cp first/all-1.1.jar
never '780|Usage'
all_reused -XX:AOTMode=on -XX:AOTCache=two.aot -jar first/all-1.1.jar
expect 0 'Mapped .*boot.image' "$java" -Xlog:cache -XX:AOTMode=off -XX:AOTCache=two.aot -jar first/all-1.1.jar
expect 0 '^780$' "$java" -XX:AOTCache=absent.aot -jar first/all-1.1.jar
expect 1 'Cannot read the AOT cache absent.aot' "$java" -XX:AOTMode=on -XX:AOTCache=absent.aot -version
expect 1 'Cannot make x.aot from absent' "$java" -XX:AOTMode=create -XX:AOTConfiguration=absent -XX:AOTCache=x.aot
expect 1 'needs AOTConfiguration' "$java" -XX:AOTMode=record -version
expect 1 'is none of' "$java" -XX:AOTMode=fast -version

# An archive is made by itself if it does not fit, and only then.
automatic=(-XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=auto.jsa -jar first/all-1.1.jar)
echo 'of another VM' > auto.jsa
expect 0 '^780$' "$java" "${automatic[@]}"
made=$(stat -c %i auto.jsa)
all_reused "${automatic[@]}"
[ "$(stat -c %i auto.jsa)" = "$made" ] || fail "a fitting archive was written again"
