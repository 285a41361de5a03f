// The optimizer's latest decisions, kept for a tool that attaches later. Any thread may write or
// read; nothing here collects.
#pragma once

#include "base/function_ref.h"
#include "metaspace/class.h"
#include "metaspace/held_symbol.h"

namespace siphon {

struct AllocationFate {
  const char* reason = nullptr;    // Why it escapes; null if it was removed.
  const Symbol* callee = nullptr;  // The name of the method that it is passed to, if that is why.
  bool is_moved = false;           // It is allocated only on the paths on which it escapes.
};

struct AllocationNote {
  const Method* method;
  int bci;
  const Class* allocated;
  AllocationFate fate;
};

// It holds its symbols, so they outlive their classes.
struct JournalEntry {
  uint32_t class_id;  // The address of the method's class, which may be unloaded by now.
  uint16_t method_index;
  uint16_t bci;
  int line;
  HeldSymbol class_name;
  HeldSymbol method_name;
  HeldSymbol compiled_name;  // Of the outermost method.
  HeldSymbol allocated;      // The name of a class; null for a deoptimization.
  AllocationFate fate;       // Of a deoptimization, only the reason.
  HeldSymbol callee;         // Keeps `fate.callee`.
};

// `method` is `compiled` or was inlined into it. A reason is a string literal.
void NoteDeoptimization(const Method& compiled, const Method& method, int bci, const char* reason);
void NoteAllocation(const Method& compiled, const AllocationNote& note);

// The newest first.
void ForEachDeoptimization(FunctionRef<void(const JournalEntry&)> visit);
void ForEachAllocationNote(FunctionRef<void(const JournalEntry&)> visit);

}  // namespace siphon
