// How many objects of each class the heap holds.
#pragma once

#include <string>
#include <vector>

#include "service/report.h"
#include "thread/thread.h"

namespace siphon {

struct ClassTally {
  std::string name;
  std::string module;  // "java.base@17.0.1", or empty if it has no name.
  uint64_t instances = 0;
  uint64_t bytes = 0;
};

// Most bytes first. Dead objects count until they are collected.
std::vector<ClassTally> TallyHeap(Thread& self);
// As jmap -histo prints it.
void ReportClassHistogram(Thread& self, bool live_only, Report& report);

}  // namespace siphon
