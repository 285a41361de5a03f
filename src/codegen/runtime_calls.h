// The C++ behind the runtime calls of stubs.h.
#pragma once

#include "codegen/stubs.h"
#include "runtime/calls.h"

namespace siphon {

// Returned in rax and rdx.
struct RegisterPair {
  uint64_t first;
  uint64_t second;
};

const void* RuntimeFunction(RuntimeCall call);

// For the stubs of native and abstract methods.
uint64_t RunNativeMethod(Thread& self, Method& method, uint64_t* first_argument);
void RunAbstractMethod(Thread& self, Method& method, const NarrowRef* receiver);

// Checks the receiver, selects the method and initialises its class, for the invoke instruction of
// the calling frame. Gives the Method and the appendix's root slot, or null.
struct CallTarget;
RegisterPair SelectCalleeOf(Thread& self, const CallTarget& target, bool has_receiver);

}  // namespace siphon
