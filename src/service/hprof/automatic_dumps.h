// The heap dumps that flags ask for.
#pragma once

#include "thread/thread.h"

namespace siphon {

// To HeapDumpPath, and says so on standard output. Files after the first get a number.
void DumpHeapAutomatically(Thread& self);

// From now on obeys HeapDumpBeforeFullGC and HeapDumpAfterFullGC.
void DumpAroundFullCollections();

}  // namespace siphon
