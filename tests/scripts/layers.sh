#!/usr/bin/env bash
# The build refuses a call of a later layer, and x86 outside x64/. The project's own rules and list
# of layers build a few toy sources here, which takes seconds where the VM would take minutes.
# shellcheck source=tests/scripts/harness.bash
source "$(dirname "$0")/harness.bash"

mkdir cmake tools src
cp "$repository/cmake/layers.cmake" cmake
cp "$repository/tools/check_layers.py" tools
cp "$repository/src/layers.txt" src
cat > CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(toy LANGUAGES CXX)
include_directories(src)
include(cmake/layers.cmake)
END

# write FILE LINE...
write() {
  mkdir -p "$(dirname "src/$1")"
  printf '%s\n' "${@:2}" > "src/$1"
}

write base/pause.h '#include "base/x64/pause.h"  // Comments may speak of asm and _mm_pause.'
write base/x64/pause.h '#pragma once' 'inline void Pause() { __builtin_ia32_pause(); }'
write heap/heap.cc '#include "base/pause.h"' 'void Collect() { Pause(); }'
write baseline/baseline.cc 'void Compile() {}'
write optimizer/optimizer.cc 'void Collect();' 'void Optimize() { Collect(); }'
write vm/vm.h 'void Start();'
write vm/vm.cc 'int starts;' 'void Optimize();' 'void Start() { Optimize(); }'
expect 0 'Build files' cmake -S . -B build -G Ninja
expect 0 "Checking the layers' symbols" cmake --build build

# refused PATTERN FILE LINE...: with the lines added to the file, the build fails and says why.
refused() {
  cp "src/$2" original
  printf '%s\n' "${@:3}" >> "src/$2"
  expect 1 "$1" cmake --build build
  expect 1 "$1" cmake --build build # Trying again does not get past it.
  cat original > "src/$2"
}

refused '^heap.cc: heap may not use Start\(\), which vm defines' heap/heap.cc \
  'void Start();' 'void Planted() { Start(); }'
refused 'heap may not use starts' heap/heap.cc 'extern int starts;' 'int Planted() { return starts; }'
refused 'heap may not use Start' heap/heap.cc \
  '[[gnu::weak]] void Start();' 'void Planted() { Start(); }'
refused 'optimizer may not use Compile\(\), which baseline defines' optimizer/optimizer.cc \
  'void Compile();' 'void Planted() { Compile(); }'
refused 'heap.cc:3: heap may not include vm/vm.h' heap/heap.cc '#include "vm/vm.h"'
refused 'heap may not include vm/vm.h' heap/heap.cc '#include <vm/vm.h>'
refused 'heap.cc:3: only an x64 folder may include base/x64/pause.h' heap/heap.cc \
  '#include "base/x64/pause.h"'
refused 'only an x64 folder may include emmintrin.h' vm/vm.h '#include <emmintrin.h>'
refused 'vm.h:2: only an x64 folder may use asm' vm/vm.h 'inline void Planted() { asm("pause"); }'
expect 0 "Checking the layers' sources" cmake --build build

# The real build makes the same checks.
expect 0 '^ +check_layers$' ninja -C "$build" -t query all
