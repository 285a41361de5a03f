// Diagnostic commands, which jcmd and DiagnosticCommandMBean run from a line of text.
#pragma once

#include <span>
#include <vector>

#include "service/report.h"
#include "thread/thread.h"

namespace siphon {

struct Parameter {
  // An option is given by name, as `key` or `key=value`; the others by position.
  enum Kind : uint8_t { kOption, kOptional, kMandatory };
  enum Type : uint8_t { kBoolean, kInteger, kText, kFile };  // In a file's name %p is the pid.

  const char* name;
  const char* description;
  Type type = kBoolean;
  Kind kind = kOption;
  bool is_on_by_default = false;
  bool is_refused = false;

  // One of HotSpot's that means nothing here, for the reason given.
  static constexpr Parameter Refused(const char* name, const char* reason) {
    return {.name = name, .description = reason, .is_refused = true};
  }

  const char* type_name() const {
    return type == kBoolean ? "BOOLEAN" : type == kInteger ? "INT" : "STRING";
  }
};

class CommandArguments {
 public:
  struct Given {
    std::string_view name;
    std::string value;
  };

  // Returns what is wrong, if so. Quotes keep spaces and `=` inside a word.
  std::string Parse(std::span<const Parameter> parameters, std::string_view text);
  void Add(std::string_view name, std::string_view value) {
    given_.push_back({name, std::string(value)});
  }

  bool Has(std::string_view name) const { return Find(name) != nullptr; }
  bool IsTrue(std::string_view name) const { return Text(name) == "true"; }
  // Empty if it was not given.
  std::string Text(std::string_view name) const;
  const std::vector<Given>& given() const { return given_; }

 private:
  const Given* Find(std::string_view name) const;
  std::vector<Given> given_;
};

enum class Caller { kAttach, kBean };
// The permission that the bean asks for, or that it may not run the command at all.
enum class Access : uint8_t { kMonitor, kControl, kAttachOnly };

struct Command {
  const char* name;
  const char* description;
  const char* impact;
  ThrowOr<void> (*run)(Thread& self, const CommandArguments& arguments, Report& report);
  std::span<const Parameter> parameters = {};
  Access access = Access::kMonitor;
  // For one that the library parses and explains. Its only parameter gets the whole line.
  ThrowOr<void> (*explain)(Thread& self, Report& report) = nullptr;
};

// By name.
std::vector<const Command*> ListCommands(Caller caller);
const Command* FindCommand(std::string_view name, Caller caller);
// A line that makes no sense is an IllegalArgumentException.
ThrowOr<void> RunCommand(Thread& self, std::string_view line, Caller caller, Report& report);

// The groups, each in a file of its own.
std::span<const Command> VmCommands();
std::span<const Command> HeapCommands();
std::span<const Command> AreaCommands();
std::span<const Command> ClassCommands();
std::span<const Command> CompilerCommands();
std::span<const Command> SurveyCommands();
std::span<const Command> SystemCommands();
std::span<const Command> AgentCommands();
std::span<const Command> RecorderCommands();
std::span<const Command> VirtualThreadCommands();

}  // namespace siphon
