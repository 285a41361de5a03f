#include "vm/fault_handlers.h"

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/fault_signals.h"
#include "base/flags.h"
#include "codegen/execution.h"
#include "jdk/unsafe_access.h"
#include "jni/entry.h"
#include "vm/crash_report.h"

// libjsig stands in for sigaction. It keeps the handlers that are installed between the first two
// of these, and from then on only records what others want for those signals. Null without it.
SIPHON_EXPORT [[gnu::weak]] void JVM_begin_signal_setting();
SIPHON_EXPORT [[gnu::weak]] void JVM_end_signal_setting();
SIPHON_EXPORT [[gnu::weak]] struct sigaction* JVM_get_signal_action(int signal);

namespace siphon {
namespace {

constexpr int kWriteSignals[] = {SIGPIPE, SIGXFSZ};

// Indexed by signal; SIGXFSZ has the highest number.
constinit struct sigaction earlier_actions[SIGXFSZ + 1] = {};

bool IsFunction(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

struct sigaction& ChainedAction(int signal) {
  struct sigaction* recorded =
      JVM_get_signal_action != nullptr ? JVM_get_signal_action(signal) : nullptr;
  return recorded != nullptr ? *recorded : earlier_actions[signal];
}

// Calls native code's handler as the kernel would have. False if it has none.
bool PassOn(int signal, siginfo_t* info, void* context) {
  if (!flags.use_signal_chaining) return false;
  struct sigaction& chained = ChainedAction(signal);
  const struct sigaction action = chained;
  // An instruction that faults again and again cannot be ignored.
  if (!IsFunction(action)) return action.sa_handler == SIG_IGN && info->si_code <= 0;
  if ((action.sa_flags & SA_RESETHAND) != 0) chained.sa_handler = SIG_DFL;
  sigset_t blocked = action.sa_mask, earlier;
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
  CHECK(pthread_sigmask(SIG_BLOCK, &blocked, &earlier) == 0);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
  CHECK(pthread_sigmask(SIG_SETMASK, &earlier, nullptr) == 0);
  return true;
}

bool HandleOwnFault(int signal, siginfo_t* info, void* context) {
  AbandonReportSectionIfReporting();
  Thread* self = Thread::Current();
  const bool is_from_instruction = info->si_code > 0;
  if (self == nullptr || !is_from_instruction || signal == SIGILL) return false;
  if (signal == SIGBUS && self->in_unsafe_access) {
    // A later handler that passed the signal on to us may have had it blocked.
    CHECK(pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr) ==
          0);
    AbandonUnsafeAccess();
  }
  return HandleFaultInGeneratedCode(*self, signal, info->si_addr, context);
}

// False if the signal is neither ours nor native code's.
bool TryToHandle(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool is_harmless = signal == SIGPIPE || signal == SIGXFSZ;
  const bool is_handled =
      (!is_harmless && HandleOwnFault(signal, info, context)) || PassOn(signal, info, context);
  errno = saved_errno;
  return is_handled || is_harmless;
}

void HandleOrCrash(int signal, siginfo_t* info, void* context) {
  if (!TryToHandle(signal, info, context)) {
    ReportCrashAndDie(*info, *static_cast<ucontext_t*>(context));
  }
}

// A host that gives up for reasons of its own gets no report from us.
void HandleAbort(int signal, siginfo_t* info, void* context) {
  AbandonReportSectionIfReporting();
  const Thread* self = Thread::Current();
  if (self == nullptr || (self->anchor.fp == 0 && self->mode == ThreadMode::kNative)) {
    DieOfSignal(signal);
  }
  ReportCrashAndDie(*info, *static_cast<ucontext_t*>(context));
}

struct sigaction CurrentAction(int signal) {
  struct sigaction action {};
  CHECK(sigaction(signal, nullptr, &action) == 0);
  return action;
}

void Install(int signal, void (*handler)(int, siginfo_t*, void*)) {
  if (flags.allow_user_signal_handlers && IsFunction(CurrentAction(signal))) return;
  struct sigaction action {};
  action.sa_sigaction = handler;
  // A second fault must reach us too, since the report reads memory that may be damaged.
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER | SA_ONSTACK;
  CHECK(sigaction(signal, &action, &earlier_actions[signal]) == 0);
}

}  // namespace

void InstallFaultHandlers() {
  PrepareCrashReports();
  const bool has_libjsig = JVM_begin_signal_setting != nullptr;
  if (has_libjsig) JVM_begin_signal_setting();
  for (const int signal : kFaultSignals) Install(signal, HandleOrCrash);
  // Not SIG_IGN, which child processes would inherit.
  for (const int signal : kWriteSignals) Install(signal, HandleOrCrash);
  if (has_libjsig) JVM_end_signal_setting();
  // We do not need this one, so it is taken only if it is free, and anyone may take it from us.
  if (!flags.reduce_signal_usage && CurrentAction(SIGABRT).sa_handler == SIG_DFL) {
    Install(SIGABRT, HandleAbort);
  }
}

// For native code that keeps its handler in place of ours, and asks us first.
SIPHON_EXPORT int JVM_handle_linux_signal(int signal, siginfo_t* info, void* context,
                                          int abort_if_unrecognized) {
  if (info == nullptr || context == nullptr) return false;
  const auto is_among = [&](const auto& signals) {
    return std::find(std::begin(signals), std::end(signals), signal) != std::end(signals);
  };
  if ((is_among(kFaultSignals) || is_among(kWriteSignals)) && TryToHandle(signal, info, context)) {
    return true;
  }
  if (abort_if_unrecognized != 0) ReportCrashAndDie(*info, *static_cast<ucontext_t*>(context));
  return false;
}

}  // namespace siphon
