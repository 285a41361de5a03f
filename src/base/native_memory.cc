#include "base/native_memory.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <new>

#include "base/virtual_memory.h"

namespace siphon {

void ExitForLackOf(const char* area) {
  std::fprintf(stderr, "Terminating due to java.lang.OutOfMemoryError: %s\n", area);
  _exit(3);
}

void* Reallocate(void* block, size_t size, const char* area) {
  for (;;) {
    if (void* grown = std::realloc(block, size)) return grown;
    if (!ReleaseSpareMemory()) ExitForLackOf(area);
  }
}

void LetNewUseSpareMemory() {
  std::set_new_handler([] {
    if (!ReleaseSpareMemory()) ExitForLackOf("native memory");
  });
}

}  // namespace siphon
