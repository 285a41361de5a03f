#!/usr/bin/env bash
# Each way of installing gives a home that runs a jar wherever it lies.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

"$stock_jdk/bin/jar" --create --file show.jar --main-class Show -C "$programs" Show.class
runs_from() {
  expect 0 "^java.home=$2\$" "$1" -jar show.jar java.home maps
  never "$build/([0-9]+/)?jdk/"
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
expect 0 '^javac ' deb/usr/lib/siphon/bin/javac --version
[ ! -e deb/usr/bin/java ] || fail "the package takes the name java"
DPKG_ROOT=$scratch/deb deb/DEBIAN/prerm remove
[ -z "$(find deb/usr/lib -type l -o -name javac)" ] || fail "removing the package leaves files"

# A run-time in another place, which then changes its version, and then goes away.
mkdir -p other/bin
ln -s "$stock_jdk"/{conf,lib} other/
ln -s "$stock_jdk/bin/keytool" other/bin/
cp "$stock_jdk/release" other/
expect 0 "now uses Java $feature.* in $scratch/other" "$moved/bin/siphon-use-jdk" other
runs_from "$moved/bin/java" "$moved"
[[ -x $moved/bin/keytool && ! -e $moved/bin/javac ]] || fail "the launchers are not the run-time's"
echo 'JAVA_VERSION="22.0.1"' > other/release
expect 1 'needs OpenJDK 17, 21 or 25.* Java 22.0.1' "$moved/bin/java" -version
also siphon-use-jdk
expect 1 'is Java 22.0.1' "$moved/bin/siphon-use-jdk" other
rm -r other
expect 1 'needs OpenJDK 17' "$moved/bin/java" -version
also siphon-use-jdk

# The build's last JDK, as conda lays it out. The first run under it starts from an image.
releases=("$build"/jdk/release "$build"/*/jdk/release)
[ -e "${releases[-1]}" ] || unset 'releases[-1]'
mkdir -p conda/lib
ln -s "$(dirname "$(readlink "${releases[-1]}")")" conda/lib/jvm
expect 0 "now uses .* in $scratch/conda/lib/jvm" "$moved/bin/siphon-use-jdk" conda
runs_from "$moved/bin/java" "$moved"
expect 0 '^javac ' "$moved/bin/javac" --version
if [ -e "$(dirname "${releases[-1]}")/lib/server/boot.image" ]; then
  expect 0 "Mapped $moved/lib/server/boot.image" "$moved/bin/java" -Xlog:cache -version
fi
