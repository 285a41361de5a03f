// What a thread knows of the continuations that it runs. codegen/switching.h moves their frames.
#pragma once

#include "thread/handles.h"

namespace siphon {

// It lies in the frame of Continuation.enterSpecial, and the continuation's frames begin just below
// it. Each has a fixed distance from it for life: the oldest may still be in chunks, and then their
// place on the stack is left free.
struct ContinuationEntry {
  ContinuationEntry* parent;
  Handle<> continuation;
  uintptr_t fp;           // Of enterSpecial.
  uint32_t frozen_words;  // The size of that free place.
  uint32_t thaw_words;    // About as many come back next.
  uint32_t outer_locks;   // The entries of the lock stack that are not the continuation's.
  uint32_t pin_count;
  uint32_t native_calls;  // The calls from C or C++ into Java among its frames.
  uint32_t result;        // Of the call in which it was frozen.
  bool is_virtual_thread;
  bool hides_outer_locks;  // The last of them is a null entry.

  uintptr_t base() const { return reinterpret_cast<uintptr_t>(this); }
  // The frames that are on the stack end here.
  uintptr_t thawed_end() const { return base() - frozen_words * sizeof(uint64_t); }
};

// Null unless it runs a virtual thread's frames.
inline ContinuationEntry* VirtualThreadEntry(const Thread& thread) {
  ContinuationEntry* entry = thread.continuation;
  while (entry != nullptr && !entry->is_virtual_thread) entry = entry->parent;
  return entry;
}

// Null until it has yielded, and once it is done.
inline Ref<StackChunk> TailOf(Ref<> continuation) {
  return continuation->GetReference<StackChunk>(core.offsets.continuation_tail);
}

inline bool IsOfScope(Ref<> continuation, Ref<> scope) {
  return continuation->GetReference(core.offsets.continuation_scope) == scope;
}

inline bool IsVirtualThread(Ref<> java_thread) {
  return java_thread->klass == ClassOf(CoreClass::kVirtualThread);
}

// Whether the library lets a virtual thread unmount while it holds, wants or waits on a monitor.
inline bool MonitorsFollowVirtualThreads() { return core.offsets.virtual_is_listed != 0; }

// Values of VirtualThread.state, in the libraries where monitors do.
enum class VirtualState : int32_t {
  kNew = 0,
  kRunning = 2,
  kParked = 4,
  kPinned = 5,
  kTimedParked = 7,
  kTimedPinned = 8,
  kBlocking = 12,
  kBlocked = 13,
  kWaiting = 15,
  kWait = 16,
  kTimedWaiting = 17,
  kTimedWait = 18,
  kTerminated = 99,
  kSuspendedBit = 256,
};

inline VirtualState& StateOfVirtual(Ref<> virtual_thread) {
  return virtual_thread->At<VirtualState>(core.offsets.virtual_state);
}

}  // namespace siphon
