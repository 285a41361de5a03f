#!/usr/bin/env bash
# The JDK's tools, run by Siphon's launchers.
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

bin=$home/bin
expect 0 Siphon "$bin/javac" -J-version
echo "-d ours $repository/examples/Tour.java" > arguments
expect 0 '^$' "$bin/javac" @arguments
"$stock_jdk/bin/javac" -d stock "$repository/examples/Tour.java"
diff -r ours stock || fail "javac wrote other bytes than on HotSpot"
expect 0 'adding: Tour.class' "$bin/jar" cvf tour.jar -C ours .
expect 0 'static boolean isPrime\(int\)' "$bin/javap" -cp tour.jar Tour
expect 0 'tour.jar -> java.base' "$bin/jdeps" -s tour.jar
expect 0 'Generating .*Hello.html' "$bin/javadoc" -d doc "$repository/examples/Hello.java"
expect 0 'Generating 256 bit EC' "$bin/keytool" -genkeypair -keyalg EC -dname CN=test \
  -keystore keys -storepass throwaway
printf 'System.out.println(6 * 7)\n/exit\n' > snippets
expect 0 '^42$' "$bin/jshell" "-J-Djava.util.prefs.userRoot=$scratch" snippets
