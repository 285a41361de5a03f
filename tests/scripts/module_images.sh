#!/usr/bin/env bash
# A program on the module path starts from a booted library, and sees its modules as they are now.
# shellcheck source=tests/scripts/cache.bash
source "$(dirname "$0")/cache.bash"

cached=("$java" -XX:+UseAppCache -Xlog:cache)
fill() { expect 0 'Building .*app-' "${cached[@]}" -XX:+FillAppCache "$@"; }

mkdir -p module/start
write_module() {
  echo "module app { requires java.logging; $2 }" > module/module-info.java
  echo "package start; public class Main { static int work(int i) { return i % $1; }
    public static void main(String[] a) { long sum = 0; for (int i = 0; i < 99999; i++) sum += work(i);
      Runnable log = () -> java.util.logging.Logger.getGlobal().fine(\"x\"); log.run();
      Module own = Main.class.getModule();
      System.out.println(sum + \" \" + own + \" \" + Main.class.desiredAssertionStatus() + \" \" + own.isExported(\"start\")); } }" > module/start/Main.java
  compile -d modules/app module/module-info.java module/start/Main.java
  find modules -exec touch -d 2020-01-01 {} +
}
modular=(-Xbatch -p modules -m app/start.Main)
write_module 2 ''
expect 0 'Mapped .*/lib/server/layerless.image' "${cached[@]}" -XX:-UseAppCache "${modular[@]}"
fill "${modular[@]}"
fill "${modular[@]}"
expect 0 '^49999 module app false false$' "${cached[@]}" -XX:+PrintCompilation "${modular[@]}"
also '^reused +start.Main.work'
also 'others were reused; [0-9] were not in the image'
never 'bare'
expect 0 '^49999 module app true false$' "${cached[@]}" -XX:-UseAppCache -esa -ea:start... "${modular[@]}"

# Other code and another descriptor with the same dates; then the same as a jar; then none at all.
write_module 3 'exports start;'
expect 0 '^99999 module app false true$' "${cached[@]}" "${modular[@]}"
also 'Mapped .*/app-'
"$stock_jdk/bin/jar" -J-XX:TieredStopAtLevel=1 -cf app.jar -C modules/app .
expect 0 '^99999 module app false true$' "${cached[@]}" -p app.jar -m app/start.Main
also 'Mapped .*/app-'
expect 1 'Module app not found' "${cached[@]}" -p module/start -m app/start.Main
also 'Mapped .*/app-'

# Each with the image that the build made, and with one of its own.
same_as_without() {
  local with without
  without=$("$java" -Xshare:off "$@" Layer 2>&1)
  for _ in installed own; do
    with=$("$java" -XX:+FillAppCache "$@" Layer 2>&1)
    [ "$with" = "$without" ] || fail "with $*:"$'\n'"$(diff <(echo "$with") <(echo "$without"))"
  done
}
same_as_without -p app.jar --add-modules app --add-opens java.base/java.util=app --enable-native-access=app
same_as_without -p app.jar --add-modules app --limit-modules app --add-exports java.base/jdk.internal.misc=app
same_as_without --patch-module java.logging=module --add-reads no.such=java.sql
same_as_without --add-modules jdk.incubator.vector
expect 0 'Mapped .*/app-Layer' "${cached[@]}" --add-modules jdk.incubator.vector Layer
also '^WARNING: Using incubator modules'
never 'will do'
XDG_CACHE_HOME=/dev/null expect 0 'Mapped .*/layerless.image' "${cached[@]}" --add-modules java.se Layer
await_writers
! compgen -G "$folder/*.prints" || fail "an image was refused: $(cat "$folder"/*.prints)"
