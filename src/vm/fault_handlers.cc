#include "vm/fault_handlers.h"

#include <cerrno>
#include <csignal>

#include "codegen/execution.h"
#include "jdk/unsafe_access.h"
#include "vm/crash_report.h"

namespace siphon {
namespace {

// Indexed by signal; SIGSEGV has the highest number of the faults.
constinit struct sigaction earlier_actions[SIGSEGV + 1] = {};

bool PassToEarlierHandler(int signal, siginfo_t* info, void* context) {
  const struct sigaction& earlier = earlier_actions[signal];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) return false;
  if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
  return true;
}

void HandleFault(int signal, siginfo_t* info, void* context) {
  AbandonReportSectionIfReporting();
  const int saved_errno = errno;
  Thread* self = Thread::Current();
  const bool is_from_instruction = info->si_code > 0;
  if (signal == SIGBUS && is_from_instruction && self != nullptr && self->in_unsafe_access) {
    AbandonUnsafeAccess();
  }
  const bool was_expected = self != nullptr && is_from_instruction && signal != SIGILL &&
                            HandleFaultInGeneratedCode(*self, signal, info->si_addr, context);
  if (!was_expected && !PassToEarlierHandler(signal, info, context)) {
    ReportCrashAndDie(*info, *static_cast<ucontext_t*>(context));
  }
  errno = saved_errno;
}

}  // namespace

void InstallFaultHandlers() {
  struct sigaction action {};
  action.sa_sigaction = HandleFault;
  // A second fault must reach us too, since the report reads memory that may be damaged.
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER | SA_ONSTACK;
  sigset_t faults;
  sigemptyset(&faults);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    sigaction(signal, &action, &earlier_actions[signal]);
    sigaddset(&faults, signal);
  }
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);

  // Not SIG_IGN, which child processes would inherit.
  action.sa_handler = [](int /*signal*/) {};
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaction(signal, &action, nullptr);
}

}  // namespace siphon
