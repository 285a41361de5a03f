// The commands about the method area, the tables and native memory.
#include <algorithm>
#include <map>

#include "base/flags.h"
#include "metaspace/symbol_batch.h"
#include "runtime/objects/string_table.h"
#include "runtime/objects/strings.h"
#include "service/commands/native_memory.h"
#include "service/commands/scale.h"
#include "service/loader_census.h"
#include "service/memory_pools.h"
#include "thread/threads.h"

namespace siphon {
namespace {

ThrowOr<void> Metaspace(Thread& self, const CommandArguments& arguments, Report& report) {
  const std::string unit = arguments.Text("scale");
  const Scale scale = TRY(ParseScale(self, unit == "dynamic" ? "" : unit));
  const auto show = [&](uint64_t bytes) {
    return fmt::format("{} {}", bytes / scale.bytes, scale.name);
  };
  const auto describe = [&](const LoaderTally& tally) {
    return fmt::format("{} classes, {} used, {} committed", tally.classes, show(tally.used),
                       show(tally.committed));
  };
  const std::vector<LoaderTally> loaders = TallyLoaders(self, arguments.IsTrue("show-classes"));
  std::map<std::string, LoaderTally> by_type;
  uint64_t classes = 0;
  for (const LoaderTally& loader : loaders) {
    classes += loader.classes;
    LoaderTally& of_type = by_type[loader.type];
    of_type.classes += loader.classes;
    of_type.used += loader.used;
    of_type.committed += loader.committed;
    if (!arguments.IsTrue("show-loaders")) continue;
    report.Line("{:#018x} {}: {}", loader.address, loader.type, describe(loader));
    for (const std::string& name : loader.class_names) report.Line("    {}", name);
  }
  if (arguments.IsTrue("by-spacetype")) {
    report.Line("Usage per loader type:");
    for (const auto& [type, tally] : by_type) report.Line("  {}: {}", type, describe(tally));
  }
  const PoolUsage usage = UsageOf(MemoryPool::kMetaspace);
  report.Line("Total Usage - {} loaders, {} classes:", loaders.size(), classes);
  if (unit.empty()) {
    report.Line("Metaspace        used {}K, committed {}K, reserved {}K\n", usage.used / kKiB,
                usage.committed / kKiB, MetaspaceReserved() / kKiB);
  } else {
    report.Line("Metaspace        used {}, committed {}, reserved {}\n", show(usage.used),
                show(usage.committed), show(MetaspaceReserved()));
  }
  report.Line("Settings:\nMaxMetaspaceSize: {}",
              usage.max == kUnlimited ? "unlimited" : show(usage.max));
  report.Line("Initial GC threshold: {}", show(flags.metaspace_size));
  return {};
}

ThrowOr<void> LoaderStatistics(Thread& self, const CommandArguments&, Report& report) {
  report.Line(
      "ClassLoader         Parent              CLD*               Classes   ChunkSz   BlockSz  "
      "Type");
  const std::vector<LoaderTally> loaders = TallyLoaders(self);
  LoaderTally total;
  for (const LoaderTally& loader : loaders) {
    report.Line("{:#018x}  {:#018x}  {:#018x}  {:6}  {:8}  {:8}  {}", loader.address,
                loader.parent_address, loader.data_address, loader.classes, loader.committed,
                loader.used, loader.type);
    total.classes += loader.classes;
    total.committed += loader.committed;
    total.used += loader.used;
  }
  report.Line("Total = {:<50}  {:6}  {:8}  {:8}", loaders.size(), total.classes, total.committed,
              total.used);
  report.Line("ChunkSz: bytes committed to the loader\nBlockSz: bytes of those in use");
  return {};
}

// On one line, after its length.
void ReportEntry(std::string_view text, Report& report) {
  std::string line;
  for (const char c : text) {
    const bool is_plain = static_cast<uint8_t>(c) >= ' ' && c != '\\';
    line += is_plain ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<int>(c));
  }
  report.Line("{}: {}", text.size(), line);
}

ThrowOr<void> StringTable(Thread& self, const CommandArguments& arguments, Report& report) {
  if (arguments.IsTrue("-verbose")) {
    const SafepointScope safepoint(self, "DumpHashtable");
    report.Line("VERSION: 1.1");
    VisitInternedStrings(/*young_only=*/false, [&](NarrowRef& string) {
      ReportEntry(ToUtf8(Decode(string).As<String>()), report);
    });
    return {};
  }
  const StringTableSize size = GetStringTableSize();
  report.Line("StringTable statistics:");
  report.Line("Number of buckets       : {:9}", size.capacity);
  report.Line("Number of entries       : {:9}", size.strings);
  report.Line("Average bucket size     : {:9.3f}",
              static_cast<double>(size.strings) / std::max<size_t>(size.capacity, 1));
  return {};
}

ThrowOr<void> SymbolTable(Thread&, const CommandArguments& arguments, Report& report) {
  if (arguments.IsTrue("-verbose")) {
    report.Line("VERSION: 1.0");
    ForEachSymbol([&](std::string_view text) { ReportEntry(text, report); });
    return {};
  }
  report.Line("SymbolTable statistics:");
  report.Line("Number of entries       : {:9} = {:9} bytes", SymbolCount(), SymbolBytes());
  return {};
}

constexpr Parameter kMetaspaceParameters[] = {
    {"basic", "Print the totals, as without it"},
    {"show-loaders", "Print each loader too"},
    {"show-classes", "With show-loaders, print each class too"},
    {"by-spacetype", "Print the totals of each class of loader"},
    {"scale", "1, KB, MB or GB", Parameter::kText},
    Parameter::Refused("by-chunktype", "Chunks have no types"),
    Parameter::Refused("vslist", "The method area is one range of addresses"),
    Parameter::Refused("chunkfreelist", "Free chunks are not counted"),
};
constexpr Parameter kTableParameters[] = {{"-verbose", "Print each entry instead"}};
constexpr Parameter kNativeMemoryParameters[] = {
    {"summary", "Print each area, as without it"},
    {"baseline", "Remember the present figures"},
    {"summary.diff", "Print each area with its change since the baseline"},
    {"scale", "B, KB, MB or GB", Parameter::kText},
    Parameter::Refused("detail", "Call sites are not tracked; use summary"),
    Parameter::Refused("detail.diff", "Call sites are not tracked; use summary.diff"),
    Parameter::Refused("shutdown", "No tracker runs: the figures are the kernel's"),
    Parameter::Refused("statistics", "No tracker runs: the figures are the kernel's"),
};

constexpr Command kCommands[] = {
    {"VM.metaspace", "Print the use of the method area.", "Medium", Metaspace,
     kMetaspaceParameters},
    {"VM.classloader_stats", "Print each loader's classes and memory.", "Medium", LoaderStatistics},
    {"VM.stringtable", "Print the size of the string table.", "Low", StringTable, kTableParameters},
    {"VM.symboltable", "Print the size of the symbol table.", "Low", SymbolTable, kTableParameters},
    {"VM.native_memory", "Account for all of the process's memory, by area.", "Medium",
     ReportNativeMemory, kNativeMemoryParameters},
};

}  // namespace

std::span<const Command> AreaCommands() { return kCommands; }

}  // namespace siphon
