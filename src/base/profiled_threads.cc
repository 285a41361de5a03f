#include "base/profiled_threads.h"

#include <pthread.h>

#include <csignal>
#include <optional>

#include "base/check.h"

namespace siphon {
namespace {

std::optional<pthread_key_t> NewKey() {
  pthread_key_t key;
  if (pthread_key_create(&key, nullptr) != 0) return {};
  return key;
}

}  // namespace

// If the host has used up its keys or its memory, only a profiler is the worse for it.
void ShowThreadToProfilers(const void* thread) {
  static const std::optional<pthread_key_t> key = NewKey();
  if (key) static_cast<void>(pthread_setspecific(*key, thread));
}

void ShowHelperToProfilers() {
  // They tell Java threads by the table that the first word points to, which begins with nulls.
  static constexpr intptr_t kOtherTable[] = {1, 1, 1, 1, 1, 1};
  static constexpr const intptr_t* kHelper = kOtherTable;
  ShowThreadToProfilers(&kHelper);
  sigset_t timers;
  sigemptyset(&timers);
  for (const int signal : {SIGPROF, SIGVTALRM}) sigaddset(&timers, signal);
  CHECK(pthread_sigmask(SIG_UNBLOCK, &timers, nullptr) == 0);
}

}  // namespace siphon
