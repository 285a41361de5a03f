// -XX:AbortVMOnException and -Xlog:exceptions. The unwinder shows them each exception, so while
// either is on, compiled code leaves every athrow to it.
#pragma once

#include "base/flags.h"
#include "base/log.h"
#include "thread/thread.h"

namespace siphon {

inline bool WatchesExceptions() {
  return flags.abort_on_exception != nullptr || IsLogged(LogTags::kExceptions);
}

// Of the pending exception, before any frame is removed.
void WatchException(Thread& self);

}  // namespace siphon
