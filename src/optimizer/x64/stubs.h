// The optimizer's own stubs, and the processor's features.
#pragma once

#include <cstdint>

namespace siphon::optimizer {

inline constexpr int kShortCopyBytes = 32;

// The first six keep the general registers but rax, which has their operand and their result.
struct OptimizerStubs {
  uintptr_t new_instance;  // (Class)
  uintptr_t new_array;     // (Class, and the length in the upper half)
  uintptr_t poll;
  uintptr_t poll_at_entry;
  uintptr_t monitor_enter;  // (object)
  uintptr_t monitor_exit;   // (object)
  uintptr_t restore;        // The end of those six.
  uintptr_t deoptimize;     // Called from a site.
  uintptr_t resume;
  // Moves eax bytes, at most kShortCopyBytes, from rsi to rdi. Changes rsi and xmm15.
  uintptr_t copy_short;
  // As Stubs::search_itable once the first probe has failed, with the Itable in r10 and that place
  // in r11. Keeps the registers of arguments.
  uintptr_t search_itable;
  // Stores errno at the address in r13. Changes ecx.
  uintptr_t save_errno;
  // With the anchor set: polls, and unwinds if an exception is pending. Keeps rax.
  uintptr_t return_from_native;
  // In place of a return address: deoptimizes as if there were a trap at the anchor's pc.
  uintptr_t deoptimize_on_return;
};
// Made at first need.
const OptimizerStubs& GetOptimizerStubs();

}  // namespace siphon::optimizer
