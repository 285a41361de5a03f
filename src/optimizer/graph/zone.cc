#include "optimizer/graph/zone.h"

#include <cstdlib>

#include "base/address_map.h"
#include "base/native_memory.h"
#include "optimizer/graph/zone_usage.h"

namespace siphon::optimizer {
namespace {

constinit thread_local size_t bytes_taken = 0;

}  // namespace

size_t ZoneBytesTaken() { return bytes_taken; }

Zone::~Zone() {
  while (chunks_ != nullptr) {
    void* next = *static_cast<void**>(chunks_);
    std::free(chunks_);
    chunks_ = next;
  }
}

void Zone::Grow(size_t bytes) {
  const size_t size = std::max(bytes + sizeof(void*), 64 * kKiB);
  void* chunk = Reallocate(nullptr, size, "native memory for the optimizing compiler");
  bytes_taken += size;
  *static_cast<void**>(chunk) = chunks_;
  chunks_ = chunk;
  top_ = static_cast<char*>(chunk) + sizeof(void*);
  end_ = static_cast<char*>(chunk) + size;
}

}  // namespace siphon::optimizer
