#pragma once

#include "service/probe/json.h"
#include "thread/thread.h"

namespace siphon::probe {

// What keeps a virtual thread that waits on its carrier, which is the caller or stands still.
const char* PinReason(const Thread& carrier);
// At a safepoint. If the thread carries one, adds `carries`, and `pinned` while that one waits.
void WriteCarried(Json& out, const Thread& thread);
bool HasVirtualThreads();

}  // namespace siphon::probe
