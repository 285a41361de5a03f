#include "jdk/parking.h"

#include <atomic>

#include "base/sync.h"
#include "codegen/switching.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/objects/overdraft.h"
#include "thread/continuation.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

constexpr int64_t kPatienceNanos = 250'000'000;

// Those that follow a refused thread do not wait too, since thousands may be queued.
std::atomic<int64_t> last_refusal_nanos = 0;

bool HasFailedToUnmount(const Thread& self) {
  const ContinuationEntry* entry = self.continuation;
  if (entry == nullptr || !entry->is_virtual_thread || !MonitorsFollowVirtualThreads())
    return false;
  const Ref<> thread = Decode(self.current_thread);
  return IsVirtualThread(thread) && StateOfVirtual(thread) == VirtualState::kPinned &&
         FindPin(self, *entry) == Pin::kNone;
}

}  // namespace

ThrowOr<void> ParkIndefinitely(Thread& self) {
  if (!HasFailedToUnmount(self)) {
    Park(self, kForever);
    return {};
  }
  const int64_t start = MonotonicNanos();
  const int64_t patience = start - last_refusal_nanos < kPatienceNanos ? 0 : kPatienceNanos;
  Park(self, patience);
  const int64_t end = MonotonicNanos();
  if (end - start < patience || !IsHeapOverdrawn()) return {};
  last_refusal_nanos = end;
  return ThrowOutOfMemory(self, Exhausted::kHeap);
}

}  // namespace siphon
