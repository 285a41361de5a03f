#!/usr/bin/env bash
# The build remakes the boot image when the JDK has changed, even to an older date, and only then.
# shellcheck source=tests/scripts/harness.bash
source "$(dirname "$0")/harness.bash"

# The real rules for the home, around a launcher that only writes the file, and a JDK that is a shell.
mkdir -p project/src/{launcher,snapshot} jdk/{bin,lib}
cp -r "$repository/packaging" project
touch project/src/launcher/tools.h project/src/snapshot/WarmUp.java project/jvm.cc
cat > project/src/launcher/main.cc << 'END'
#include <stdio.h>
#include <string.h>
int main(int, char** argv) { return !fopen(strchr(argv[1], '=') + 1, "w") || puts("new image") < 0; }
END
cat > project/CMakeLists.txt << END
cmake_minimum_required(VERSION 3.25)
project(home LANGUAGES CXX)
add_library(jvm SHARED jvm.cc)
include("$repository/cmake/java_home.cmake")
include("$repository/cmake/images.cmake")
END
echo 'JAVA_VERSION="17"' > jdk/release
echo first > jdk/lib/modules
printf '#!/bin/sh\nmkdir -p jdk/lib/server/siphon && touch jdk/lib/server/siphon/WarmUp.class\n' \
  > jdk/bin/javac
chmod +x jdk/bin/javac

expect 0 'written' cmake -S project -B out -G Ninja "-DSIPHON_JDK=$PWD/jdk"
expect 0 '^new image' ninja -C out
expect 0 '' ninja -C out
never '^new image'
echo later > jdk/lib/modules
touch -d 2020-01-01 jdk/lib/modules
expect 0 '^new image' ninja -C out
