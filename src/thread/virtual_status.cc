#include "thread/virtual_status.h"

#include "thread/continuation.h"

namespace siphon {

ThreadStatus StatusOfVirtual(Ref<> virtual_thread, Ref<> carrier) {
  const auto state = static_cast<int32_t>(LoadAcquire(StateOfVirtual(virtual_thread)));
  switch (VirtualState{state & ~static_cast<int32_t>(VirtualState::kSuspendedBit)}) {
    case VirtualState::kNew:
      return ThreadStatus::kNew;
    case VirtualState::kTerminated:
      return ThreadStatus::kTerminated;
    case VirtualState::kParked:
    case VirtualState::kPinned:
      return ThreadStatus::kParked;
    case VirtualState::kTimedParked:
    case VirtualState::kTimedPinned:
      return ThreadStatus::kTimedParked;
    case VirtualState::kBlocking:
    case VirtualState::kBlocked:
      return ThreadStatus::kBlockedOnMonitor;
    case VirtualState::kWait:
      return ThreadStatus::kWaiting;
    case VirtualState::kTimedWait:
      return ThreadStatus::kTimedWaiting;
    default:
      return carrier != nullptr ? StatusOf(carrier) : ThreadStatus::kRunnable;
  }
}

}  // namespace siphon
