// The Java view of a stack: one entry for each method activation, inlined or not, newest first.
#pragma once

#include "thread/thread_support.h"

namespace siphon {

enum class Tier : uint8_t { kNative, kInterpreter, kBaseline, kOptimized };

struct JavaFrame {
  Method* method;
  int bci;  // 0 in a native method.
  Tier tier;
  bool is_inlined;  // Into the next frame, whose `fp` it shares.
  uintptr_t fp;     // LockEntry::frame refers to this.
};

// These differ while a thread carries a virtual thread.
enum class StackPart : uint8_t { kCurrent, kPlatform, kWhole };

void WalkAroundContinuations(Thread& thread, StackPart part,
                             FunctionRef<bool(const JavaFrame&)> visit);

// `thread` is the caller's own, or stopped. Ends early when `visit` returns false, which may
// collect if the thread is the caller's own.
inline void WalkJavaFrames(Thread& thread, FunctionRef<bool(const JavaFrame&)> visit,
                           StackPart part = StackPart::kCurrent) {
  if (thread.anchor.fp == 0) return;
  if (thread.continuation != nullptr) return WalkAroundContinuations(thread, part, visit);
  thread_support->walk_frames(thread, visit);
}

// The references in Java frames, each with the fp of its frame, and the frames' compiled code. At a
// safepoint or in a handshake.
inline void VisitFrameRoots(
    Thread& thread, FunctionRef<void(NarrowRef&, uintptr_t fp)> visit,
    FunctionRef<void(CompiledCode&)> note_code = [](CompiledCode& /*code*/) {}) {
  if (thread.anchor.fp != 0) thread_support->visit_frame_roots(thread, visit, note_code);
}

}  // namespace siphon
