#include "thread/stack_walk.h"

#include "thread/continuation.h"

namespace siphon {

void WalkAroundContinuations(Thread& thread, StackPart part,
                             FunctionRef<bool(const JavaFrame&)> visit) {
  const ContinuationEntry* border =
      part == StackPart::kWhole ? nullptr : VirtualThreadEntry(thread);
  const ContinuationEntry* next = thread.continuation;
  thread_support->walk_frames(thread, [&](const JavaFrame& frame) {
    if (next != nullptr && frame.fp == next->fp) {
      const bool ends = next == border && part == StackPart::kCurrent;
      next = next->parent;
      return !ends;
    }
    if (border != nullptr && part == StackPart::kPlatform && frame.fp < border->fp) return true;
    return visit(frame);
  });
}

}  // namespace siphon
