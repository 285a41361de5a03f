// What the crash report needs of the processor. Each architecture defines these.
#pragma once

#include <ucontext.h>

#include <cstdint>

namespace siphon {

uintptr_t ProgramCounterOf(const ucontext_t& context);
uintptr_t StackPointerOf(const ucontext_t& context);
void SayRegisters(const ucontext_t& context);

// Calls `function` on the stack that ends at `top`. An unwinder finds its way back to the caller.
extern "C" [[gnu::visibility("hidden")]] void CallOnStack(void (*function)(), void* top);

}  // namespace siphon
