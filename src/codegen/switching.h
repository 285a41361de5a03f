// Moving a continuation's frames between the stack and the heap. See docs/virtual-threads.md.
//
// A yield copies the frames that are on the stack into a StackChunk, as they are. Resuming brings
// back only the newest few, each to its old distance from the ContinuationEntry, and lets the last
// of them return to a stub that brings more. So no frame that is on the stack ever moves.
#pragma once

#include "codegen/runtime_calls.h"
#include "thread/continuation.h"

namespace siphon {

// Why a continuation cannot yield, in the library's numbers.
enum class Pin : int32_t { kNone = 0, kCriticalSection = 2, kNativeFrame = 3, kMonitor = 4 };

// Of the continuations from the innermost up to `last`.
Pin FindPin(const Thread& self, const ContinuationEntry& last);

// For the walker: brings back the next frames, and gives the pc at which the first of them goes on.
uintptr_t ThawMore(ContinuationEntry& entry);
// The innermost continuation has returned or thrown.
void CloseContinuation(Thread& self);

// The rest is for stubs. A function that unmounts makes its stub return from enterSpecial. Once the
// continuation is resumed, it is as if the stub had returned 0.

// Gives the stack pointer with which to call Resume, or else the Method to begin with, or neither
// if a virtual thread cannot have its monitor yet.
RegisterPair OpenContinuation(Thread& self, ContinuationEntry& entry);
// Gives the pc and the fp.
RegisterPair ResumeContinuation(Thread& self);
// With this as the entry's result, the stub calls the function next, which may throw.
inline constexpr uint32_t kAnnouncesReentry = 2;
void AnnounceReentry(Thread& self);
Pin YieldContinuation(Thread& self);

// What a stub keeps below its return address, and the code that takes that off and returns.
struct SavedRegisters {
  uint32_t bytes = 0;
  uint32_t restore = 0;
};
// MonitorEnter for the newest frame.
void EnterOrUnmount(Thread& self, Ref<> object, SavedRegisters saved = {});
// For Object.wait0. True, at once or when it is resumed, if the native method must do the work.
bool WaitUnmounted(Thread& self, NarrowRef object, int64_t millis);

}  // namespace siphon
