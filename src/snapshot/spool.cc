#include "snapshot/spool.h"

#include <sys/mman.h>

#include <utility>

#include "base/address_map.h"

namespace siphon {

std::string_view Spool::Append(std::string_view bytes) {
  constexpr size_t kMostResident = 64 * kKiB;
  if (bytes.size() > capacity_ - size_) return {};
  if (start_ == nullptr) {
    void* start = mmap(nullptr, capacity_, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return {};
    start_ = static_cast<char*>(start);
  }
  const size_t offset = std::exchange(size_, size_ + bytes.size());
  bytes.copy(start_ + offset, bytes.size());
  // Shared pages keep their contents.
  const size_t first = AlignDown(offset, kMostResident);
  const size_t end = AlignDown(size_, kMostResident);
  if (first < end) madvise(start_ + first, end - first, MADV_DONTNEED);
  return contents().substr(offset);
}

}  // namespace siphon
