// The library's access control finds a privileged call, and its arguments, by walking the stack.
#pragma once

#include "codegen/frame.h"

namespace siphon {

// AccessController.executePrivileged(action, context, caller). It must keep the interpreter's
// frame, so the optimizer neither compiles nor inlines it.
inline bool IsPrivilegedCall(const Method& method) {
  return method.Has(Method::kHidden) && method.name->view() == "executePrivileged" &&
         method.holder->name->view() == "java/security/AccessController";
}

struct PrivilegedCall {
  Object* context;
  Mirror* caller;
};

inline PrivilegedCall ReadPrivilegedCall(const JavaFrame& frame) {
  CHECK(frame.tier != Tier::kOptimized);
  const auto argument = [&](int slot) {
    return *reinterpret_cast<NarrowRef*>(frame.fp + SlotOffset(slot, frame.method->argument_slots));
  };
  return {Decode(argument(1)), Decode<Mirror>(argument(2))};
}

}  // namespace siphon
