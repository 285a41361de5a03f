// The commands about virtual threads, whose work the library does.
#include "releases/release.h"
#include "runtime/calls.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "service/commands/command.h"

namespace siphon {
namespace {

void AddBytes(Value bytes, Report& report) {
  Ref<Array> array = bytes.as_object<Array>();
  report.Add(std::string(array->data<char>(NoGcScope()), array->length));
}

ThrowOr<void> DumpToFile(Thread& self, const CommandArguments& arguments, Report& report) {
  Class* dumper = TRY(LoadBootClass(self, "jdk/internal/vm/ThreadDumper"));
  const char* method = arguments.Text("-format") == "json" ? "dumpThreadsToJson" : "dumpThreads";
  Ref<String> file = TRY(NewString(self, arguments.Text("filepath")));
  AddBytes(TRY(CallStatic(self, dumper, method, "(Ljava/lang/String;Z)[B",
                          {file, arguments.IsTrue("-overwrite")})),
           report);
  return {};
}

ThrowOr<void> Print(Thread& self, std::string_view method, Report& report) {
  Class* commands = TRY(LoadBootClass(self, "jdk/internal/vm/JcmdVThreadCommands"));
  AddBytes(TRY(CallStatic(self, commands, method, "()[B", {})), report);
  return {};
}

ThrowOr<void> PrintScheduler(Thread& self, const CommandArguments& /*arguments*/, Report& report) {
  return Print(self, "printScheduler", report);
}

ThrowOr<void> PrintPollers(Thread& self, const CommandArguments& /*arguments*/, Report& report) {
  return Print(self, "printPollers", report);
}

constexpr Parameter kDumpParameters[] = {
    {"-overwrite", "Replace a file that exists"},
    {"-format", "plain or json", Parameter::kText},
    {"filepath", "The file to write", Parameter::kFile, Parameter::kMandatory},
};

// Those of the oldest library first.
constexpr Command kCommands[] = {
    {"Thread.dump_to_file", "Write the stack of each thread, virtual ones too, to a file.",
     "Medium: Takes a time that follows the number of threads.", DumpToFile, kDumpParameters,
     Access::kAttachOnly},
    {"Thread.vthread_scheduler", "Print the state of the scheduler of virtual threads.", "Low",
     PrintScheduler},
    {"Thread.vthread_pollers", "Print the pollers on which virtual threads wait for I/O.", "Low",
     PrintPollers},
};
constexpr JdkVersions kVersions[] = {kSince21, Jdk(25), Jdk(25)};

}  // namespace

std::span<const Command> VirtualThreadCommands() {
  size_t count = 0;
  while (count < std::size(kCommands) && kVersions[count].Contains(linked_jdk)) ++count;
  return {kCommands, count};
}

}  // namespace siphon
