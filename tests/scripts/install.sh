#!/usr/bin/env bash
# Each way of installing gives a home that runs a jar wherever it lies.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

"$stock_jdk/bin/jar" --create --file show.jar --main-class Show -C "$programs" Show.class
runs_from() {
  expect 0 "^java.home=$2\$" "$1" -jar show.jar java.home maps
  never "$build/"
}

cmake --install "$build" --prefix "$scratch/prefix" > /dev/null
runs_from prefix/bin/siphon "$scratch/prefix/lib/siphon"
expect 0 'Frames.add' prefix/bin/siphon-inspect --trace Frames.add -- \
  -cp prefix/lib/siphon/lib/inspector Frames < <(sleep 2)

"$repository/packaging/make-packages" "$build" packages > /dev/null
mkdir '新 place'
tar -xzf packages/*.tar.gz -C '新 place' --strip-components=1
moved="$scratch/新 place"
runs_from "$moved/bin/java" "$moved"

dpkg-deb --raw-extract packages/*.deb deb
DPKG_ROOT=$scratch/deb deb/DEBIAN/postinst configure > /dev/null
runs_from deb/usr/bin/siphon "$scratch/deb/usr/lib/siphon"
[ ! -e deb/usr/bin/java ] || fail "the package takes the name java"
DPKG_ROOT=$scratch/deb deb/DEBIAN/prerm remove
[ -z "$(find deb/usr/lib -type l)" ] || fail "removing the package leaves links"

# A JDK in another place, which then changes its version, and then goes away.
mkdir other
ln -s "$stock_jdk"/{conf,lib} other/
cp "$stock_jdk/release" other/
expect 0 "now uses Java 17.* in $scratch/other" "$moved/bin/siphon-use-jdk" other
runs_from "$moved/bin/java" "$moved"
echo 'JAVA_VERSION="22.0.1"' > other/release
expect 1 'needs OpenJDK 17, 21 or 25.* Java 22.0.1' "$moved/bin/java" -version
also siphon-use-jdk
expect 1 'is Java 22.0.1' "$moved/bin/siphon-use-jdk" other
rm -r other
expect 1 'needs OpenJDK 17' "$moved/bin/java" -version
also siphon-use-jdk
expect 0 'now uses' "$moved/bin/siphon-use-jdk" "$stock_jdk"
runs_from "$moved/bin/java" "$moved"
