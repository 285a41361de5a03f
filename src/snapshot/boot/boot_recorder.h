// In the builder: records the initialisers that run and what the library reads of the process, and
// holds them against the table of image_rules.h. -Xlog:cache=debug:stderr lists them.
//
// Java code can learn of the process only from a native method, or from what the library keeps of
// an earlier call: the system properties and a few accessors. All three are watched.
#pragma once

#include <string>

#include "thread/thread.h"

namespace siphon {

// Before any Java code runs.
void StartRecordingReads();
// The method's interpreter countdown ran out, at its entry or at a loop. If this gives true, the
// method must stay in the interpreter and be reported again at the next such place.
bool RecordsCallOf(Thread& self, Method& method, int bci);
// How often something has happened that the table does not allow.
int UnsafeReadCount();
// Returns what the table does not allow, or nothing.
std::string FinishRecordingReads(Thread& self);

}  // namespace siphon
