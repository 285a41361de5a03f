// The second tier: one pass from bytecode to machine code, in microseconds.
//
// It keeps the interpreter's frame, so entering it at a loop is a jump, and the collector needs no
// maps from it. Within a block the top of the operand stack is held in registers.
#pragma once

#include "codegen/code_cache.h"

namespace siphon {

struct Profile;

// Any thread may call it. Null if the method has more sites than a Profile can name.
Profile* EnsureProfile(Method& method);

// With `profiles` the code counts calls, branches and types for the optimizer. It neither collects
// nor runs Java code. False if the result would be too large.
[[nodiscard]] bool CompileBaseline(Method& method, bool profiles, CodeDraft& draft);

}  // namespace siphon
