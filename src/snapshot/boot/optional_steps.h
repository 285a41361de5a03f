// In the builder: work that an image gains from, but can do without.
//
// Java code that has run cannot be undone. So if a step makes the library do something that no
// image may hold, the builder starts afresh and leaves that step out.
#pragma once

#include "base/function_ref.h"

namespace siphon {

// A step that initialises a class hides the later ones that would. So once a stage has spoilt a few
// attempts, all its steps from the first unsafe one on are left out.
enum class Stage { kWarmUp, kLoading, kCallSites };

// Steps are known by their number, so every attempt must come here in the same order.
void RunOptionalStep(Stage stage, FunctionRef<void()> step);
// Returns only if no step is to blame. The new attempt reads its standard input from the start.
void RestartWithoutUnsafeSteps();

}  // namespace siphon
