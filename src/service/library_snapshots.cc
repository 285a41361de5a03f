#include "service/library_snapshots.h"

#include <optional>

#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "jdk/threads.h"
#include "runtime/objects/allocation.h"
#include "service/thread_snapshot.h"

namespace siphon {
namespace {

constexpr std::string_view kSnapshotClass = "jdk/internal/vm/ThreadSnapshot";

// In the order of the library's BlockerLockType.
enum class Blocker : int32_t { kPark, kLock, kWait };

Blocker BlockerFor(ThreadStatus status) {
  if (status == ThreadStatus::kParked || status == ThreadStatus::kTimedParked)
    return Blocker::kPark;
  return status == ThreadStatus::kBlockedOnMonitor ? Blocker::kLock : Blocker::kWait;
}

// Nothing if the thread is not alive.
std::optional<ThreadSnapshot> Take(Thread& self, Handle<> thread) {
  std::optional<ThreadSnapshot> taken;
  if (IsVirtualThread(thread.get())) {
    InspectVirtualThread(self, thread, [&](const VirtualStack& stack) {
      taken = TakeSnapshot(self, thread.get(), stack);
    });
    if (taken->status == ThreadStatus::kTerminated) return {};
  } else {
    HandshakeWith(self, "ThreadDump", thread,
                  [&](Thread& target) { taken = TakeSnapshotWithoutOwner(self, target); });
  }
  return taken;
}

void DropHiddenFrames(ThreadSnapshot& snapshot) {
  std::vector<int> shown_before;
  int shown = 0;
  for (const TraceFrame& frame : snapshot.frames) {
    shown_before.push_back(shown);
    if (!frame.method->Has(Method::kHidden)) snapshot.frames[shown++] = frame;
  }
  snapshot.frames.resize(shown);
  for (HeldMonitor& monitor : snapshot.monitors) {
    if (monitor.depth != HeldMonitor::kTakenByJni) monitor.depth = shown_before[monitor.depth];
  }
}

ThrowOr<Ref<ObjectArray>> NewLocks(Thread& self, std::span<const HeldMonitor> monitors) {
  Class* type = TRY(InitializeBootClass(self, "jdk/internal/vm/ThreadSnapshot$ThreadLock"));
  const auto count = static_cast<int32_t>(monitors.size());
  const Handle<ObjectArray> locks = NewHandle(self, TRY(NewObjectArray(self, type, count)));
  for (int32_t i = 0; i < count; ++i) {
    Ref<> lock = TRY(NewInstance(self, type));
    lock->At<int32_t>(OffsetOf(type, "depth")) = monitors[i].depth;
    lock->SetReference(OffsetOf(type, "obj"), monitors[i].object.get());
    locks->Set(i, lock);
  }
  return locks.get();
}

ThrowOr<Ref<>> Create(Thread& self, Handle<> thread) {
  Class* type = TRY(InitializeBootClass(self, kSnapshotClass));
  std::optional<ThreadSnapshot> taken = Take(self, thread);
  if (!taken) return nullptr;
  DropHiddenFrames(*taken);
  const Handle<> trace = NewHandle(self, TRY(NewStackTrace(self, taken->frames)));
  const Handle<> locks = NewHandle(self, TRY(NewLocks(self, taken->monitors)));
  // The library does not finish these elements itself.
  TRY(CallStatic(self, CoreClass::kStackTraceElement, "of",
                 "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;", {trace}));
  Ref<> made = TRY(NewInstance(self, type));
  made->SetReference(OffsetOf(type, "name"), thread->GetReference(core.offsets.thread_name));
  made->At<ThreadStatus>(OffsetOf(type, "threadStatus")) = taken->status;
  made->SetReference(OffsetOf(type, "carrierThread"), taken->carrier.get());
  made->SetReference(OffsetOf(type, "stackTrace"), trace.get());
  made->SetReference(OffsetOf(type, "locks"), locks.get());
  made->At<Blocker>(OffsetOf(type, "blockerTypeOrdinal")) = BlockerFor(taken->status);
  made->SetReference(OffsetOf(type, "blockerObject"), taken->blocker.get());
  return made;
}

constexpr VmNative kNatives[] = {{"create", "", Native<Create>}};

}  // namespace

void RegisterThreadSnapshotNatives() { RegisterVmNatives(kSnapshotClass, kNatives); }

}  // namespace siphon
