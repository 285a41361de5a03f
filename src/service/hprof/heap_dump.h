// Heap dumps in the HPROF format. Only the VM's own user can read the file.
#pragma once

#include "service/report.h"
#include "thread/thread.h"

namespace siphon {

struct DumpRequest {
  std::string path;
  bool live_only = false;  // Collect first.
  bool overwrite = false;
  int gzip_level = 0;  // 0 does not compress.
};

struct DumpResult {
  std::string error;  // Empty if all went well.
  bool was_created = false;
  uint64_t bytes = 0;
};

DumpResult DumpHeap(Thread& self, const DumpRequest& request);
// Reports in the words that scripts look for.
void DumpHeapAndReport(Thread& self, const DumpRequest& request, Report& report);

}  // namespace siphon
