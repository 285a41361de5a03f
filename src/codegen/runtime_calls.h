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

// For RuntimeSupport. Others use Call().
ThrowOr<Value> CallThroughStub(Thread& self, Method* method, std::span<const Value> arguments);

// For the stub of abstract methods.
void RunAbstractMethod(Thread& self, Method& method, const NarrowRef* receiver);

// The cell of an invoke instruction that was unresolved when it was compiled.
struct LateCall {
  Ptr32<Method> method;  // Written last.
  Ptr32<NarrowRef> appendix;
  uint16_t receiver_slot;  // Counted from 1 at the top of the stack; 0 if there is no receiver.
  Dispatch dispatch;
};

}  // namespace siphon
