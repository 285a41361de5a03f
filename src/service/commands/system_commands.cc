// The System.* commands, about the process's native memory.
#include <malloc.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "service/commands/native_memory.h"
#include "service/process.h"

namespace siphon {
namespace {

ThrowOr<void> TrimNativeHeap(Thread&, const CommandArguments&, Report& report) {
  report.Line("Trim native heap: {}", malloc_trim(0) != 0 ? "done" : "nothing to give back");
  return {};
}

ThrowOr<void> NativeHeapInfo(Thread&, const CommandArguments&, Report& report) {
  char* text = nullptr;
  size_t size = 0;
  FILE* stream = open_memstream(&text, &size);
  bool is_written = stream != nullptr && malloc_info(0, stream) == 0;
  if (stream != nullptr && std::fclose(stream) != 0) is_written = false;
  if (is_written) {
    report.Add({text, size});
  } else {
    report.Line("malloc_info failed: {}", std::strerror(errno));
  }
  std::free(text);
  return {};
}

ThrowOr<void> Map(Thread&, const CommandArguments&, Report& report) {
  ReportMemoryMap(report);
  return {};
}

ThrowOr<void> DumpMap(Thread&, const CommandArguments& arguments, Report& report) {
  const std::string path =
      arguments.Has("-F") ? arguments.Text("-F") : fmt::format("vm_memory_map_{}.txt", getpid());
  Report map;
  ReportMemoryMap(map);
  if (const std::string problem = WriteReportFile(path, map.text()); !problem.empty()) {
    report.Line("{}", problem);
  } else {
    report.Line("Memory map dumped to \"{}\".", path);
  }
  return {};
}

constexpr Parameter kDumpMapParameters[] = {
    {"-F", "Where to write, in place of vm_memory_map_<pid>.txt", Parameter::kFile},
};

constexpr Command kCommands[] = {
    {"System.trim_native_heap",
     "Give malloc's free memory back to the OS.",
     "Low",
     TrimNativeHeap,
     {},
     Access::kControl},
    {"System.native_heap_info", "Print malloc's account of its arenas.", "Low", NativeHeapInfo},
    {"System.map", "Print each memory mapping and the areas in it.", "Medium", Map},
    {"System.dump_map", "Write that to a file.", "Medium", DumpMap, kDumpMapParameters,
     Access::kControl},
};

}  // namespace

std::span<const Command> SystemCommands() { return kCommands; }

}  // namespace siphon
