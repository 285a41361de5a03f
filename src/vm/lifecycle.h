// The start and the end of the VM. A process has at most one.
#pragma once

#include "vm/options.h"

namespace siphon {

// What an embedder wants to be told before the process ends.
struct ExitHooks {
  void (*exit)(int status) = nullptr;
  void (*abort)() = nullptr;
};
inline constinit ExitHooks exit_hooks;

// Returns the main thread, in native mode. If the VM cannot start, it says why and returns null.
Thread* StartVm(VmOptions options);

// Waits for the other threads that are not daemons, runs the shutdown hooks, and stops all Java
// code for good. `self` is in native mode, and no longer attached afterwards.
void DestroyVm(Thread& self);

// Ends the VM and the process at once. `self` is running.
[[noreturn]] void HaltVm(Thread& self, int status);

}  // namespace siphon
