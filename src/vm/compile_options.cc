#include "vm/compile_options.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>
#include <string>

#include "base/flag_table.h"
#include "base/flags.h"
#include "base/text.h"
#include "base/vm_output.h"
#include "base/warning.h"
#include "codegen/compile_commands.h"
#include "vm/ineffective_options.h"

namespace siphon {
namespace {

struct NamedCommand {
  char name[16];
  CompileCommand command;
};

constexpr NamedCommand kCommands[] = {
    {"exclude", CompileCommand::kExclude},     {"compileonly", CompileCommand::kCompileOnly},
    {"inline", CompileCommand::kInline},       {"dontinline", CompileCommand::kDontInline},
    {"blackhole", CompileCommand::kBlackhole}, {"print", CompileCommand::kPrint},
    {"PrintAssembly", CompileCommand::kPrint}, {"PrintInlining", CompileCommand::kPrintInlining},
};

constexpr std::string_view kInertCommands =
    "log break BreakAtExecute BreakAtCompile PrintIntrinsics PrintNMethods PrintOptoAssembly "
    "PrintDebugInfo PrintRelocations PrintDependencies BackgroundCompilation RepeatCompilation "
    "ReplayInline DumpReplay DumpInline CompileThresholdScaling ControlIntrinsic DisableIntrinsic "
    "NoRTMLockEliding UseRTMLockEliding BlockLayoutByFrequency TraceOptoPipelining TraceOptoOutput "
    "TraceSpilling PrintIdeal IGVPrintLevel Vectorize VectorizeDebug CloneMapDebug "
    "IncrementalInlineForceCleanup MaxNodeLimit MemLimit MemStat PrintCompilation";

constexpr std::string_view kValueTypes = "bool intx uintx double ccstr ccstrlist";

constexpr char kHelp[] = R"(Usage: -XX:CompileCommand=COMMAND,PATTERN[,false]
  exclude        neither compile nor inline these methods
  compileonly    compile no others
  inline         inline them whatever their size
  dontinline     never inline them
  blackhole      drop calls of these empty static methods, but compute the arguments
  print          disassemble their code
  PrintInlining  print each inlining decision of their compilation
  quiet          do not echo the commands that follow; takes no pattern
A pattern is package/Class.method or package.Class::method, and may go on with a descriptor.
A class or a method may begin or end with *.
-XX:CompileCommandFile=FILE reads a command from each line; # begins a comment.
)";

bool SameWord(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

bool IsAmong(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    if (SameWord(TakeUntil(words, ' '), word)) return true;
  }
  return false;
}

class CommandReader {
 public:
  void ReadLines(std::string_view text) {
    SkipPrefix(text, "\xEF\xBB\xBF");  // The byte order mark of some editors.
    while (!text.empty()) {
      std::string_view rest = TakeUntil(text, '\n');
      rest = rest.substr(0, rest.find_first_of("#\r"));
      line_ = rest;
      const std::string error = Read(rest);
      if (error.empty()) continue;
      // Tools such as JMH take the first line for the sign that a command is not understood.
      PrintVmOutput(
          fmt::format("CompileCommand: An error occurred during parsing\nError: {}\nLine: '{}'\n"
                      "-XX:CompileCommand=help lists the commands.\n",
                      error, line_));
      Ignore("it is malformed");
    }
  }

 private:
  void Ignore(std::string_view why) const {
    NoteIneffectiveOption(fmt::format("-XX:CompileCommand={}", line_), why);
  }

  // Returns what is wrong, if so.
  std::string Read(std::string_view text) {
    const std::string_view name = TakeCommandWord(text);
    is_quiet_ |= SameWord(name, "quiet");
    if (SameWord(name, "help")) PrintVmOutput(kHelp);
    if (name.empty() || IsAmong(name, "quiet help")) return {};
    MethodPattern pattern;
    if (std::string error = pattern.Take(text); !error.empty()) return error;
    if (!SameWord(name, "option")) return Apply(name, pattern, TakeCommandWord(text));

    // The older form: after the pattern, each is either `Name` or `type,Name,value`.
    for (std::string_view word; !(word = TakeCommandWord(text)).empty();) {
      const bool is_typed = IsAmong(word, kValueTypes);
      if (is_typed) word = TakeCommandWord(text);
      std::string error = Apply(word, pattern, is_typed ? TakeCommandWord(text) : "");
      if (!error.empty()) return error;
    }
    return {};
  }

  std::string Apply(std::string_view name, const MethodPattern& pattern, std::string_view value) {
    if (IsAmong(name, kInertCommands)) {
      Ignore("it tunes or traces HotSpot's compilers");
      return {};
    }
    const NamedCommand* known = std::ranges::find_if(
        kCommands, [&](const NamedCommand& command) { return SameWord(command.name, name); });
    if (known == std::end(kCommands)) return fmt::format("Unrecognized option '{}'", name);
    if (!value.empty() && !IsAmong(value, "true false")) {
      return fmt::format("'{}' is neither true nor false", value);
    }
    if (known->command == CompileCommand::kBlackhole &&
        !IsInertFlagOn("UnlockExperimentalVMOptions")) {
      Warn("Blackholes are experimental, and need -XX:+UnlockExperimentalVMOptions");
      Ignore("it needs -XX:+UnlockExperimentalVMOptions");
      return {};
    }
    const bool is_on = !SameWord(value, "false");
    AddCompileRule(known->command, pattern, is_on);
    if (!is_quiet_) {
      PrintVmOutput(fmt::format("CompileCommand: {0} {1} bool {0} = {2}\n", known->name,
                                pattern.Text(), is_on));
    }
    return {};
  }

  std::string_view line_;
  bool is_quiet_ = false;
};

// Each item of the list may leave out its class or its method. Where `::` is in use, or there are
// several dots, they separate packages.
std::string CommandsOfCompileOnly(std::string_view list) {
  const bool uses_colons = list.find("::") != std::string_view::npos;
  std::string commands;
  while (!list.empty()) {
    for (std::string_view line = TakeUntil(list, '\n'), item;
         !(item = TakeCommandWord(line)).empty();) {
      const std::string_view separator =
          uses_colons || std::ranges::count(item, '.') > 1 ? "::" : ".";
      const size_t split = std::min(item.find(separator), item.size());
      const std::string_view klass = item.substr(0, split);
      const std::string_view method = item.substr(std::min(split + separator.size(), item.size()));
      commands += fmt::format("compileonly {}::{}\n", klass.empty() ? "*" : klass,
                              method.empty() ? "*" : method);
    }
  }
  return commands;
}

}  // namespace

void ReadCompileCommands() {
  CommandReader reader;
  if (flags.compile_command != nullptr) reader.ReadLines(flags.compile_command);
  if (flags.compile_only != nullptr) reader.ReadLines(CommandsOfCompileOnly(flags.compile_only));
  const char* path = flags.compile_command_file;
  if (path == nullptr) return;
  if (const std::optional<std::string> text = ReadWholeFile(path)) return reader.ReadLines(*text);
  Warn(fmt::format("Cannot read the compile commands in {}: {}", path, std::strerror(errno)));
  NoteIneffectiveOption(fmt::format("-XX:CompileCommandFile={}", path), "it cannot be read");
}

}  // namespace siphon
