#pragma once

#include "codegen/frame.h"

namespace siphon {

// Finds the handler of the pending exception (JVMS 2.10) among the frames from the anchor to the
// nearest call from C++, and releases the locks of those that it drops. The exception is taken into
// rax for a handler, and stays pending for C++.
void Unwind(Thread& self, Continuation& result);

// The handler that `method` has at `bci` for the pending exception, or -1. If a catch type cannot
// be resolved, that error takes the exception's place, unless it is for lack of stack or memory.
int FindHandler(Thread& self, Method& method, int bci);

// Where baseline code can be entered at `bci`, with the operand stack in memory. That is at each
// loop and each handler.
struct BaselineEntry {
  int32_t bci;
  uint32_t pc_offset;
};
uintptr_t BaselineEntryAt(const CompiledCode& code, int bci);

}  // namespace siphon
