// What the VM says when it crashes: the signal, the faulting code, both stacks and the registers.
// It goes to standard error, and to the file that -XX:ErrorFile names.
#pragma once

#include <ucontext.h>

#include <csignal>

namespace siphon {

// From a signal handler. The process dies of SIGABRT.
[[noreturn]] void ReportCrashAndDie(const siginfo_t& info, ucontext_t& context);

// From a signal handler. If it was the report that faulted, goes on with its next section.
void AbandonReportSectionIfReporting();

}  // namespace siphon
