// The optimizer's own stubs, and the processor's features.
#pragma once

#include <cstdint>

namespace siphon::optimizer {

// The first six save and restore every register but rax, which has their operand and their result.
struct OptimizerStubs {
  uintptr_t new_instance;  // (Class)
  uintptr_t new_array;     // (Class, and the length in the upper half)
  uintptr_t poll;
  uintptr_t poll_at_entry;
  uintptr_t monitor_enter;  // (object)
  uintptr_t monitor_exit;   // (object)
  uintptr_t deoptimize;     // Called from a site.
  uintptr_t resume;
};
// Made at first need.
const OptimizerStubs& GetOptimizerStubs();

}  // namespace siphon::optimizer
