#include "codegen/compilation_report.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/vm_output.h"

namespace siphon {

bool ReportsCompilations() {
  return flags.print_compilation || flags.log_compilation ||
         IsLogged(LogTags::kJitCompilation, LogLevel::kDebug);
}

void ReportCompilation(std::string_view line) {
  if (flags.print_compilation) PrintVmOutput(fmt::format("{}\n", line));
  if (flags.log_compilation) LogVmOutputElement("compilation", line);
  LOG(kJitCompilation, kDebug, "{}", line);
}

}  // namespace siphon
