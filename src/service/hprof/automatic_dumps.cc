#include "service/hprof/automatic_dumps.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/flag_table.h"
#include "base/flags.h"
#include "base/text.h"
#include "base/vm_output.h"
#include "runtime/objects/collection.h"
#include "service/hprof/heap_dump.h"
#include "service/process.h"

namespace siphon {
namespace {

std::string DumpPath(bool is_compressed) {
  const std::string name = fmt::format("java_pid{}.hprof{}", getpid(), is_compressed ? ".gz" : "");
  const FlagText pattern = flags.heap_dump_path;
  const std::string path = ExpandPlaceholders(pattern != nullptr ? pattern : "");
  if (path.empty()) return name;
  struct stat status;
  const bool is_directory = stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
  return !is_directory ? path : path.ends_with('/') ? path + name : path + '/' + name;
}

class FullCollectionDumper final : public CollectionClient {
  void BeforeFullCollection() override {
    if (flags.heap_dump_before_full_gc) DumpWithinLimit();
  }
  void AfterCollection(bool was_full) override {
    if (was_full && flags.heap_dump_after_full_gc) DumpWithinLimit();
  }

  void DumpWithinLimit() {
    const std::optional<FlagState> flag = ReadFlag("FullGCHeapDumpLimit");
    const uint64_t limit = flag ? ParseSize(flag->value).value_or(0) : 0;
    if (limit != 0 && dumps_ >= limit) return;
    ++dumps_;
    DumpHeapAutomatically(*Thread::current);
  }

  uint64_t dumps_ = 0;
};
constinit FullCollectionDumper dumper;

}  // namespace

void DumpHeapAutomatically(Thread& self) {
  static constinit int dumps = 0;
  DumpRequest request{.gzip_level = static_cast<int>(flags.heap_dump_gzip_level)};
  request.path = DumpPath(request.gzip_level > 0);
  if (const int number = FetchAdd(dumps, 1); number > 0) request.path += fmt::format(".{}", number);
  Report report;
  DumpHeapAndReport(self, request, report);
  PrintVmOutput(report.text());
}

void DumpAroundFullCollections() { AddCollectionClient(&dumper); }

}  // namespace siphon
