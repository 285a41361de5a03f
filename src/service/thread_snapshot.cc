#include "service/thread_snapshot.h"

#include <algorithm>
#include <unordered_map>

#include "heap/inspection.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "thread/handshake.h"
#include "thread/lock_claims.h"
#include "thread/monitors.h"
#include "thread/stack_walk.h"
#include "thread/threads.h"
#include "thread/virtual_status.h"

namespace siphon {
namespace {

// The field that names the owner of a java.util.concurrent lock. Null if none was ever made.
const Field* SynchronizerOwnerField() {
  const Symbol* name = FindSymbol("java/util/concurrent/locks/AbstractOwnableSynchronizer");
  const Class* klass = name != nullptr ? FindLoadedClass(name, BootLoaderData()) : nullptr;
  return klass != nullptr ? klass->FindDeclaredField("exclusiveOwnerThread") : nullptr;
}

Ref<> SynchronizerOwner(Ref<> object, const Field* owner_field) {
  if (object == nullptr || owner_field == nullptr) return nullptr;
  if (!object->IsInstanceOf(owner_field->holder)) return nullptr;
  return object->GetReference(owner_field->offset);
}

ThreadStatus StatusOf(const Thread& thread) { return StatusOf(Decode(thread.java_thread)); }

struct Obstacle {
  Ref<> object = nullptr;
  Ref<> owner = nullptr;  // A java.lang.Thread.
};

bool IsParked(ThreadStatus status) {
  return status == ThreadStatus::kParked || status == ThreadStatus::kTimedParked;
}

Ref<> BlockerOf(const Thread& thread, ThreadStatus status) {
  if (IsParked(status)) {
    return Decode(thread.current_thread)->GetReference(core.offsets.thread_park_blocker);
  }
  if (status == ThreadStatus::kRunnable) return nullptr;
  const NarrowRef waiting_on = LoadAcquire(thread.waiting_on);
  return Decode(waiting_on != kNullRef ? waiting_on : LoadAcquire(thread.entering));
}

Obstacle ObstacleOf(const Thread& thread) {
  const ThreadStatus status = StatusOf(thread);
  Ref<> blocker = BlockerOf(thread, status);
  if (blocker == nullptr) return {};
  if (IsParked(status)) return {blocker, SynchronizerOwner(blocker, SynchronizerOwnerField())};
  const Thread* owner = LockOwner(blocker);
  return {blocker, owner != nullptr && owner != &thread ? Decode(owner->java_thread) : nullptr};
}

void RecordStack(Thread& self, FunctionRef<void(FunctionRef<bool(const JavaFrame&)>)> walk,
                 std::span<const LockEntry> locks, size_t max_frames, ThreadSnapshot& snapshot) {
  LockClaims claims(locks);
  const LoaderData* kept_alive = nullptr;
  walk([&](const JavaFrame& frame) {
    if (snapshot.frames.size() == max_frames) return false;
    const LoaderData* owner = frame.method->version()->owner;
    if (!owner->is_builtin && owner != kept_alive) {
      NewHandle(self, Decode(*owner->holder));
      kept_alive = owner;
    }
    claims.Claim(frame, [&](Ref<> lock) {
      snapshot.monitors.push_back(
          {NewHandle(self, lock), static_cast<int>(snapshot.frames.size())});
    });
    snapshot.frames.push_back({frame.method, frame.bci});
    return true;
  });
  claims.ForEachOfNoFrame([&](Ref<> lock) {
    snapshot.monitors.push_back({NewHandle(self, lock), HeldMonitor::kTakenByJni});
  });
}

void RecordStack(Thread& self, Thread& target, StackPart part, size_t max_frames,
                 ThreadSnapshot& snapshot) {
  std::span<const LockEntry> locks(target.lock_base, target.lock_top);
  if (const ContinuationEntry* entry = VirtualThreadEntry(target)) {
    const size_t inner = LocksOf(target, *entry).size();
    locks = part == StackPart::kPlatform ? locks.first(locks.size() - inner) : locks.last(inner);
  }
  RecordStack(
      self, [&](auto visit) { WalkJavaFrames(target, visit, part); }, locks, max_frames, snapshot);
}

}  // namespace

ThreadSnapshot TakeSnapshot(Thread& self, Thread& target, size_t max_frames, StackPart part) {
  const bool only_carries = part == StackPart::kPlatform && VirtualThreadEntry(target) != nullptr;
  Ref<> current = Decode(target.current_thread);
  const Obstacle obstacle = only_carries ? Obstacle{current, current} : ObstacleOf(target);
  ThreadSnapshot snapshot{.java_thread = NewHandle(self, Decode(target.java_thread)),
                          .status = only_carries ? ThreadStatus::kWaiting : StatusOf(target),
                          .is_in_native = LoadAcquire(target.mode) == ThreadMode::kNative,
                          .is_suspended = target.suspend_count > 0,
                          .blocker = NewHandle(self, obstacle.object),
                          .blocker_owner = NewHandle(self, obstacle.owner),
                          .blocked_count = target.blocked_count,
                          .waited_count = target.waited_count,
                          .blocked_nanos = target.blocked_nanos,
                          .waited_nanos = target.waited_nanos};
  RecordStack(self, target, part, max_frames, snapshot);
  return snapshot;
}

ThreadSnapshot TakeSnapshotWithoutOwner(Thread& self, Thread& target) {
  ThreadSnapshot snapshot{.java_thread = NewHandle(self, Decode(target.java_thread)),
                          .status = StatusOf(target)};
  if (VirtualThreadEntry(target) == nullptr) {
    snapshot.blocker = NewHandle(self, BlockerOf(target, snapshot.status));
  }
  RecordStack(self, target, StackPart::kPlatform, kAllFrames, snapshot);
  return snapshot;
}

ThreadSnapshot TakeSnapshot(Thread& self, Ref<> virtual_thread, const VirtualStack& stack) {
  Ref<> carrier = stack.carrier() != nullptr ? Decode(stack.carrier()->java_thread) : nullptr;
  ThreadSnapshot snapshot{.java_thread = NewHandle(self, virtual_thread),
                          .carrier = NewHandle(self, carrier),
                          .status = StatusOfVirtual(virtual_thread, carrier)};
  if (IsParked(snapshot.status)) {
    snapshot.blocker =
        NewHandle(self, virtual_thread->GetReference(core.offsets.thread_park_blocker));
  } else if (snapshot.status != ThreadStatus::kRunnable) {
    snapshot.blocker = NewHandle(self, stack.AwaitedMonitor());
  }
  RecordStack(
      self, [&](auto visit) { stack.Walk(visit); }, stack.Locks(), kAllFrames, snapshot);
  return snapshot;
}

std::optional<ThreadSnapshot> TryTakeSnapshotAlone(Thread& self, int64_t id, size_t max_frames) {
  const auto find = [&] {
    Thread* found = nullptr;
    ForEachThread([&](Thread& thread) {
      if (id != 0 && JavaThreadId(thread) == id) found = &thread;
    });
    return found;
  };
  std::optional<ThreadSnapshot> snapshot;
  Handshake(self, "ThreadDump", find, [&](Thread& target) {
    if (JavaThreadId(target) != id) return;
    // Only the thread itself leaves these states.
    const ThreadStatus status = StatusOf(target);
    if (status == ThreadStatus::kRunnable || status == ThreadStatus::kSleeping ||
        IsParked(status)) {
      snapshot = TakeSnapshot(self, target, max_frames);
    }
  });
  return snapshot;
}

void FindOwnedSynchronizers(Thread& self, std::span<ThreadSnapshot> snapshots) {
  const Field* owner_field = SynchronizerOwnerField();
  if (owner_field == nullptr) return;
  ForEachObject([&](Ref<> object) {
    Ref<> owner = SynchronizerOwner(object, owner_field);
    if (owner == nullptr) return;
    for (ThreadSnapshot& snapshot : snapshots) {
      if (snapshot.java_thread.get() != owner) continue;
      snapshot.synchronizers.push_back(NewHandle(self, object));
    }
  });
}

std::vector<Deadlock> FindDeadlocks(bool with_synchronizers) {
  const auto awaited = [&](const Thread& thread) -> Thread* {
    const ThreadStatus status = StatusOf(thread);
    if (IsParked(status) ? !with_synchronizers : status != ThreadStatus::kBlockedOnMonitor)
      return nullptr;
    Ref<> owner = ObstacleOf(thread).owner;
    return owner != nullptr ? owner->At<Thread*>(core.offsets.thread_native) : nullptr;
  };
  // A thread waits for at most one other, so a walk that meets itself has found a new cycle.
  std::unordered_map<Thread*, Thread*> reached_from;
  std::vector<Deadlock> deadlocks;
  for (Thread* start : JavaThreads()) {
    std::vector<Thread*> path;
    Thread* next = start;
    for (; next != nullptr && reached_from.emplace(next, start).second; next = awaited(*next)) {
      path.push_back(next);
    }
    const auto first = std::find(path.begin(), path.end(), next);
    if (first != path.end()) deadlocks.emplace_back(first, path.end());
  }
  return deadlocks;
}

std::vector<Thread*> JavaThreads() {
  std::vector<Thread*> threads;
  ForEachThread([&](Thread& thread) {
    if (thread.java_thread == kNullRef || PlatformFieldsOf(Decode(thread.java_thread)) == nullptr)
      return;
    const ThreadStatus status = StatusOf(thread);
    if (status != ThreadStatus::kTerminated && JavaThreadId(thread) != 0)
      threads.push_back(&thread);
  });
  std::sort(threads.begin(), threads.end(),
            [](Thread* a, Thread* b) { return JavaThreadId(*a) < JavaThreadId(*b); });
  return threads;
}

int64_t JavaThreadId(const Thread& thread) {
  Ref<> java_thread = Decode(LoadAcquire(thread.java_thread));
  return java_thread != nullptr ? java_thread->At<int64_t>(core.offsets.thread_id) : 0;
}

std::string JavaThreadName(Ref<> java_thread) {
  Ref<String> name = java_thread->GetReference<String>(core.offsets.thread_name);
  return name != nullptr ? ToUtf8(name) : "";
}

}  // namespace siphon
