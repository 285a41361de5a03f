// The text of jstack and SIGQUIT, in the form that thread-dump analysers know from HotSpot.
#pragma once

#include "service/report.h"
#include "thread/thread.h"

namespace siphon {

struct ThreadDumpOptions {
  bool with_synchronizers = false;
  bool with_allocation = false;
};
void ReportThreads(Thread& self, ThreadDumpOptions options, Report& report);
// To standard output, with the state of the heap.
void PrintThreadDump(Thread& self);

}  // namespace siphon
