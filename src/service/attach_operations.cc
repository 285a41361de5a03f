#include "service/attach_operations.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "base/flag_table.h"
#include "base/text.h"
#include "jvmti/agents.h"
#include "runtime/objects/strings.h"
#include "service/class_histogram.h"
#include "service/commands/command.h"
#include "service/commands/vm_commands.h"
#include "service/hprof/heap_dump.h"
#include "service/manageable_flags.h"
#include "service/process.h"
#include "service/thread_dump.h"

namespace siphon {
namespace {

using Operands = const std::string (&)[3];

ThrowOr<bool> Refuse(Report& report, std::string_view reason) {
  report.Line("{}", reason);
  return false;
}

// jcmd -f sends a whole file.
ThrowOr<bool> RunCommands(Thread& self, Operands operands, Report& report) {
  for (std::string_view lines = operands[0]; !lines.empty();) {
    const std::string_view line = TakeUntil(lines, '\n');
    if (line == "stop") break;
    TRY(RunCommand(self, line, Caller::kAttach, report));
  }
  return true;
}

ThrowOr<bool> DumpThreads(Thread& self, Operands operands, Report& report) {
  const auto has = [&](char option) { return operands[0].find(option) != std::string::npos; };
  ReportThreads(self, {has('l'), has('e')}, report);
  return true;
}

ThrowOr<bool> DumpThreadsLocally(Thread& self, Operands, Report&) {
  PrintThreadDump(self);
  jvmti::AskAgentsToDump(self);
  return true;
}

ThrowOr<bool> InspectHeap(Thread& self, Operands operands, Report& report) {
  const std::string& path = operands[1];
  Report histogram;
  ReportClassHistogram(self, operands[0] != "-all", path.empty() ? report : histogram);
  if (path.empty()) return true;
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const bool is_written = file >= 0 && WriteFully(file, histogram.text());
  if (is_written) {
    report.Line("Heap inspection file created: {}", path);
  } else {
    report.Line("Unable to write {}: {}", path, strerror(errno));
  }
  if (file >= 0) close(file);
  return is_written;
}

ThrowOr<bool> WriteHeapDump(Thread& self, Operands operands, Report& report) {
  DumpHeapAndReport(self,
                    {.path = operands[0],
                     .live_only = operands[1] != "-all",
                     .gzip_level = atoi(operands[2].c_str())},
                    report);
  return true;
}

ThrowOr<bool> PrintFlag(Thread&, Operands operands, Report& report) {
  const std::optional<FlagState> flag = ReadFlag(operands[0]);
  report.Line("{}", flag ? flag->AsOption() : fmt::format("no such flag '{}'", operands[0]));
  return true;
}

ThrowOr<bool> ChangeFlag(Thread&, Operands operands, Report& report) {
  const std::string problem = ChangeManageableFlag(operands[0], operands[1], FlagOrigin::kAttach);
  return problem.empty() ? true : Refuse(report, problem);
}

ThrowOr<bool> Properties(Thread& self, Operands, Report& report) {
  TRY(ReportSystemProperties(self, report));
  return true;
}

ThrowOr<bool> AgentProperties(Thread& self, Operands, Report& report) {
  TRY(ReportAgentProperties(self, report));
  return true;
}

ThrowOr<bool> LoadAgent(Thread& self, Operands operands, Report& report) {
  const jvmti::AttachOutcome outcome =
      TRY(jvmti::AttachAgent(self, {operands[0], operands[1] == "true", operands[2]}));
  report.Line("{}", outcome.report);
  return outcome.was_called;
}

// Tools of Java 25 ask first. The second version only adds what HotSpot's limits on a request
// needed.
ThrowOr<bool> ProtocolVersion(Thread&, Operands, Report& report) {
  report.Line("1");
  return true;
}

constexpr struct {
  const char* name;
  ThrowOr<bool> (*run)(Thread&, Operands, Report&);
} kOperations[] = {
    {"jcmd", RunCommands},
    {"threaddump", DumpThreads},
    {"datadump", DumpThreadsLocally},
    {"inspectheap", InspectHeap},
    {"dumpheap", WriteHeapDump},
    {"printflag", PrintFlag},
    {"setflag", ChangeFlag},
    {"properties", Properties},
    {"agentProperties", AgentProperties},
    {"load", LoadAgent},
    {"getversion", ProtocolVersion},
};

void ReportException(Ref<> throwable, Report& report) {
  Ref<String> message = throwable->GetReference<String>(core.offsets.throwable_message);
  report.Line("{}{}", throwable->klass->ExternalName(),
              message != nullptr ? ": " + ToUtf8(message) : "");
}

}  // namespace

bool RunAttachOperation(Thread& self, const AttachRequest& request, Report& report) {
  for (const auto& operation : kOperations) {
    if (request.operation != operation.name) continue;
    const ThrowOr<bool> result = operation.run(self, request.arguments, report);
    if (result.threw()) ReportException(self.TakeException(), report);
    return result.value();
  }
  report.Line("Operation {} not recognized!", request.operation);
  return false;
}

}  // namespace siphon
