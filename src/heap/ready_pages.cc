#include "heap/ready_pages.h"

#include <sys/mman.h>

#include "heap/workers.h"

namespace siphon {
namespace {

// Faulting in less takes no time to speak of.
constexpr size_t kLeastWanted = 128 * kKiB;

constinit PagesToCopyInto wanted;
constinit bool is_wanted = false;

}  // namespace

void WantPagesReady(const PagesToCopyInto& pages) {
  wanted = pages;
  is_wanted = pages.old.size() + pages.survivors.size() >= kLeastWanted;
}

std::optional<PagesToCopyInto> TakePagesToMakeReady() {
  if (!LoadAcquire(is_wanted) || spaces.eden.used() < spaces.eden.capacity() / 2) return {};
  if (bool expected = true; !CompareAndSwap(is_wanted, expected, false)) return {};
  return PagesToCopyInto{BeginPopulating(wanted.old), wanted.survivors};
}

void MakePagesReady(const PagesToCopyInto& pages) {
  FinishPopulating(pages.old);
  if (pages.survivors.size() == 0) return;
  // A pause may have uncommitted these, and then the kernel refuses.
  static_cast<void>(
      madvise(BytesAt(pages.survivors.start), pages.survivors.size(), MADV_POPULATE_WRITE));
}

}  // namespace siphon
