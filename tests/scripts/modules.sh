#!/usr/bin/env bash
# Where classes come from, and what modules and a security manager let them see.
# also on: 25
# shellcheck source=tests/scripts/harness.bash
source "$(dirname "$0")/harness.bash"

put() { mkdir -p "$(dirname "$1")" && echo "$2" > "$1"; }
compile() { "$stock_jdk/bin/javac" -J-XX:TieredStopAtLevel=1 -nowarn "$@" || fail "javac $*"; }

put src/lib/module-info.java 'module lib {}'
put src/lib/inner/Tool.java 'package inner; public class Tool { public static int id() { return 7; } }'
put src/app/module-info.java 'module app {}'
put src/app/start/Main.java 'package start; public class Main {
  public static void main(String[] args) { System.out.println("id " + inner.Tool.id()); } }'
reads=(--add-reads app=lib)
exports=(--add-exports lib/inner=app)
compile -d modules --module-source-path src -m lib,app "${reads[@]}" "${exports[@]}"

app=(-p modules --add-modules lib -m app/start.Main)
expect 1 'because module app does not read module lib$' "$java" "${exports[@]}" "${app[@]}"
expect 1 'because module lib does not export inner to module app$' "$java" "${reads[@]}" "${app[@]}"
expect 0 '^id 7$' "$java" "${reads[@]}" "${exports[@]}" "${app[@]}"
classic=(-p modules --add-modules lib -cp modules/app)
expect 1 'does not export inner to unnamed module @0x' "$java" "${classic[@]}" start.Main
expect 0 '^id 7$' "$java" --add-exports lib/inner=ALL-UNNAMED "${classic[@]}" start.Main

put patch/java/util/Extra.java 'package java.util; public class Extra {}'
compile --patch-module java.base=patch -d patched patch/java/util/Extra.java
put Where.java 'public class Where {
  public static void main(String[] args) throws Exception {
    if (args[0].equals("direct")) System.out.println(sun.misc.Unsafe.ADDRESS_SIZE);
    Class<?> found = Class.forName(args[0]);
    System.out.println(found.getClassLoader() + " " + found.getModule().getName() + " "
        + found.getPackage());
  } }'
compile -d classes Where.java 2> /dev/null
rm modules/lib/module-info.class
"$stock_jdk/bin/jar" cf 'my lib.jar' -C modules/lib .
"$stock_jdk/bin/jar" cf patch.jar -C patched .
where=(-cp classes Where)

for path in modules/lib 'absent:Where.java:my lib.jar'; do
  expect 0 '^null null package inner$' "$java" "-Xbootclasspath/a:$path" "${where[@]}" inner.Tool
done
for path in patched patch.jar; do
  expect 0 '^null java.base package java.util$' \
    "$java" -verbose:class --patch-module "java.base=$path" "${where[@]}" java.util.Extra
  also "java.util.Extra source: $path$"
  also 'java.lang.Object source: jrt:/java.base$'
done
# An appended path cannot add to a module's package.
expect 1 'ClassNotFoundException: java.util.Extra' \
  "$java" -Xbootclasspath/a:patched "${where[@]}" java.util.Extra
[ "$feature" -ge 25 ] || expect 1 'access denied .*accessClassInPackage.sun.misc' \
  "$java" -Djava.security.manager "${where[@]}" direct
