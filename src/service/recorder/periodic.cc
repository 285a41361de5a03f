// The events that the library asks for, now and then or at either end of a chunk.
#include <link.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/flag_table.h"
#include "base/flags.h"
#include "base/text.h"
#include "codegen/compiler_accounts.h"
#include "codegen/execution.h"
#include "heap/inspection.h"
#include "jdk/boot.h"
#include "jdk/threads.h"
#include "runtime/loading/loading.h"
#include "service/process.h"
#include "service/recorder/sources.h"
#include "service/recorder/vm_event.h"
#include "service/thread_dump.h"
#include "thread/threads.h"

namespace siphon::recorder {
namespace {

// The library makes one at a time.
struct Request {
  Thread& self;
  const Type& type;
  int64_t ticks;

  void Answer(std::initializer_list<Item> items) const { Emit(type, self, {ticks}, items); }
};

int64_t TakeNumber(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  int64_t number = 0;
  text.remove_prefix(std::from_chars(text.begin(), text.end(), number).ptr - text.begin());
  return number;
}

// What follows `key` and its colon, in a file of /proc. Empty if it is not there.
std::string ProcEntry(std::string_view file, std::string_view key) {
  for (std::string_view rest = file; !rest.empty();) {
    std::string_view line = TakeUntil(rest, '\n');
    if (!TakeUntil(line, ':').starts_with(key)) continue;
    return std::string(line.substr(std::min(line.find_first_not_of(" \t"), line.size())));
  }
  return {};
}

int64_t ProcBytes(const char* path, std::string_view key) {
  const std::string entry = ProcEntry(ReadWholeFile(path).value_or(""), key);
  std::string_view text = entry;
  return TakeNumber(text) * static_cast<int64_t>(kKiB);
}

// Of all the machine's processors.
double Load(int64_t busy_nanos, int64_t nanos) {
  const auto processors = static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  return std::clamp(static_cast<double>(busy_nanos) / static_cast<double>(nanos) / processors, 0.0,
                    1.0);
}

void CpuLoad(const Request& request) {
  struct Times {
    int64_t ticks, user, system, machine;
  };
  static constinit Times last{};
  rusage usage;
  CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
  const auto nanos = [](timeval time) {
    return time.tv_sec * kNanosPerSecond + time.tv_usec * 1000;
  };
  Times now = {Ticks(), nanos(usage.ru_utime), nanos(usage.ru_stime), 0};
  const std::string stat = ReadWholeFile("/proc/stat").value_or("");
  std::string_view rest = stat;
  // User, nice, system, idle, waiting for input, and two kinds of interrupt.
  for (const int64_t is_busy : {1, 1, 1, 0, 0, 1, 1}) {
    now.machine += is_busy * TakeNumber(rest) * (kNanosPerSecond / sysconf(_SC_CLK_TCK));
  }
  const Times before = std::exchange(last, now);
  if (before.ticks == 0) return;
  const int64_t elapsed = now.ticks - before.ticks;
  const double user = Load(now.user - before.user, elapsed);
  const double system = Load(now.system - before.system, elapsed);
  const double machine = Load(now.machine - before.machine, elapsed);
  request.Answer({{"jvmUser", user},
                  {"jvmSystem", system},
                  {"machineTotal", std::clamp(user + system, machine, 1.0)}});
}

void ThreadCpuLoad(const Request& request) {
  struct Times {
    int64_t ticks, user, all;
  };
  static auto& last = *new std::unordered_map<int, Times>();
  const ThreadListScope list;
  const std::unordered_map<int, Times> earlier = std::exchange(last, {});
  ForEachThread([&](Thread& thread) {
    if (thread.is_internal || thread.java_thread == kNullRef) return;
    const Times now = last[thread.os_id] = {Ticks(), CpuNanos(thread, false), CpuNanos(thread)};
    const auto found = earlier.find(thread.os_id);
    const Times before = found != earlier.end() ? found->second : Times{thread.start_nanos, 0, 0};
    const int64_t all = now.all - before.all, elapsed = now.ticks - before.ticks;
    if (all < kNanosPerMilli) return;
    const int64_t user = std::min(now.user - before.user, all);
    request.Answer({{"eventThread", Decode(thread.java_thread)},
                    {"user", Load(user, elapsed)},
                    {"system", Load(all - user, elapsed)}});
  });
}

void ThreadAllocations(const Request& request) {
  const ThreadListScope list;
  ForEachThread([&](Thread& thread) {
    if (thread.java_thread == kNullRef) return;
    request.Answer(
        {{"allocated", thread.tlab.allocated_bytes()}, {"thread", Decode(thread.java_thread)}});
  });
}

void ThreadStatistics(const Request& request) {
  const ThreadCounts counts = GetThreadCounts();
  request.Answer({{"activeCount", counts.live},
                  {"daemonCount", counts.daemons},
                  {"accumulatedCount", counts.started},
                  {"peakCount", counts.peak}});
}

void ThreadDump(const Request& request) {
  Report report;
  ReportThreads(request.self, {}, report);
  request.Answer({{"result", report.text()}});
}

void JvmInformation(const Request& request) {
  const std::string name = InitialProperty("java.vm.name");
  request.Answer({{"jvmName", name},
                  {"jvmVersion", fmt::format("{} ({})", name, InitialProperty("java.vm.version"))},
                  {"jvmArguments", JvmArguments()},
                  {"javaArguments", InitialProperty("sun.java.command")},
                  {"jvmStartTime", VmStartMillis()},
                  {"pid", getpid()}});
}

void OsInformation(const Request& request) {
  utsname names;
  CHECK(uname(&names) == 0);
  request.Answer({{"osVersion", fmt::format("uname: {} {} {} {}", names.sysname, names.release,
                                            names.version, names.machine)}});
}

void CpuInformation(const Request& request) {
  const std::string file = ReadWholeFile("/proc/cpuinfo").value_or("");
  const auto count = [&](std::string_view key) {
    const std::string entry = ProcEntry(file, key);
    std::string_view text = entry;
    return std::max<int64_t>(TakeNumber(text), 1);
  };
  const int64_t threads = sysconf(_SC_NPROCESSORS_ONLN);
  const int64_t sockets = std::max<int64_t>(threads / count("siblings"), 1);
  request.Answer({{"cpu", ProcEntry(file, "model name")},
                  {"description", ProcEntry(file, "flags")},
                  {"sockets", sockets},
                  {"cores", sockets * count("cpu cores")},
                  {"hwThreads", threads}});
}

void PhysicalMemory(const Request& request) {
  const int64_t total = ProcBytes("/proc/meminfo", "MemTotal");
  request.Answer(
      {{"totalSize", total}, {"usedSize", total - ProcBytes("/proc/meminfo", "MemAvailable")}});
}

void ResidentSize(const Request& request) {
  request.Answer({{"size", ProcBytes("/proc/self/status", "VmRSS")},
                  {"peak", ProcBytes("/proc/self/status", "VmHWM")}});
}

void SystemProperties(const Request& request) {
  for (const SystemProperty& property : InitialSystemProperties()) {
    request.Answer({{"key", property.key}, {"value", property.value}});
  }
}

void EnvironmentVariables(const Request& request) {
  for (char** next = environ; *next != nullptr; ++next) {
    std::string_view value = *next;
    const std::string_view key = TakeUntil(value, '=');
    request.Answer({{"key", key}, {"value", value}});
  }
}

// They are listed first, as the loader's lock is held meanwhile.
void NativeLibraries(const Request& request) {
  struct Library {
    std::string name;
    uintptr_t start = UINTPTR_MAX, end = 0;
  };
  std::vector<Library> libraries;
  const auto add = [](dl_phdr_info* info, size_t /*size*/, void* list) {
    Library library{info->dlpi_name};
    for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      library.start = std::min(library.start, info->dlpi_addr + segment.p_vaddr);
      library.end = std::max(library.end, info->dlpi_addr + segment.p_vaddr + segment.p_memsz);
    }
    if (!library.name.empty()) static_cast<std::vector<Library>*>(list)->push_back(library);
    return 0;
  };
  {
    const BlockedScope blocked(request.self);
    dl_iterate_phdr(add, &libraries);
  }
  for (const auto& [name, start, end] : libraries) {
    request.Answer({{"name", name}, {"baseAddress", start}, {"topAddress", end}});
  }
}

template <FlagType kType>
void Flags(const Request& request) {
  constexpr const char* kOrigins[] = {"Default",     "Ergonomic",  "Command line",    "Environment",
                                      "Config file", "Management", "Attach on demand"};
  for (const FlagState& flag : ListFlagsWithEffect()) {
    if (flag.type != kType) continue;
    const char* text = flag.value.c_str();
    const Item value = kType == FlagType::kText     ? Item("value", flag.value)
                       : kType == FlagType::kBool   ? Item("value", flag.value == "true")
                       : kType == FlagType::kDouble ? Item("value", strtod(text, nullptr))
                                                    : Item("value", strtoull(text, nullptr, 10));
    request.Answer(
        {{"name", flag.name}, value, {"origin", kOrigins[static_cast<int>(flag.origin)]}});
  }
}

void ClassStatistics(const Request& request) {
  const ClassCounts counts = GetClassCounts();
  request.Answer({{"loadedClassCount", counts.loaded}, {"unloadedClassCount", counts.unloaded}});
}

void CompilerStatistics(const Request& request) {
  const CompileAccount installed = GetCompileAccount(CompileOutcome::kInstalled);
  request.Answer({{"compileCount", installed.count},
                  {"bailoutCount", GetCompileAccount(CompileOutcome::kFailed).count},
                  {"invalidatedCount", GetCompileAccount(CompileOutcome::kDeoptimized).count},
                  {"nmethodsSize", installed.block_bytes},
                  {"nmethodCodeSize", installed.code_bytes},
                  {"totalTimeSpent", GetCodeCacheUsage().compile_nanos / kNanosPerMilli}});
}

void CollectorConfiguration(const Request& request) {
  request.Answer({{"youngCollector", kMinorCollector},
                  {"oldCollector", kFullCollector},
                  {"parallelGCThreads", flags.parallel_gc_threads},
                  {"isExplicitGCDisabled", flags.disable_explicit_gc},
                  {"pauseTarget", INT64_MIN}});
}

void HeapConfiguration(const Request& request) {
  const PoolUsage heap = GetHeapUsage();
  request.Answer({{"minSize", heap.initial},
                  {"maxSize", heap.max},
                  {"initialSize", heap.initial},
                  {"usesCompressedOops", true},
                  {"compressedOopsMode", "Zero based"},
                  {"objectAlignment", kRefScale},
                  {"heapAddressBits", 8 * sizeof(NarrowRef)}});
}

void HeapUsage(const Request& request) {
  const PoolUsage heap = GetHeapUsage();
  request.Answer({{"used", heap.used}, {"committed", heap.committed}, {"max", heap.max}});
}

constexpr struct {
  const char* type;
  void (*emit)(const Request&);
} kPeriodicEvents[] = {
    {"jdk.CPULoad", CpuLoad},
    {"jdk.ThreadCPULoad", ThreadCpuLoad},
    {"jdk.ThreadAllocationStatistics", ThreadAllocations},
    {"jdk.JavaThreadStatistics", ThreadStatistics},
    {"jdk.ThreadDump", ThreadDump},
    {"jdk.JVMInformation", JvmInformation},
    {"jdk.OSInformation", OsInformation},
    {"jdk.CPUInformation", CpuInformation},
    {"jdk.PhysicalMemory", PhysicalMemory},
    {"jdk.ResidentSetSize", ResidentSize},
    {"jdk.InitialSystemProperty", SystemProperties},
    {"jdk.InitialEnvironmentVariable", EnvironmentVariables},
    {"jdk.NativeLibrary", NativeLibraries},
    {"jdk.BooleanFlag", Flags<FlagType::kBool>},
    {"jdk.LongFlag", Flags<FlagType::kInteger>},
    {"jdk.UnsignedLongFlag", Flags<FlagType::kSize>},
    {"jdk.DoubleFlag", Flags<FlagType::kDouble>},
    {"jdk.StringFlag", Flags<FlagType::kText>},
    {"jdk.ClassLoadingStatistics", ClassStatistics},
    {"jdk.CompilerStatistics", CompilerStatistics},
    {"jdk.GCConfiguration", CollectorConfiguration},
    {"jdk.GCHeapConfiguration", HeapConfiguration},
    {"jdk.GCHeapMemoryUsage", HeapUsage},
};

}  // namespace

bool EmitPeriodic(Thread& self, const Type& type, int64_t ticks) {
  for (const auto& [name, emit] : kPeriodicEvents) {
    if (type.name != name) continue;
    emit({self, type, ticks});
    return true;
  }
  return false;
}

}  // namespace siphon::recorder
