#!/bin/bash
# check_heap_races.sh BUILD [GoogleTest arguments]: the heap's unit tests under ThreadSanitizer.
# Only the heap and the locks are compiled for it. The layers below come from BUILD, as they are.
set -e
build=$(realpath "$1")
shift
cd "$(dirname "$0")/.."
out=$build/heap-races
mkdir -p "$out"
for source in src/heap/*.cc src/heap/testing/*.cc src/base/sync.cc; do
  c++ -std=c++20 -O1 -g1 -fsanitize=thread -fno-exceptions -fno-rtti -fno-strict-aliasing \
    -Wno-invalid-offsetof -Isrc -c "$source" -o "$out/$(basename "$source").o"
done
c++ -fsanitize=thread "$out"/*.o -Wl,--gc-sections,--start-group "$build"/lib{base,releases,classfile,metaspace}.a \
  -Wl,--end-group -lxxhash -lgmock -lgtest_main -lgtest -o "$out/heap_test"
# Threads that mark one card all write the same value.
echo 'race:siphon::MarkCard' > "$out/suppressions"
export TSAN_OPTIONS="suppressions=$out/suppressions"
# The sanitizer needs the address space laid out as it expects.
exec setarch -R "$out/heap_test" "$@"
