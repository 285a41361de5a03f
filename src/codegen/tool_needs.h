// What agents ask of all optimized code.
#pragma once

namespace siphon {

struct ToolNeeds {
  // Arguments and variables in scope keep their values, though nothing reads them again. It is set
  // before any Java code runs.
  bool reads_locals = false;
  // Every athrow goes to the unwinder. It changes at a safepoint (debugging/control.h).
  bool sees_throws = false;
  // The native methods that allocate are really called, which code of earlier runs would not do.
  bool sees_vm_allocations = false;
};
inline constinit ToolNeeds tool_needs;

}  // namespace siphon
