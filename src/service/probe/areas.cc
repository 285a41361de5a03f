// The figures of the map: every area's use and limit, at one moment.
#include <unistd.h>

#include "base/flags.h"
#include "codegen/execution.h"
#include "heap/spaces.h"
#include "runtime/loading/loading.h"
#include "service/memory_pools.h"
#include "service/probe/pause.h"
#include "service/probe/values.h"
#include "service/process.h"

namespace siphon::probe {
namespace {

void WriteUsage(Json& out, const char* key, const PoolUsage& usage) {
  out.Object(key, [&] {
    out.Number("used", usage.used);
    out.Number("committed", usage.committed);
    out.Number("limit", usage.max == kUnlimited ? -1 : usage.max);
  });
}

// One of the AtomicLongs by which the library accounts for direct buffers.
size_t DirectCounter(std::string_view name) {
  const Symbol* symbol = FindSymbol("java/nio/Bits");
  const Class* bits = symbol != nullptr ? FindLoadedClass(symbol, BootLoaderData()) : nullptr;
  if (bits == nullptr || !bits->is_initialized()) return 0;
  Ref<> counter = MirrorOf(bits)->GetReference(bits->FindDeclaredField(name)->offset);
  return counter->At<int64_t>(counter->klass->FindDeclaredField("value")->offset);
}

void WriteRanges(Json& out) {
  const auto range = [&](const char* area, uintptr_t start, uintptr_t end) {
    out.Array(nullptr, [&] {
      out.Text(nullptr, area);
      out.Number(nullptr, start);
      out.Number(nullptr, end);
    });
  };
  range("heap", spaces.old.start, spaces.reserved_end);
  ForEachMetaspaceRange([&](AddressRange part) { range("methodArea", part.start, part.end); });
  range("codeCache", bases.code_cache, bases.code_cache + GetCodeCacheUsage().limit);
  range("cardTable", CardTableRange().start, CardTableRange().end);
  ForEachThread([&](Thread& thread) { range("stacks", thread.stack_low, thread.stack_high); });
}

void WriteTlabs(Json& out) {
  ForEachThread([&](Thread& thread) {
    const Tlab& tlab = thread.tlab;
    if (!spaces.eden.Contains(tlab.start * kWordSize)) return;
    out.Object(nullptr, [&] {
      out.Text("thread", ThreadName(thread));
      out.Number("offset", tlab.start * kWordSize - spaces.eden.start);
      out.Number("size", (tlab.limit - tlab.start) * kWordSize);
      out.Number("used", (tlab.top - tlab.start) * kWordSize);
      out.Number("allocated", tlab.allocated_bytes());
    });
  });
}

}  // namespace

void DescribeVm(const Request& request) {
  Json& out = request.out;
  out.Number("pid", getpid());
  out.Text("command", InitialProperty("sun.java.command"));
  out.Text("arguments", JvmArguments());
  out.Text("classPath", InitialProperty("java.class.path"));
  out.Number("pauseGoalMillis", flags.max_gc_pause_millis);
  out.Number("startMillis", VmStartMillis());
}

void DescribeAreas(const Request& request) {
  const Pause stopped(request);
  Json& out = request.out;
  out.Number("uptimeMillis", UptimeNanos() / kNanosPerMilli);
  WriteUsage(out, "heap", GetHeapUsage());
  WriteUsage(out, "eden", GetUsage(Pool::kEden));
  for (const int space : {0, 1}) {
    PoolUsage usage = GetUsage(Pool::kSurvivor);
    if (space != CurrentSurvivorSpace()) usage.used = 0;
    WriteUsage(out, space == 0 ? "survivor0" : "survivor1", usage);
  }
  WriteUsage(out, "old", GetUsage(Pool::kOld));
  WriteUsage(out, "methodArea", UsageOf(MemoryPool::kMetaspace));
  WriteUsage(out, "codeCache", UsageOf(MemoryPool::kCodeCache));
  const bool has_direct_limit = WasGiven(&flags.max_direct_memory_size);
  WriteUsage(out, "direct",
             {0, DirectCounter("TOTAL_CAPACITY"), DirectCounter("RESERVED_MEMORY"),
              has_direct_limit ? flags.max_direct_memory_size : GetHeapUsage().max});
  out.Number("directBuffers", DirectCounter("COUNT"));
  const ClassCounts classes = GetClassCounts();
  out.Number("classes", classes.loaded - classes.unloaded);
  out.Number("unloadedClasses", classes.unloaded);
  out.Number("minorCollections", GetCollectorTotals(Collector::kMinor).count);
  out.Number("fullCollections", GetCollectorTotals(Collector::kFull).count);
  out.Number("tenuringThreshold", GetAgeTable().tenuring_threshold);
  out.Array("ages", [&] {
    for (const size_t bytes : GetAgeTable().bytes) out.Number(nullptr, bytes);
  });
  out.Array("tlabs", [&] { WriteTlabs(out); });
  out.Array("ranges", [&] { WriteRanges(out); });
}

}  // namespace siphon::probe
