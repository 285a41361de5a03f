// The Java stack of a thread that a signal has stopped at any instruction, as its handler sees it.
//
// Between calls nothing says where the newest frame is, and the anchor may be a stale one. So the
// machine's part makes guesses from the registers and the stack, the best first. The walk checks
// each word before it follows it, and takes the first guess that leads to the stack's end.
#pragma once

#include "thread/stack_walk.h"

namespace siphon {

struct MethodState;

struct InterruptedStack {
  bool is_known = false;
  int frame_count = 0;
  bool is_truncated = false;  // There are more, or some that are frozen could not be read.
  bool is_in_java = false;    // In generated code or a leaf that it calls, so no object is moving.
};

// `context` is the handler's ucontext_t, and `part` is not kPlatform. `store` gets the frames with
// their indices, newest first. After a wrong guess it starts from 0 again.
InterruptedStack WalkInterruptedStack(const Thread& self, const void* context, StackPart part,
                                      int most_frames,
                                      FunctionRef<void(int index, const JavaFrame&)> store);

// The rest is between the walk and the machine's part.

struct FrameGuess {
  uintptr_t pc;  // 0 if the thread has no Java frames.
  uintptr_t fp;
  bool has_stopped_at_pc = false;  // Else `pc` is a return address.
  bool is_in_java = true;
  // A method that has no frame at this instant, or none that `pc` and `fp` lead to. It goes on top.
  JavaFrame frameless = {};
  // The interpreter's registers, which are newer than its frame.
  uintptr_t state = 0;
  uintptr_t bytecode_pointer = 0;
};

// While `is_wrong` gives true. For a running thread whose stack pointer is in its own stack.
void GuessNewestFrame(const Thread& self, const void* context,
                      FunctionRef<bool(const FrameGuess&)> is_wrong);
uintptr_t StackPointerOf(const void* context);

// Null unless the number, which may be any, is the address of one.
MethodState* StateAt(uintptr_t address);

// Whether the stub at `pc` is one that makes the frame of a native method.
bool IsInStubWithNativeFrame(uintptr_t pc);

}  // namespace siphon
