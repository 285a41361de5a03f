#include "service/timers.h"

#include <malloc.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "base/flags.h"
#include "base/log.h"
#include "base/vm_output.h"
#include "base/warning.h"
#include "service/services.h"
#include "thread/threads.h"

namespace siphon {
namespace {

constexpr int kSelfDestructStatus = 255;

void SelfDestruct(Thread& self) {
  const BlockedScope blocked(self);
  std::this_thread::sleep_for(std::chrono::minutes(flags.self_destruct_timer));
  PrintVmOutput("VM self-destructed\n");
  StopServices();
  _exit(kSelfDestructStatus);
}

void TrimNativeHeap(Thread& self) {
  const BlockedScope blocked(self);
  for (;;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(flags.trim_native_heap_interval));
    const bool has_released = malloc_trim(0) != 0;
    LOG(kTrimNative, kInfo, "Periodic Trim: {} released", has_released ? "memory" : "nothing");
  }
}

}  // namespace

void StartTimers() {
  if (flags.self_destruct_timer > 0 && !StartInternalThread("Self Destruct", SelfDestruct)) {
    Warn("There is no thread for -XX:SelfDestructTimer");
  }
  if (flags.trim_native_heap_interval > 0 && !StartInternalThread("Native Trim", TrimNativeHeap)) {
    Warn("There is no thread for -XX:TrimNativeHeapInterval");
  }
}

}  // namespace siphon
