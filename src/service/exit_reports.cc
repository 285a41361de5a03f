#include "service/exit_reports.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <span>
#include <string>
#include <utility>

#include "base/flag_table.h"
#include "base/flags.h"
#include "base/text.h"
#include "base/vm_output.h"
#include "base/warning.h"
#include "codegen/execution.h"
#include "service/commands/command.h"
#include "service/counters/counter_file.h"
#include "service/process.h"
#include "thread/handles.h"

namespace siphon {
namespace {

void SaveCounters() {
  const char* given = flags.perf_data_save_file;
  if (!flags.perf_data_save_to_file && given == nullptr) return;
  const std::span<const char> counters = PublishCounters();
  if (counters.empty()) return;
  const std::string path = ExpandPlaceholders(given != nullptr ? given : "hsperfdata_%p");
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0 || !WriteFully(file, {counters.data(), counters.size()})) {
    Warn(fmt::format("Cannot save the counters in {}: {}", path, std::strerror(errno)));
  }
  if (file >= 0) close(file);
}

void ReportCompileTime(Report& report) {
  const CodeCacheUsage usage = GetCodeCacheUsage();
  report.Line("Total compiled methods : {}", usage.compilations);
  report.Line("Total compilation time : {:.3f} s",
              static_cast<double>(usage.compile_nanos) / kNanosPerSecond);
  report.Line("Total deoptimizations  : {}", usage.deoptimizations);
}

}  // namespace

void MakeExitReports(Thread& self) {
  SaveCounters();
  const std::pair<bool, const char*> commands[] = {
      {flags.print_code_cache, "Compiler.codecache"},
      {flags.print_string_table_statistics, "VM.symboltable"},
      {flags.print_string_table_statistics, "VM.stringtable"},
      {flags.print_metaspace_statistics, "VM.metaspace"},
      {flags.print_nmt_statistics, "VM.native_memory"},
      {IsInertFlagOn("PrintCompilerMemoryStatisticsAtExit"), "Compiler.memory"},
      {IsInertFlagOn("PrintMemoryMapAtExit"), "System.map"},
      {IsInertFlagOn("PrintVMInfoAtExit"), "VM.info"},
  };
  Report report;
  if (flags.print_compile_time) ReportCompileTime(report);
  for (const auto& [is_wanted, command] : commands) {
    if (!is_wanted) continue;
    const HandleScope scope(self);
    if (RunCommand(self, command, Caller::kAttach, report).threw()) {
      Warn(fmt::format("{} failed with {}", command, self.TakeException()->klass->ExternalName()));
    }
  }
  if (!report.text().empty()) PrintVmOutput(report.text());
}

}  // namespace siphon
