#include "snapshot/files/spool.h"

#include <sys/mman.h>

#include <utility>

#include "base/address_map.h"
#include "base/check.h"

namespace siphon {
namespace {

constexpr size_t kStep = 64 * kKiB;

size_t AccessibleFor(size_t bytes) { return AlignUp(bytes, kStep); }

}  // namespace

std::string_view Spool::Append(std::string_view bytes) {
  if (bytes.size() > capacity_ - size_) return {};
  if (start_ == nullptr) {
    // Without access, or mlockall() would fill it.
    void* start = mmap(nullptr, AccessibleFor(capacity_), PROT_NONE,
                       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return {};
    start_ = static_cast<char*>(start);
  }
  const size_t accessible = AccessibleFor(size_ + bytes.size());
  if (accessible != AccessibleFor(size_)) {
    if (mprotect(start_, accessible, PROT_READ | PROT_WRITE) != 0) return {};
    Evict();
  }
  const size_t offset = std::exchange(size_, size_ + bytes.size());
  bytes.copy(start_ + offset, bytes.size());
  return contents().substr(offset);
}

// Shared pages keep their contents. It is refused for locked ones, which then simply stay.
void Spool::Evict() const { madvise(start_, AlignDown(size_, kStep), MADV_DONTNEED); }

void Spool::Clear() {
  if (start_ != nullptr) CHECK(munmap(start_, AccessibleFor(capacity_)) == 0);
  start_ = nullptr;
  size_ = 0;
}

}  // namespace siphon
