// The interpreter's side of debugging/control.h: where it posts the event `instruction`. Until that
// is asked for it costs nothing, since it works by overwriting opcodes and the dispatch tables.
#pragma once

#include <optional>

#include "codegen/frame.h"

namespace siphon {

struct MethodState;

struct InstructionEvent {
  bool is_first_of_call = false;  // Only known on a traced thread.
  bool is_marked = false;
  bool is_return = false;
  // Where a listener sends the thread in place of the instruction.
  std::optional<Continuation> diversion;
};

// These are called at a safepoint.

// While it is on, a thread with `tracers` posts before each instruction, and interprets all that it
// calls. The other threads' instructions take one more test.
void SwitchTracing(bool is_on);

// Any thread posts before a marked instruction that it interprets. Marks are counted.
void MarkInstruction(MethodState& state, int bci);
void UnmarkInstruction(MethodState& state, int bci);

}  // namespace siphon
