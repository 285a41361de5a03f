// Replacing an optimized frame with the interpreter's frames.
#pragma once

#include "codegen/frame.h"
#include "optimizer/speculation/site_table.h"

namespace siphon::optimizer {

// What a stub copies to the stack before it goes on. It is in malloc's memory, which the stub
// frees.
struct Resumption {
  Continuation next;
  uint64_t method;  // For the register that a call passes it in.
  uint64_t word_count;

  uint64_t* words() { return reinterpret_cast<uint64_t*>(this + 1); }  // From next.sp up.
};

// For the newest frame, whose registers a stub has saved. It may collect.
Resumption* DeoptimizeNewestFrame(Thread& self);

// Sends new calls elsewhere, and counts the failure against the method.
void Discard(CompiledCode& code);
// At a safepoint: the same, and its frames deoptimize when they go on.
void Invalidate(CompiledCode& code);

// Defined for each machine. The stub takes a Resumption as a Continuation's result.
uintptr_t ResumptionStub();
// Makes the instruction at `pc` fault.
void PlantTrap(uintptr_t pc);

}  // namespace siphon::optimizer
