// The signals by which the kernel reports a faulting instruction. If one arises on a thread that
// blocks it, the kernel ends the process, so no thread that runs Java code may block them.
#pragma once

#include <csignal>

namespace siphon {

inline constexpr int kFaultSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

// For the calling thread. Returns those that were blocked, as a set with bit n for signal n.
unsigned UnblockFaultSignals();
void BlockFaultSignals(unsigned signals);

// Ends the process as the signal's default action does, whatever handlers and masks there are.
[[noreturn]] void DieOfSignal(int signal);

}  // namespace siphon
