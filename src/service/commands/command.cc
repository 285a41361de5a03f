#include "service/commands/command.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "thread/handles.h"

namespace siphon {
namespace {

// HotSpot's commands that mean nothing here, by the start of their names.
constexpr struct {
  const char* prefix;
  const char* reason;
} kRefusals[] = {
    {"VM.cds", "Siphon keeps its images and its cache up to date by itself"},
    {"VM.print_touched_methods", "Siphon does not record which methods have run"},
    {"Compiler.directives_", "Siphon has no compiler directives; see -XX:CompileCommand"},
    {"Compiler.CodeHeap_Analytics", "see Compiler.codecache and Compiler.codelist"},
};

// Empty if HotSpot has no such command either.
std::string ExplainAbsence(std::string_view name) {
  for (const auto& [prefix, reason] : kRefusals) {
    if (name.starts_with(prefix)) return fmt::format("{} is not supported: {}.", name, reason);
  }
  return {};
}

void ReportUsage(const Command& command, Report& report) {
  std::string syntax = command.name;
  Report options, positionals;
  for (const Parameter& parameter : command.parameters) {
    if (parameter.is_refused) continue;
    const bool is_mandatory = parameter.kind == Parameter::kMandatory;
    (parameter.kind == Parameter::kOption ? options : positionals)
        .Line("\t{} : {}{} ({})", parameter.name, is_mandatory ? "" : "[optional] ",
              parameter.description, parameter.type_name());
    if (parameter.kind == Parameter::kOption) continue;
    syntax += is_mandatory ? fmt::format(" <{}>", parameter.name)
                           : fmt::format(" [<{}>]", parameter.name);
  }
  if (!options.text().empty()) syntax.insert(strlen(command.name), " [options]");
  report.Line("{}\n{}\n\nImpact: {}\n\nSyntax : {}", command.name, command.description,
              command.impact, syntax);
  if (!positionals.text().empty()) report.Add("\nArguments:\n" + positionals.text());
  if (!options.text().empty()) report.Add("\nOptions: (<key> or <key>=<value>)\n" + options.text());
}

ThrowOr<void> Help(Thread& self, const CommandArguments& arguments, Report& report) {
  if (arguments.Has("command name")) {
    const std::string name = arguments.Text("command name");
    if (const Command* command = FindCommand(name, Caller::kAttach)) {
      if (command->explain != nullptr) {
        report.Line("{}\n{}\n\nImpact: {}\n", name, command->description, command->impact);
        return command->explain(self, report);
      }
      ReportUsage(*command, report);
    } else if (const std::string refusal = ExplainAbsence(name); !refusal.empty()) {
      report.Line("{}", refusal);
    } else {
      report.Line("Help unavailable : '{}' : No such command", name);
    }
    return {};
  }
  report.Line("The following commands are available:");
  for (const Command* command : ListCommands(Caller::kAttach)) {
    report.Line("{}", command->name);
    if (arguments.IsTrue("-all")) report.Line("\t{}\n", command->description);
  }
  report.Line("\nFor more information about a specific command use 'help <command>'.");
  return {};
}

constexpr Parameter kHelpParameters[] = {
    {"-all", "Describe every command"},
    {"command name", "The command to explain", Parameter::kText, Parameter::kOptional},
};
constexpr Command kHelp = {"help", "List the commands, or explain one.", "Low", Help,
                           kHelpParameters};

}  // namespace

std::vector<const Command*> ListCommands(Caller caller) {
  std::vector<const Command*> commands = {&kHelp};
  for (const auto group : {VmCommands(), HeapCommands(), AreaCommands(), ClassCommands(),
                           CompilerCommands(), SurveyCommands(), SystemCommands(), AgentCommands(),
                           RecorderCommands(), VirtualThreadCommands()}) {
    for (const Command& command : group) {
      if (caller == Caller::kBean && command.access == Access::kAttachOnly) continue;
      commands.push_back(&command);
    }
  }
  std::sort(commands.begin(), commands.end(),
            [](const Command* a, const Command* b) { return strcmp(a->name, b->name) < 0; });
  return commands;
}

const Command* FindCommand(std::string_view name, Caller caller) {
  for (const Command* command : ListCommands(caller)) {
    if (command->name == name) return command;
  }
  return nullptr;
}

ThrowOr<void> RunCommand(Thread& self, std::string_view line, Caller caller, Report& report) {
  while (SkipPrefix(line, " ")) continue;
  if (line.empty() || line.starts_with('#')) return {};
  const std::string_view name = TakeUntil(line, ' ');
  const Command* command = FindCommand(name, caller);
  if (command == nullptr) {
    const std::string refusal = ExplainAbsence(name);
    return self.Throw(CoreClass::kIllegalArgumentException, "{}",
                      refusal.empty() ? "Unknown diagnostic command" : refusal);
  }
  if (line == "-h" || line == "-help" || line == "--help") {
    ReportUsage(*command, report);
    return {};
  }
  CommandArguments arguments;
  if (command->explain != nullptr) {
    arguments.Add(command->parameters[0].name, line);
  } else if (const std::string problem = arguments.Parse(command->parameters, line);
             !problem.empty()) {
    return self.Throw(CoreClass::kIllegalArgumentException, "{}", problem);
  }
  const HandleScope scope(self);
  return command->run(self, arguments, report);
}

}  // namespace siphon
