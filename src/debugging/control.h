// How a tool gets to see the program run: the one mechanism under the inspector's stepping and
// under an agent's breakpoints, steps and watches.
//
// Only the interpreter reports instructions, by the event `instruction`, and only two kinds: those
// that are marked, and all of a thread that is traced. Compiled code that would pass one by is
// abandoned, which means that it is never entered again and that its frames go on in the
// interpreter. All other code runs as it would without the tool.
//
// Every function here is called at a safepoint.
#pragma once

#include "codegen/code_cache.h"
#include "debugging/activations.h"

namespace siphon {

enum class MarkedFor {
  kEveryCall,          // The method is held in the interpreter.
  kInterpretedFrames,  // These stay there, but new calls still run compiled code.
};
// Marks are counted. The method's class is linked. After marks for every call, and before the
// safepoint ends, comes AbandonCodeOfHeldMethods().
void AddMark(Method& method, int bci, MarkedFor reach);
void RemoveMark(Method& method, int bci, MarkedFor reach);
// For good, no intrinsic takes the place of this native method in code that is compiled later.
void HoldNativeMethod(Method& method);
void AbandonCodeOfHeldMethods();

void AbandonCode(CompiledCode& code);
// All that is compiled from a chosen method's bytecode, or has inlined it.
void AbandonCodeOf(FunctionRef<bool(const Method&)> is_chosen);
void AbandonFrames(const JavaStack& stack);
// Whether that has anything to do. It needs no safepoint.
bool HasCompiledFrames(const JavaStack& stack);

enum class Tracer : uint8_t { kInspector = 1, kAgents = 2 };
// While a tool is prepared, it may trace a thread whose frames it has abandoned.
void PrepareTracing(Tracer tool, bool is_prepared);
// A thread may also call this for itself, outside a safepoint.
void SetTraced(Thread& thread, Tracer tool, bool is_traced);

// Whether each athrow must come to the unwinder, even where its handler is compiled beside it.
void ShowAllThrows(bool shows);

}  // namespace siphon
