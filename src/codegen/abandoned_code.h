// Sending the frames of baseline code back to the interpreter, wherever they are.
//
// A stopped frame is in a call, with all that it still needs in memory as the interpreter has it.
// So the code is overwritten with traps, and the fault at the call's return turns the frame over.
// No stack is searched, and a frame that is parked in a continuation needs nothing more.
#pragma once

#include "codegen/frame.h"

namespace siphon {

// At a safepoint. Retires the code too.
void AbandonBaselineCode(CompiledCode& code);

// For a fault in abandoned code. Redirects `context`, a ucontext_t.
void LeaveAbandonedCode(const CompiledCode& code, void* context);

// Gives an interpreter or baseline frame what the interpreter needs to go on at `bci`.
void PointFrameAt(uintptr_t fp, Method& method, int bci);

}  // namespace siphon
