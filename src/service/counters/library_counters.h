// The counters that the library makes through jdk.internal.perf.Perf. They live in the method
// area, because the buffers that point to them are part of the booted heap.
#pragma once

#include "base/function_ref.h"
#include "metaspace/symbol.h"

namespace siphon {

// The numbers are those of the counter file.
enum class Units : uint8_t { kNone = 1, kBytes, kTicks, kEvents, kString, kHertz };
enum class Variability : uint8_t { kConstant = 1, kMonotonic, kVariable };

struct alignas(8) LibraryCounter {
  Ptr32<LibraryCounter> next;
  Ptr32<const Symbol> name;
  uint32_t size;
  Units units;  // kString for an array of bytes; any other counter is a long.
  Variability variability;

  char* data() { return reinterpret_cast<char*>(this + 1); }
};

void RegisterPerfNatives();
// Oldest first.
void ForEachLibraryCounter(FunctionRef<void(LibraryCounter&)> visit);

}  // namespace siphon
