#!/usr/bin/env bash
# The JDK's tools, run by Siphon's launchers.
# also on: 25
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
expect 0 'Generating [0-9]+.bit EC' "$bin/keytool" -genkeypair -keyalg EC -dname CN=test \
  -keystore keys -storepass throwaway
printf 'System.out.println(6 * 7)\n/exit\n' > snippets
expect 0 '^42$' "$bin/jshell" "-J-Djava.util.prefs.userRoot=$scratch" snippets

expect 1 'jhsdb does not work with Siphon' "$bin/jhsdb" jstack
for launcher in "$stock_jdk"/bin/*; do
  [ -x "$bin/${launcher##*/}" ] || fail "there is no ${launcher##*/}"
done
for launcher in "$bin"/*; do
  [[ -x $stock_jdk/bin/${launcher##*/} || ${launcher##*/} == siphon* ]] || fail "$launcher has no tool"
done
expect 0 'This is jdb version' "$bin/jdb" -version
expect 0 '^  --siphon ' "$bin/jlink" --list-plugins
expect 0 "^$feature" "$bin/jpackage" --version
expect 0 ' jdk.jcmd/sun.tools.jps.Jps$' "$bin/jps" -l
expect 1 'usage: jstatd' "$bin/jstatd" -x
expect 1 'not a number' "$bin/rmiregistry" port
[ "$feature" -lt 21 ] || expect 0 "^jwebserver $feature" "$bin/jwebserver" --version
[ "$feature" -lt 25 ] || expect 0 'no restricted methods' "$bin/jnativescan" --class-path tour.jar
