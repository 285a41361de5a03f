#include "codegen/native_stubs.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/address_map.h"
#include "base/check.h"
#include "base/sync.h"
#include "base/virtual_memory.h"
#include "codegen/code_space.h"

namespace siphon {
namespace {

constexpr UpcallTarget kFreed = {[](const UpcallTarget& /*target*/, uint64_t* /*words*/) {
  Fatal("native code has called an upcall stub whose arena is closed");
}};

constinit Mutex<LockRank::kPermanentCode> stubs_lock;
// The one that was freed first is used first, so that a stale call most likely finds it free.
constinit std::deque<UpcallStub*>* free_stubs GUARDED_BY(stubs_lock) = nullptr;

bool AddPage() REQUIRES(stubs_lock) {
  const uintptr_t page = ReserveAddresses(kPageSize);
  if (page == 0) return false;
  if (!Commit(page, kPageSize, Protection::kExecutable)) {
    Unreserve(page, kPageSize);
    return false;
  }
  for (UpcallStub& stub :
       std::span(reinterpret_cast<UpcallStub*>(page), kPageSize / sizeof(UpcallStub))) {
    WriteUpcallStub(stub);
    stub.target = &kFreed;
    free_stubs->push_back(&stub);
  }
  return true;
}

}  // namespace

uintptr_t KeepStubCode(std::span<const uint8_t> code) {
  const MutexLock lock(stubs_lock);
  const uintptr_t copy = AllocateLateStub(code.size());
  if (copy != 0) std::ranges::copy(code, reinterpret_cast<uint8_t*>(copy));
  return copy;
}

uintptr_t NewUpcallStub(const UpcallTarget& target) {
  const MutexLock lock(stubs_lock);
  if (free_stubs == nullptr) free_stubs = new std::deque<UpcallStub*>();
  if (free_stubs->empty() && !AddPage()) return 0;
  UpcallStub* stub = free_stubs->front();
  free_stubs->pop_front();
  stub->target = &target;
  return reinterpret_cast<uintptr_t>(stub);
}

const UpcallTarget* FreeUpcallStub(uintptr_t address) {
  const MutexLock lock(stubs_lock);
  auto* stub = reinterpret_cast<UpcallStub*>(address);
  const UpcallTarget* target = stub->target;
  if (target == &kFreed) return nullptr;
  stub->target = &kFreed;
  free_stubs->push_back(stub);
  return target;
}

}  // namespace siphon
