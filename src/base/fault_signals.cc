#include "base/fault_signals.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

#include "base/check.h"

namespace siphon {
namespace {

sigset_t ChangeMask(int how, unsigned signals) {
  sigset_t chosen, earlier;
  sigemptyset(&chosen);
  for (const int signal : kFaultSignals) {
    if ((signals >> signal & 1) != 0) sigaddset(&chosen, signal);
  }
  CHECK(pthread_sigmask(how, &chosen, &earlier) == 0);
  return earlier;
}

}  // namespace

unsigned UnblockFaultSignals() {
  const sigset_t earlier = ChangeMask(SIG_UNBLOCK, ~0U);
  unsigned blocked = 0;
  for (const int signal : kFaultSignals) {
    if (sigismember(&earlier, signal) == 1) blocked |= 1U << signal;
  }
  return blocked;
}

void BlockFaultSignals(unsigned signals) {
  if (signals != 0) ChangeMask(SIG_BLOCK, signals);
}

void DieOfSignal(int signal) {
  // Straight to the kernel, since libjsig would only take note of the wish. All zero is SIG_DFL.
  const uint64_t default_action[4] = {};
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  if (syscall(SYS_rt_sigaction, signal, default_action, nullptr, NSIG / 8) == 0 &&
      pthread_sigmask(SIG_UNBLOCK, &only, nullptr) == 0) {
    raise(signal);
  }
  // The first process of a namespace cannot signal itself to death. This is what a shell would say.
  _exit(128 + signal);
}

}  // namespace siphon
