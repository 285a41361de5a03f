// What the VM says when it crashes: the signal, the faulting code, both stacks and the registers.
#pragma once

#include <ucontext.h>

#include <csignal>

namespace siphon {

// From now on Fatal() ends in a report too.
void PrepareCrashReports();

// From a signal handler. A forked child, which has no VM, dies of the signal without a report.
[[noreturn]] void ReportCrashAndDie(const siginfo_t& info, ucontext_t& context);

// From a signal handler. If it was the report that faulted, goes on with its next section.
void AbandonReportSectionIfReporting();

}  // namespace siphon
