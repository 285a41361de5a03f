// The library's access control finds a privileged call, and its arguments, by walking the stack.
#pragma once

#include "codegen/frame.h"

namespace siphon {

struct PrivilegedCall {
  Ref<> context;
  Ref<Mirror> caller;
};

// Of a method for which IsPrivilegedCall() holds.
inline PrivilegedCall ReadPrivilegedCall(const JavaFrame& frame) {
  CHECK(frame.tier != Tier::kOptimized);
  const auto argument = [&](int slot) {
    return *reinterpret_cast<NarrowRef*>(frame.fp + SlotOffset(slot, frame.method->argument_slots));
  };
  return {Decode(argument(1)), Decode<Mirror>(argument(2))};
}

}  // namespace siphon
