#include "service/commands/native_memory.h"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>

#include "base/text.h"
#include "codegen/execution.h"
#include "heap/spaces.h"
#include "runtime/loading/loading.h"
#include "service/commands/scale.h"
#include "service/memory_pools.h"
#include "thread/threads.h"

namespace siphon {
namespace {

enum Area { kHeap, kClass, kThread, kCode, kGc, kFiles, kOther, kAreaCount };
constexpr const char* kAreaNames[] = {"Java Heap", "Class",        "Thread", "Code",
                                      "GC",        "Mapped files", "Other"};

struct Figures {
  int64_t reserved = 0, committed = 0, resident = 0;
};
using Ledger = std::array<Figures, kAreaCount>;

struct Range {
  uintptr_t start, end;
  Area area;
};

constinit Mutex<LockRank::kMemoryBaseline> baseline_lock;
constinit std::optional<Ledger> baseline GUARDED_BY(baseline_lock);

std::vector<Range> KnownRanges() {
  std::vector<Range> ranges = {
      {spaces.old.start, spaces.reserved_end, kHeap},
      {bases.code_cache, bases.code_cache + GetCodeCacheUsage().limit, kCode},
      {CardTableRange().start, CardTableRange().end, kGc}};
  ForEachMetaspaceRange([&](AddressRange part) {
    ranges.push_back({part.start, part.end, kClass});
  });
  const ThreadListScope list;
  ForEachThread([&](Thread& thread) {
    ranges.push_back({thread.stack_low, thread.stack_high, kThread});
  });
  return ranges;
}

// The kernel merges neighbouring mappings, so one may be shared out among several areas.
void Book(Range mapping, int64_t resident, const std::vector<Range>& known, Ledger& ledger) {
  const int64_t size = mapping.end - mapping.start;
  Figures rest{.reserved = size, .resident = resident};
  for (const Range& range : known) {
    const int64_t shared = std::min(range.end, mapping.end) - std::max(range.start, mapping.start);
    if (shared <= 0) continue;
    const auto share = static_cast<int64_t>(static_cast<double>(resident) * shared / size);
    ledger[range.area].reserved += shared;
    ledger[range.area].resident += share;
    rest = {.reserved = rest.reserved - shared, .resident = rest.resident - share};
  }
  ledger[mapping.area].reserved += rest.reserved;
  ledger[mapping.area].resident += rest.resident;
}

struct Mapping {
  Range range;
  std::string permissions;
  std::string file;  // Or the kernel's name for it, such as [stack].
  int64_t resident = 0;
};

std::vector<Mapping> ListMappings() {
  const std::string text = ReadWholeFile("/proc/self/smaps").value_or("");
  std::vector<Mapping> mappings;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string line(TakeUntil(rest, '\n'));
    uintptr_t start, end;
    char permissions[5];
    int file_at = 0;
    int64_t kibibytes;
    if (sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR " %4s %*s %*s %*s %n", &start, &end,
               permissions, &file_at) == 3) {
      const std::string file = line.substr(file_at);
      mappings.push_back(
          {{start, end, file.starts_with('/') ? kFiles : kOther}, permissions, file});
    } else if (sscanf(line.c_str(), "Rss: %" SCNd64, &kibibytes) == 1 && !mappings.empty()) {
      mappings.back().resident = kibibytes * kKiB;
    }
  }
  // The kernel's own page of system calls.
  std::erase_if(mappings, [](const Mapping& mapping) { return mapping.range.end > INT64_MAX; });
  return mappings;
}

Ledger TakeStock() {
  const std::vector<Range> known = KnownRanges();
  Ledger ledger;
  for (const Mapping& mapping : ListMappings())
    Book(mapping.range, mapping.resident, known, ledger);
  // Where the VM has no notion of committing, memory is committed by touching it.
  for (Figures& figures : ledger) figures.committed = figures.resident;
  ledger[kHeap].committed = GetHeapUsage().committed;
  ledger[kCode].committed = GetCodeCacheUsage().committed;
  ledger[kClass].committed = std::max<int64_t>(ledger[kClass].resident, MetaspaceCommitted());
  return ledger;
}

std::string DetailOf(Area area, Scale scale) {
  const ClassCounts classes = GetClassCounts();
  switch (area) {
    case kHeap:
      return "used=" + scale.Show(GetHeapUsage().used);
    case kClass:
      return fmt::format("classes #{}, metadata={}, symbols={}", classes.loaded - classes.unloaded,
                         scale.Show(MetaspaceUsed()), scale.Show(SymbolBytes()));
    case kThread: {
      const auto is_stack = [](const Range& range) { return range.area == kThread; };
      const std::vector<Range> ranges = KnownRanges();
      return fmt::format("thread #{}", std::count_if(ranges.begin(), ranges.end(), is_stack));
    }
    case kCode:
      return "used=" + scale.Show(GetCodeCacheUsage().used);
    case kGc:
      return "the card table; the tables of full collections are under Other";
    case kFiles:
      return "libraries, the JDK's modules and mapped buffers";
    default: {
      const struct mallinfo2 info = mallinfo2();
      return fmt::format("malloc={}, direct buffers among it",
                         scale.Show(info.uordblks + info.hblkhd));
    }
  }
}

Figures Total(const Ledger& ledger) {
  Figures total;
  for (const Figures& figures : ledger) {
    total = {total.reserved + figures.reserved, total.committed + figures.committed,
             total.resident + figures.resident};
  }
  return total;
}

void ReportLedger(const Ledger& now, const Ledger& earlier, Scale scale, Report& report) {
  const auto sizes = [&](const Figures& figures, const Figures& old) {
    return fmt::format("reserved={}, committed={}", scale.Show(figures.reserved, &old.reserved),
                       scale.Show(figures.committed, &old.committed));
  };
  const Figures total = Total(now), old_total = Total(earlier);
  report.Line("\nNative Memory Tracking:\n\nTotal: {}\n       resident={}\n",
              sizes(total, old_total), scale.Show(total.resident, &old_total.resident));
  for (int area = 0; area < kAreaCount; ++area) {
    report.Line("-{:>26} ({})", kAreaNames[area], sizes(now[area], earlier[area]));
    report.Line("{:28}(resident={})", "", scale.Show(now[area].resident, &earlier[area].resident));
    report.Line("{:28}({})\n", "", DetailOf(static_cast<Area>(area), scale));
  }
}

}  // namespace

void ReportMemoryMap(Report& report) {
  const std::vector<Range> known = KnownRanges();
  const std::vector<Mapping> mappings = ListMappings();
  report.Line("Memory mappings:\n\n{:18} {:18} {:>14} prot {:>12} {:20} file", "from", "to",
              "vsize", "rss", "areas");
  int64_t size = 0, resident = 0;
  for (const Mapping& mapping : mappings) {
    Ledger shares;
    Book(mapping.range, 0, known, shares);
    std::string areas;
    for (int area = 0; area < kFiles; ++area) {
      if (shares[area].reserved > 0) areas.append(areas.empty() ? "" : ",") += kAreaNames[area];
    }
    const auto [start, end, unused] = mapping.range;
    report.Line("{:#018x}-{:#018x} {:14} {} {:12} {:20} {}", start, end, end - start,
                mapping.permissions, mapping.resident, areas.empty() ? "-" : areas, mapping.file);
    size += static_cast<int64_t>(end - start);
    resident += mapping.resident;
  }
  report.Line("\nNumber of mappings: {}\n             vsize: {}\n               rss: {}",
              mappings.size(), size, resident);
}

ThrowOr<void> ReportNativeMemory(Thread& self, const CommandArguments& arguments, Report& report) {
  const Scale scale = TRY(ParseScale(self, arguments.Text("scale")));
  const Ledger now = TakeStock();
  const MutexLock lock(baseline_lock);
  if (arguments.IsTrue("baseline")) {
    baseline = now;
    report.Line("Baseline taken");
  } else if (!arguments.IsTrue("summary.diff")) {
    ReportLedger(now, now, scale, report);
  } else if (baseline) {
    ReportLedger(now, *baseline, scale, report);
  } else {
    report.Line("No baseline for comparison");
  }
  return {};
}

}  // namespace siphon
