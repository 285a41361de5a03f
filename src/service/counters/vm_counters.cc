#include "service/counters/vm_counters.h"

#include <algorithm>
#include <cstring>

#include "base/flags.h"
#include "base/machine.h"
#include "codegen/compiler_accounts.h"
#include "codegen/execution.h"
#include "heap/reach.h"
#include "jdk/boot.h"
#include "jdk/threads.h"
#include "runtime/loading/loading.h"
#include "service/memory_pools.h"
#include "service/process.h"
#include "thread/threads.h"

namespace siphon {
namespace {

using enum Units;
using enum Variability;

constexpr size_t kLongestConstant = 1024;
constexpr size_t kLongestCause = 80;

std::vector<SystemProperty> ListTextConstants() {
  // The first character says whether tools may attach.
  std::string capabilities(64, '0');
  if (!flags.disable_attach_mechanism) capabilities[0] = '1';
  std::vector<SystemProperty> texts = {
      {"sun.rt.javaCommand", InitialProperty("sun.java.command")},
      {"sun.rt.jvmCapabilities", capabilities},
      {"java.rt.vmArgs", JvmArguments()},
      {"java.rt.vmFlags", ""},
      {"sun.gc.generation.0.name", "new"},
      {"sun.gc.generation.0.space.0.name", "eden"},
      {"sun.gc.generation.0.space.1.name", "s0"},
      {"sun.gc.generation.0.space.2.name", "s1"},
      {"sun.gc.generation.1.name", "old"},
      {"sun.gc.generation.1.space.0.name", "old"},
      {"sun.gc.collector.0.name", "Copy"},
      {"sun.gc.collector.1.name", "MSC"},
      {"sun.gc.collector.2.name", "Concurrent cycle pauses"},
      {"sun.gc.policy.name", "Copy:MSC"},
  };
  for (const char* key :
       {"java.home", "java.class.path", "java.library.path", "java.vm.name", "java.vm.version",
        "java.vm.vendor", "java.vm.info", "java.vm.specification.version"}) {
    texts.push_back({fmt::format("java.property.{}", key), InitialProperty(key)});
  }
  return texts;
}

void WriteRuntime(CounterPass& pass) {
  static constinit std::vector<SystemProperty>* texts = nullptr;
  if (texts == nullptr) texts = new std::vector(ListTextConstants());
  for (const auto& [name, value] : *texts) {
    pass.Text(name, kConstant, value, std::min(value.size() + 1, kLongestConstant));
  }
  pass.Long("sun.os.hrt.frequency", kHertz, kConstant, kNanosPerSecond);
  pass.Long("sun.os.hrt.ticks", kTicks, kMonotonic, UptimeNanos());
  pass.Long("sun.rt.createVmBeginTime", kNone, kConstant, VmStartMillis());
  const SafepointTotals safepoints = GetSafepointTotals();
  pass.Long("sun.rt.safepoints", kEvents, kMonotonic, safepoints.count);
  pass.Long("sun.rt.safepointTime", kTicks, kMonotonic, safepoints.nanos);
  pass.Long("sun.rt.safepointSyncTime", kTicks, kMonotonic, safepoints.sync_nanos);
  pass.Long("sun.rt.applicationTime", kTicks, kMonotonic, UptimeNanos() - safepoints.nanos);
  const ThreadCounts threads = GetThreadCounts();
  pass.Long("java.threads.started", kEvents, kMonotonic, threads.started);
  pass.Long("java.threads.live", kNone, kVariable, threads.live);
  pass.Long("java.threads.livePeak", kNone, kVariable, threads.peak);
  pass.Long("java.threads.daemon", kNone, kVariable, threads.daemons);
}

void WriteClasses(CounterPass& pass) {
  const ClassCounts classes = GetClassCounts();
  pass.Long("java.cls.loadedClasses", kEvents, kMonotonic, classes.loaded);
  pass.Long("java.cls.unloadedClasses", kEvents, kMonotonic, classes.unloaded);
  pass.Long("sun.cls.loadedBytes", kBytes, kMonotonic, classes.loaded_bytes);
  pass.Long("sun.cls.unloadedBytes", kBytes, kMonotonic, classes.unloaded_bytes);
  pass.Long("sun.cls.time", kTicks, kMonotonic, classes.load_nanos);
  // jstat adds these to the ones above, which already count every class.
  for (const char* name : {"java.cls.sharedLoadedClasses", "java.cls.sharedUnloadedClasses",
                           "sun.cls.sharedLoadedBytes", "sun.cls.sharedUnloadedBytes"}) {
    pass.Long(name, kNone, kConstant, 0);
  }
}

void WriteLastCompile(CounterPass& pass, const std::string& prefix, const CompileAccount& account) {
  constexpr int kNoCompile = 0, kWholeMethod = 1, kLoopEntry = 2;
  pass.Text(prefix + "Method", kVariable, account.method, sizeof account.method);
  pass.Long(prefix + "Type", kNone, kVariable,
            account.count == 0      ? kNoCompile
            : account.is_loop_entry ? kLoopEntry
                                    : kWholeMethod);
}

void WriteCompilers(CounterPass& pass) {
  const CodeCacheUsage code = GetCodeCacheUsage();
  pass.Long("java.ci.totalTime", kTicks, kMonotonic, code.compile_nanos);
  pass.Long("sun.ci.totalCompiles", kEvents, kMonotonic, code.compilations);
  pass.Long("sun.ci.totalInvalidates", kEvents, kMonotonic, code.deoptimizations);
  // The most that there will be: they start at need.
  static const int64_t kThreads =
      flags.compiler_count > 0 ? flags.compiler_count : std::max(AvailableProcessors() / 4, 1);
  pass.Long("sun.ci.threads", kNone, kConstant, flags.use_compiler ? kThreads : 0);
  const CompileAccount installed = GetCompileAccount(CompileOutcome::kInstalled);
  const CompileAccount failed = GetCompileAccount(CompileOutcome::kFailed);
  pass.Long("sun.ci.totalBailouts", kEvents, kMonotonic, failed.count);
  pass.Long("sun.ci.nmethodCodeSize", kBytes, kMonotonic, installed.code_bytes);
  pass.Long("sun.ci.nmethodSize", kBytes, kMonotonic, installed.block_bytes);
  pass.Long("sun.ci.lastSize", kBytes, kVariable, installed.bytecodes);
  WriteLastCompile(pass, "sun.ci.last", installed);
  WriteLastCompile(pass, "sun.ci.lastFailed", failed);
  WriteLastCompile(pass, "sun.ci.lastInvalidated", GetCompileAccount(CompileOutcome::kDeoptimized));
}

void WriteSizes(CounterPass& pass, const std::string& area, PoolUsage usage) {
  pass.Long(area + ".minCapacity", kBytes, kConstant, usage.initial);
  pass.Long(area + ".maxCapacity", kBytes, kConstant, usage.max);
  pass.Long(area + ".capacity", kBytes, kVariable, usage.committed);
  pass.Long(area + ".used", kBytes, kVariable, usage.used);
}

void WriteAreas(CounterPass& pass) {
  const PoolUsage eden = GetUsage(Pool::kEden);
  const PoolUsage survivor = GetUsage(Pool::kSurvivor);
  const PoolUsage old = GetUsage(Pool::kOld);
  WriteSizes(pass, "sun.gc.generation.0",
             {eden.initial + 2 * survivor.initial, eden.used + survivor.used,
              eden.committed + 2 * survivor.committed, eden.max + 2 * survivor.max});
  WriteSizes(pass, "sun.gc.generation.0.space.0", eden);
  for (const int space : {0, 1}) {
    PoolUsage usage = survivor;
    if (space != CurrentSurvivorSpace()) usage.used = 0;
    WriteSizes(pass, fmt::format("sun.gc.generation.0.space.{}", space + 1), usage);
  }
  WriteSizes(pass, "sun.gc.generation.1", old);
  WriteSizes(pass, "sun.gc.generation.1.space.0", old);
  PoolUsage metaspace = UsageOf(MemoryPool::kMetaspace);
  metaspace.max = std::min(metaspace.max, MostMetadata());
  WriteSizes(pass, "sun.gc.metaspace", metaspace);
  // Classes have no space apart from other metadata. HotSpot, too, shows zeros in that case.
  WriteSizes(pass, "sun.gc.compressedclassspace", {});
}

void WriteCollectors(CounterPass& pass) {
  const CollectionRecord* newest = nullptr;
  for (const Collector collector : {Collector::kMinor, Collector::kFull, Collector::kCycle}) {
    const CollectorTotals& totals = GetCollectorTotals(collector);
    const std::string prefix = fmt::format("sun.gc.collector.{}.", static_cast<int>(collector));
    const auto ticks = [&](int64_t nanos) { return totals.count > 0 ? nanos - VmStartNanos() : 0; };
    pass.Long(prefix + "invocations", kEvents, kMonotonic, totals.count);
    pass.Long(prefix + "time", kTicks, kMonotonic, totals.nanos);
    pass.Long(prefix + "lastEntryTime", kTicks, kVariable, ticks(totals.last.start_nanos));
    pass.Long(prefix + "lastExitTime", kTicks, kVariable, ticks(totals.last.end_nanos));
    if (newest == nullptr || totals.last.end_nanos > newest->end_nanos) newest = &totals.last;
  }
  pass.Text("sun.gc.cause", kVariable, "No GC", kLongestCause);
  pass.Text("sun.gc.lastCause", kVariable, newest->cause != nullptr ? newest->cause : "No GC",
            kLongestCause);
  const AgeTable& ages = GetAgeTable();
  pass.Long("sun.gc.policy.tenuringThreshold", kNone, kVariable, ages.tenuring_threshold);
  pass.Long("sun.gc.policy.maxTenuringThreshold", kNone, kConstant, flags.max_tenuring_threshold);
  pass.Long("sun.gc.policy.desiredSurvivorSize", kBytes, kVariable, ages.desired_survivor_bytes);
  pass.Long("sun.gc.generation.0.agetable.size", kNone, kConstant, AgeTable::kAges);
  for (int age = 0; age < AgeTable::kAges; ++age) {
    pass.Long(fmt::format("sun.gc.generation.0.agetable.bytes.{:02}", age), kBytes, kVariable,
              ages.bytes[age]);
  }
}

void WriteLibraryCounter(CounterPass& pass, LibraryCounter& counter) {
  if (counter.units == kString) {
    pass.Text(counter.name->view(), counter.variability,
              {counter.data(), strnlen(counter.data(), counter.size)}, counter.size + 1);
  } else {
    pass.Long(counter.name->view(), counter.units, counter.variability,
              LoadAcquire(*reinterpret_cast<int64_t*>(counter.data())));
  }
}

}  // namespace

void WriteCounters(CounterPass& pass) {
  WriteRuntime(pass);
  WriteClasses(pass);
  WriteCompilers(pass);
  WriteAreas(pass);
  WriteCollectors(pass);
  ForEachLibraryCounter([&](LibraryCounter& counter) { WriteLibraryCounter(pass, counter); });
}

}  // namespace siphon
