// The C and C++ frames of another thread, read without sending it a signal.
#pragma once

#include <cstdint>
#include <vector>

namespace siphon::probe {

struct NativeRegisters {
  uintptr_t pc = 0, sp = 0;
  uintptr_t fp = 0;  // Zero if it is not known.
  bool operator==(const NativeRegisters&) const = default;
};

// Where a thread of this process waits in the kernel. All zero while it runs.
NativeRegisters WhereBlocked(int os_id);

// The place in each frame from `newest` up to the stack address `end`, by the libraries' unwind
// tables, or by frame pointers where there are none. If `newest` lacks its frame pointer, `end_fp`
// is that of the frame at `end`.
std::vector<uintptr_t> NativeCalls(NativeRegisters newest, uintptr_t end, uintptr_t end_fp);

}  // namespace siphon::probe
