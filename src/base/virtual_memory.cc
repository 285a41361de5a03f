#include "base/virtual_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <span>

#include "base/address_map.h"
#include "base/check.h"
#include "base/flags.h"

namespace siphon {
namespace {

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// Committed and never touched.
constexpr size_t kSpareBytes = 16 * kMiB;
constinit std::atomic<void*> spare_memory = nullptr;

// Discarded pages of these would come back with the file's contents.
struct FileView {
  uintptr_t start, end;
  Protection protection;
};
FileView file_views[8];
size_t file_view_count = 0;

void* At(uintptr_t address) { return reinterpret_cast<void*>(address); }

int Bits(Protection protection) {
  return PROT_READ | PROT_WRITE | (protection == Protection::kExecutable ? PROT_EXEC : 0);
}

// Null if the kernel refuses.
void* Map(uintptr_t address, size_t size, int access, int placement) {
  void* start = mmap(At(address), size, access, kAnonymous | placement, -1, 0);
  return start != MAP_FAILED ? start : nullptr;
}

// Where huge pages are the system's default, the first touch of a sparse range would cost 2 MiB.
// A kernel that refuses this advice has no huge pages.
void* KeepPagesSmall(void* start, size_t size) {
  if (start != nullptr) madvise(start, size, MADV_NOHUGEPAGE);
  return start;
}

bool GrantAccess(uintptr_t address, size_t size, Protection protection) {
  const uintptr_t first = AlignDown(address, kPageSize);
  return mprotect(At(first), AlignUp(address + size, kPageSize) - first, Bits(protection)) == 0;
}

}  // namespace

bool ReserveAt(uintptr_t address, size_t size) {
  void* start = Map(address, size, PROT_NONE, MAP_FIXED_NOREPLACE);
  if (start == At(address)) return KeepPagesSmall(start, size) != nullptr;
  if (start != nullptr) {  // A kernel or sandbox that takes the address as a mere hint.
    Unreserve(reinterpret_cast<uintptr_t>(start), size);
    errno = EEXIST;
  }
  return false;
}

uintptr_t ReserveAddresses(size_t size) {
  return reinterpret_cast<uintptr_t>(KeepPagesSmall(Map(0, size, PROT_NONE, 0), size));
}

void* AllocatePages(size_t size) {
  return KeepPagesSmall(Map(0, size, PROT_READ | PROT_WRITE, 0), size);
}

void Unreserve(uintptr_t address, size_t size) {
  // Splitting a mapping fails when the process has all that it may have. The addresses are then
  // lost.
  CHECK(munmap(At(address), size) == 0 || errno == ENOMEM);
}

bool Commit(uintptr_t address, size_t size, Protection protection) {
  if (!KeepSpareMemory()) return false;
  if (GrantAccess(address, size, protection)) return true;
  ReleaseSpareMemory();
  return false;
}

bool CommitFromSpare(uintptr_t address, size_t size) {
  while (!GrantAccess(address, size, Protection::kReadWrite)) {
    if (!ReleaseSpareMemory()) return false;
  }
  return true;
}

bool ReleaseSpareMemory() {
  void* spare = spare_memory.exchange(nullptr);
  if (spare != nullptr) Unreserve(reinterpret_cast<uintptr_t>(spare), kSpareBytes);
  return spare != nullptr;
}

bool KeepSpareMemory() {
  if (spare_memory != nullptr) return true;
  void* spare = Map(0, kSpareBytes, PROT_READ | PROT_WRITE, 0);
  if (void* none = nullptr;
      spare != nullptr && !spare_memory.compare_exchange_strong(none, spare)) {
    Unreserve(reinterpret_cast<uintptr_t>(spare), kSpareBytes);
  }
  return spare != nullptr;
}

void Discard(uintptr_t address, size_t size) {
  const uintptr_t first = AlignUp(address, kPageSize);
  const uintptr_t end = AlignDown(address + size, kPageSize);
  if (first >= end) return;
  // The first advice is refused for locked pages, and the second before Linux 5.18.
  if (madvise(At(first), end - first, MADV_DONTNEED) != 0 &&
      madvise(At(first), end - first, MADV_DONTNEED_LOCKED) != 0) {
    memset(At(first), 0, end - first);
    return;
  }
  for (const FileView& view : std::span(file_views, file_view_count)) {
    const uintptr_t from = std::max(first, view.start);
    const uintptr_t to = std::min(end, view.end);
    if (from < to && Map(from, to - from, Bits(view.protection), MAP_FIXED) == nullptr) {
      memset(At(from), 0, to - from);
    }
  }
}

void Uncommit(uintptr_t address, size_t size) {
  Discard(address, size);
  // If the process may have no more mappings, the pages stay accessible, which does no harm.
  CHECK(mprotect(At(address), size, PROT_NONE) == 0 || errno == ENOMEM);
}

bool MapFileAt(uintptr_t address, size_t size, int file, size_t offset, Protection protection) {
  CHECK(file_view_count < std::size(file_views));
  if (mmap(At(address), size, Bits(protection), MAP_PRIVATE | MAP_FIXED, file,
           static_cast<off_t>(offset)) == MAP_FAILED) {
    return false;
  }
  file_views[file_view_count++] = {address, address + size, protection};
  return true;
}

void UnloadFilePages(uintptr_t address, size_t size) {
  for (const FileView& view : std::span(file_views, file_view_count)) {
    const uintptr_t from = std::max(AlignUp(address, kPageSize), view.start);
    const uintptr_t to = std::min(AlignDown(address + size, kPageSize), view.end);
    // Locked pages are refused, and stay resident as the host wished.
    if (from < to) madvise(At(from), to - from, MADV_DONTNEED);
  }
}

// A refusal costs only speed.
void AdviseHugePages(uintptr_t address, size_t size) {
  if (flags.use_transparent_huge_pages) madvise(At(address), size, MADV_HUGEPAGE);
}

}  // namespace siphon
