// The commands about the areas outside the heap.
#include <algorithm>

#include "base/flags.h"
#include "codegen/code_cache.h"
#include "codegen/execution.h"
#include "runtime/strings.h"
#include "service/commands/native_memory.h"
#include "service/loader_census.h"
#include "service/memory_pools.h"

namespace siphon {
namespace {

ThrowOr<void> Metaspace(Thread& self, const CommandArguments& arguments, Report& report) {
  const std::vector<LoaderTally> loaders = TallyLoaders(self);
  uint64_t classes = 0;
  for (const LoaderTally& loader : loaders) {
    classes += loader.classes;
    if (!arguments.IsTrue("show-loaders")) continue;
    report.Line("{:#018x} {}: {} classes, {} KB used, {} KB committed", loader.address, loader.type,
                loader.classes, loader.used / kKiB, loader.committed / kKiB);
  }
  const PoolUsage usage = UsageOf(MemoryPool::kMetaspace);
  report.Line("Total Usage - {} loaders, {} classes:", loaders.size(), classes);
  report.Line("Metaspace        used {}K, committed {}K, reserved {}K\n", usage.used / kKiB,
              usage.committed / kKiB, kMetaspaceRange / kKiB);
  report.Line("Settings:\nMaxMetaspaceSize: {}",
              usage.max == kUnlimited ? "unlimited" : fmt::format("{} KB", usage.max / kKiB));
  report.Line("Initial GC threshold: {} KB", flags.metaspace_size / kKiB);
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

ThrowOr<void> StringTable(Thread&, const CommandArguments&, Report& report) {
  const StringTableSize size = GetStringTableSize();
  report.Line("StringTable statistics:");
  report.Line("Number of buckets       : {:9}", size.capacity);
  report.Line("Number of entries       : {:9}", size.strings);
  report.Line("Average bucket size     : {:9.3f}",
              static_cast<double>(size.strings) / std::max<size_t>(size.capacity, 1));
  return {};
}

ThrowOr<void> SymbolTable(Thread&, const CommandArguments&, Report& report) {
  report.Line("SymbolTable statistics:");
  report.Line("Number of entries       : {:9} = {:9} bytes", SymbolCount(), SymbolBytes());
  return {};
}

ThrowOr<void> CodeCache(Thread&, const CommandArguments&, Report& report) {
  const CodeCacheUsage usage = GetCodeCacheUsage();
  report.Line("CodeCache: size={}Kb used={}Kb max_used={}Kb free={}Kb", usage.limit / kKiB,
              usage.used / kKiB, usage.peak_used / kKiB, (usage.limit - usage.used) / kKiB);
  report.Line(" bounds [{:#018x}, {:#018x}, {:#018x}]", kCodeCacheBase,
              kCodeCacheBase + usage.committed, kCodeCacheBase + usage.limit);
  report.Line(" nmethods={} baseline={} optimized={} deoptimizations={}",
              usage.baseline_methods + usage.optimized_methods, usage.baseline_methods,
              usage.optimized_methods, usage.deoptimizations);
  report.Line(" compilation: {}", flags.use_compiler ? "enabled" : "disabled (interpreter mode)");
  return {};
}

ThrowOr<void> CodeList(Thread&, const CommandArguments&, Report& report) {
  ForEachCode([&](CompiledCode& code) {
    if (code.is_retired) return;
    report.Line("{:9} {} [{:#018x} - {:#018x}]",
                code.tier == Tier::kOptimized ? "optimized" : "baseline", code.method->FullName(),
                code.start(), code.start() + code.code_size);
  });
  return {};
}

constexpr Parameter kMetaspaceParameters[] = {
    {"basic", "Print the totals, as without it"},
    {"show-loaders", "Print each loader too"},
};
constexpr Parameter kNativeMemoryParameters[] = {
    {"summary", "Print each area, as without it"},
    {"baseline", "Remember the present figures"},
    {"summary.diff", "Print each area with its change since the baseline"},
    {"scale", "B, KB, MB or GB", Parameter::kText},
};

constexpr Command kCommands[] = {
    {"VM.metaspace", "Print the use of the method area.", "Medium", Metaspace,
     kMetaspaceParameters},
    {"VM.classloader_stats", "Print each loader's classes and memory.", "Medium", LoaderStatistics},
    {"VM.stringtable", "Print the size of the string table.", "Low", StringTable},
    {"VM.symboltable", "Print the size of the symbol table.", "Low", SymbolTable},
    {"VM.native_memory", "Account for all of the process's memory, by area.", "Medium",
     ReportNativeMemory, kNativeMemoryParameters},
    {"Compiler.codecache", "Print the use of the code cache.", "Low", CodeCache},
    {"Compiler.codelist", "Print every compiled method.", "Medium", CodeList},
};

}  // namespace

std::span<const Command> AreaCommands() { return kCommands; }

}  // namespace siphon
