#!/usr/bin/env bash
# An image holds nothing of the process that built it or of a program's options, and has read no
# property that a program could still set on HotSpot.
# shellcheck source=tests/scripts/harness.bash
source "$(dirname "$0")/harness.bash"

export XDG_CACHE_HOME=$PWD/cache
cached=("$java" -XX:+UseAppCache -Xlog:cache)
build_image() { "$1/bin/java" -Xlog:cache=debug:stderr:none -XX:BuildImage="$scratch/made.image" -version < /dev/null; }
export -f build_image
export scratch
lacks() { ! grep -rlaF -- "$1" "${@:2}" || fail "'$1' is in an image"; }

# Properties that are set in main.
late() {
  rm -rf dump DUMP_* && mkdir dump
  expect 0 '^fields 1$' "$@" LateProperties dump
  also '^sorted by java.util.Arrays$'
  [ "$(grep -v '^\[' <<< "$output")" = "${on_hotspot:=$output}" ] || fail "$* printed $output, not $on_hotspot"
}
late "$stock_jdk/bin/java"
late "$java" -XX:-UseAppCache -Xlog:cache
also 'Mapped .*/boot.image'
late "${cached[@]}" -XX:+FillAppCache -Djava.naming.security.credentials=FirstMadeUpWord
late "${cached[@]}" -Djava.naming.security.credentials=another -Djdk.other=1 -Dos.name=Other
also 'Mapped .*/app-'

# Whatever else has read a property, HotSpot has initialised before the main class.
mkdir 'made-up-folder' && cd 'made-up-folder' || exit
HOME=/made-up-home CLASSPATH=/made-up-classes LD_LIBRARY_PATH=/made-up-libraries LC_ALL=C \
  JAVA_TOOL_OPTIONS='-Dsun.note=made-up-option -Duser.name=made-up-user -Djava.io.tmpdir=/made-up-tmp' \
  expect 0 'ImmutableCollections calls java/lang/System.nanoTime' bash -c "build_image '$home'"
never 'Not allowed|has failed|has no row'
cd ..
sed -n 's/ reads the property .*//p' <<< "$output" | sort -u > readers
sed -n 's/ will be initialised again//p' <<< "$output" > again
grep -q URLClassPath readers || fail "no reads were recorded"
"$stock_jdk/bin/jar" -cfe fresh.jar Fresh -C "$programs" Fresh.class
for launch in Fresh '-jar fresh.jar'; do
  # shellcheck disable=SC2086  # Two words.
  "$stock_jdk/bin/java" -Xlog:class+init $launch random |
    sed -n "/Initializing 'Fresh'/q; s/.*Initializing '\([^']*\)'.*/\1/p" > early
  too_early=$(grep -vxF -f early -f again readers)
  [ -z "$too_early" ] || fail "with $launch, HotSpot initialises these later: $too_early"
done

# Secrets, and traces of the builder.
lacks made-up made.image
lacks "$home" made.image "$home"/lib/server/*.image
expect 0 'bare image will do: sun.misc.URLClassPath.disableJarChecking' \
  "${cached[@]}" -XX:+FillAppCache -Dsun.misc.URLClassPath.disableJarChecking=SecondMadeUpWord Fresh random
lacks MadeUpWord cache
expect 0 'Building .*app-' "${cached[@]}" -XX:+FillAppCache -Djava.lang.Integer.IntegerCache.high=999 Fresh random
never 'bare'

# Other libraries: one with a class that cannot be loaded safely, one that reads too much in a step of
# the warm-up, and one that does so where it cannot be left out.
cp -a "$home" other
rm other/lib/classlist other/lib/server/*.image
printf '%s\n' java/util/zip/CRC32 java/sql/SQLDataException java/util/zip/Adler32 > other/lib/classlist
expect 0 'Starting again, without 1 of' bash -c 'build_image other'
mv made.image other/lib/server/boot.image
expect 0 'Mapped .*/other/lib/server/boot.image' other/bin/java -XX:-UseAppCache -Xlog:cache Fresh random

warm_up() {
  echo "package siphon; class WarmUp { $1 }" > WarmUp.java
  "$java" -XX:-UseAppCache -m jdk.compiler/com.sun.tools.javac.Main -d other/lib/server WarmUp.java
}
warm_up 'static void unsafe(int round) { new java.math.BigInteger("1"); Boolean.getBoolean("jdk.late"); }'
expect 0 'Starting again, without 2 of' bash -c 'build_image other'
also '^Not allowed: java/math/BigInteger is initialised'
also '^Not allowed: siphon/WarmUp reads the property jdk.late'
rm made.image

# The initialiser stands for the boot of a later update. A new class or property costs it nothing.
warm_up 'static final boolean ON = Boolean.getBoolean("jdk.new.switch");'
expect 0 '^siphon/WarmUp is initialised, and has no row$' bash -c 'build_image other'
mv made.image other/lib/server/boot.image
expect 0 'Mapped .*/boot.image' other/bin/java -XX:-UseAppCache -Xlog:cache -Djdk.new.other=true Fresh random
expect 0 'bare image will do: .* a property that this run is given' \
  other/bin/java -XX:-UseAppCache -Xlog:cache -Djdk.new.switch=true Fresh random
never 'Mapped .*/boot.image'
warm_up 'static final Object KEPT = System.out;'
expect 1 'cannot build .* keeps what was in java/lang/System.out' bash -c 'build_image other'

warm_up 'static {
  System.getenv(); System.currentTimeMillis(); Runtime.getRuntime().availableProcessors(); new java.util.Random();
  Boolean.getBoolean("some.switch"); System.getProperties().keySet(); System.lineSeparator();
  new java.io.File(new java.io.File("a").getAbsolutePath()).exists();
  java.nio.charset.Charset.defaultCharset(); }'
expect 1 'cannot build .* not known to be safe' bash -c 'build_image other'
for read in 'java/lang/ProcessEnvironment calls java/lang/ProcessEnvironment.environ' \
  'siphon/WarmUp calls java/io/File.getAbsolutePath' 'java/util/Random calls java/lang/System.nanoTime' \
  'java/io/UnixFileSystem calls java/io/UnixFileSystem.getBooleanAttributes0' \
  'siphon/WarmUp reads the property some.switch' 'siphon/WarmUp calls java/'{lang/System.currentTimeMillis,\
lang/Runtime.availableProcessors,util/Properties.keySet,lang/System.lineSeparator,nio/charset/Charset.defaultCharset}; do
  also "^Not allowed: $read\$"
done
[ ! -e made.image ] || fail "an unsafe image was written"
rm other/lib/server/boot.image
for _ in whole layerless; do expect 0 '^initialised$' other/bin/java -XX:+FillAppCache Fresh random; done
expect 0 'bare image will do: .* reads the property some.switch' other/bin/java -Xlog:cache Fresh random
also '^initialised$'
