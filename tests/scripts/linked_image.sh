#!/usr/bin/env bash
# Run-time images of jlink and jpackage: Siphon's own put it in, and it runs in the stock ones.
# also on: 25
# shellcheck source=harness.bash
source "$(dirname "$0")/harness.bash"

mkdir -p source/demo
echo 'module demo {}' > source/module-info.java
cat > source/demo/Main.java << 'END'
package demo;
public class Main {
    public static void main(String[] args) {
        for (String key : java.util.List.of(args)) System.out.println(key + "=" + System.getProperty(key));
    }
}
END
"$home/bin/javac" -d modules/demo source/module-info.java source/demo/Main.java

# One level shares strings and the other deflates. Compressing a part keeps jlink quick.
part='filter=/java.base/java/util/*,/java.base/jdk/internal/vm/*,/demo/**'
if [ -e "$stock_jdk/jmods" ]; then
  "$stock_jdk/bin/jlink" -J-XX:TieredStopAtLevel=1 --add-modules java.base --compress="1:$part" \
    --output stock 2> /dev/null
  rm stock/lib/server/*
  cp "$home/lib/server/libjvm.so" stock/lib/server
  expect 0 '^initialised$' stock/bin/java -showversion Fresh random
  also Siphon
fi

expect 0 '' "$home/bin/jlink" -p modules --add-modules demo --launcher start=demo/demo.Main \
  --compress="2:$part" --add-options='-Dnote="a b" -Dother=image -Xlog:cache' --output made
never 'was not made'
mv made moved
expect 0 '^java.vm.name=.*Siphon' moved/bin/start java.vm.name note
also '^note=a b$'
also "Mapped $scratch/moved/lib/server/boot.image"
expect 0 '^other=line$' moved/bin/java -Dother=line Show other maps
never "$build/jdk|$home|$stock_jdk"
[ -z "$(find moved -name '*.jsa' -o -type l -not -path '*/legal/*')" ] || fail 'a stray file is in the image'

expect 0 '' "$home/bin/jpackage" --type app-image -p modules -m demo/demo.Main --name app \
  --jlink-options --strip-native-commands --java-options -Xlog:cache
expect 0 '^java.vm.name=.*Siphon' app/bin/app java.vm.name
also "Mapped $scratch/app/lib/runtime/lib/server/boot.image"
# It has no bin/java, and still writes its cache.
[ ! -e app/lib/runtime/bin/java ] || fail 'the native commands are not stripped'
export XDG_CACHE_HOME=$scratch/cache
expect 0 Siphon env JAVA_TOOL_OPTIONS=-XX:+FillAppCache app/bin/app java.vm.name
expect 0 "Mapped $scratch/cache/siphon/app-" app/bin/app
