#include "base/virtual_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <span>

#include "base/address_map.h"
#include "base/check.h"
#include "base/flags.h"

namespace siphon {
namespace {

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// Discarded pages of these would come back with the file's contents.
struct FileView {
  uintptr_t start, end;
  Protection protection;
};
FileView file_views[8];
size_t file_view_count = 0;

int Bits(Protection protection) {
  if (protection == Protection::kNone) return PROT_NONE;
  return PROT_READ | PROT_WRITE | (protection == Protection::kExecutable ? PROT_EXEC : 0);
}

// Where huge pages are the system's default, the first touch of a sparse range would cost 2 MiB.
void KeepPagesSmall(void* start, size_t size) { madvise(start, size, MADV_NOHUGEPAGE); }

}  // namespace

bool ReserveAt(uintptr_t address, size_t size, Protection protection) {
  void* wanted = reinterpret_cast<void*>(address);
  if (mmap(wanted, size, Bits(protection), kAnonymous | MAP_FIXED_NOREPLACE, -1, 0) != wanted) {
    return false;
  }
  KeepPagesSmall(wanted, size);
  return true;
}

void* Reserve(size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, kAnonymous, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  KeepPagesSmall(start, size);
  return start;
}

void Unreserve(void* address, size_t size) { CHECK(munmap(address, size) == 0); }

void Protect(uintptr_t address, size_t size, Protection protection) {
  CHECK(mprotect(reinterpret_cast<void*>(address), size, Bits(protection)) == 0);
}

void Discard(uintptr_t address, size_t size) {
  const uintptr_t first = AlignUp(address, kPageSize);
  const uintptr_t end = AlignDown(address + size, kPageSize);
  if (first >= end) return;
  madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED);
  for (const FileView& view : std::span(file_views, file_view_count)) {
    const uintptr_t from = std::max(first, view.start);
    const uintptr_t to = std::min(end, view.end);
    if (from >= to) continue;
    CHECK(mmap(reinterpret_cast<void*>(from), to - from, Bits(view.protection),
               kAnonymous | MAP_FIXED, -1, 0) != MAP_FAILED);
  }
}

bool MapFileAt(uintptr_t address, size_t size, int file, size_t offset, Protection protection) {
  CHECK(file_view_count < std::size(file_views));
  file_views[file_view_count++] = {address, address + size, protection};
  return mmap(reinterpret_cast<void*>(address), size, Bits(protection), MAP_PRIVATE | MAP_FIXED,
              file, static_cast<off_t>(offset)) != MAP_FAILED;
}

void AdviseHugePages(uintptr_t address, size_t size) {
  if (flags.use_transparent_huge_pages)
    madvise(reinterpret_cast<void*>(address), size, MADV_HUGEPAGE);
}

}  // namespace siphon
