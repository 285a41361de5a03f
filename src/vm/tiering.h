// The policy that moves a method from the interpreter to the baseline and on to the optimizer.
#pragma once

#include <string>
#include "thread/thread.h"

namespace siphon {

// Reserves the code cache and generates the stubs and the interpreter. The metaspace and the heap
// exist, and no class is loaded yet. Returns what went wrong, if so.
std::string InitializeTiers();
// An image's baseline code was made without this run's compile commands.
void DropCodeThatDefiesFlags(Thread& self);
// As the VM exits.
void ShutDownTiers();

// For Tiers, which describes them.
uintptr_t InterpretedCodeIsHot(Thread& self, Method& method, int bci);
uintptr_t BaselineCountRanOut(Thread& self, Method& method, int bci);

// For the library's own work before `main`, whose types and branches would mislead the optimizer
// about the program's. What it counts is forgotten, and it has nothing optimized.
ThrowOr<void> RunUnprofiled(FunctionRef<ThrowOr<void>()> work);

}  // namespace siphon
