// Methods that a tool wants to see run in the interpreter. No tier compiles or inlines them.
#pragma once

#include "metaspace/method.h"

namespace siphon {

// Null unless a tool steps. It is called on any thread, and must not collect.
using InterpreterHold = bool (*)(const Method&);
inline constinit InterpreterHold interpreter_hold = nullptr;

inline bool IsHeldInInterpreter(const Method& method) {
  const auto hold = LoadAcquire(interpreter_hold);
  return hold != nullptr && hold(method);
}

}  // namespace siphon
