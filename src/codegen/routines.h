// Routines: C++ that stands in for hot methods of the class library, in every tier.
//
// A routine neither collects nor throws. When its arguments are not the ordinary case, it declines
// before it has changed anything, and the method's own code runs.
#pragma once

#include <optional>

#include "metaspace/method.h"

namespace siphon {

// Any other value is the method's result: narrow ones zero-extended, floating point as its bits.
inline constexpr uint64_t kRoutineDeclined = ~uint64_t{0};

struct RoutineCode {
  uintptr_t entry;  // For Method::entry.
  // Takes the arguments as C does, references as NarrowRefs, on a stack that need not be aligned.
  // 0 if the routine has more than six arguments. If it gives a reference, it declines with null.
  uintptr_t leaf;
  // The element type of the arrays that it writes: kVoid if none, kReference if it writes fields.
  BasicType writes;
  bool may_decline;  // If not, even kRoutineDeclined from the leaf is the true result.
};

void GenerateRoutineStubs();
// Nothing if the row has no ROUTINE, or none that this processor can run.
std::optional<RoutineCode> FindRoutine(Intrinsic id);

}  // namespace siphon
