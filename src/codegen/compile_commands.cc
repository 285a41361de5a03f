#include "codegen/compile_commands.h"

#include <fmt/core.h>

#include <string>
#include <utility>

#include "base/flags.h"
#include "base/sync.h"
#include "base/warning.h"
#include "metaspace/class.h"

namespace siphon {
namespace {

struct Rule {
  const Rule* older;
  CompileCommand command;
  MethodPattern pattern;
  bool value;
};
constinit const Rule* newest = nullptr;

}  // namespace

void AddCompileRule(CompileCommand command, MethodPattern pattern, bool value) {
  newest = new Rule{newest, command, std::move(pattern), value};
}

bool HasCompileRules() { return newest != nullptr; }

bool HasCompileRules(CompileCommand command) {
  for (const Rule* rule = newest; rule != nullptr; rule = rule->older) {
    if (rule->command == command) return true;
  }
  return false;
}

bool IsCommanded(CompileCommand command, const Method& method) {
  for (const Rule* rule = newest; rule != nullptr; rule = rule->older) {
    if (rule->command == command &&
        rule->pattern.Matches(method.holder->name->view(), method.name->view(),
                              method.descriptor->view())) {
      return rule->value;
    }
  }
  return false;
}

bool MayBeCompiled(const Method& method) {
  return !IsCommanded(CompileCommand::kExclude, method) &&
         (!HasCompileRules(CompileCommand::kCompileOnly) ||
          IsCommanded(CompileCommand::kCompileOnly, method));
}

bool MayBeInlined(const Method& method) {
  return !IsCommanded(CompileCommand::kExclude, method) &&
         !IsCommanded(CompileCommand::kDontInline, method);
}

bool IsBlackhole(const Method& method) {
  if (!IsCommanded(CompileCommand::kBlackhole, method)) return false;
  if (method.is_static() && !method.Is(kAccSynchronized) &&
      method.result_type == BasicType::kVoid && method.code != nullptr &&
      method.code->length == 1) {
    return true;
  }
  static constinit bool has_warned = false;
  if (bool expected = false; CompareAndSwap(has_warned, expected, true)) {
    Warn(fmt::format("Only an empty static method can be a blackhole, which {} is not",
                     method.FullName()));
  }
  return false;
}

bool PrintsCodeOf(const Method& method) {
  return flags.print_assembly || IsCommanded(CompileCommand::kPrint, method) ||
         (flags.print_code != nullptr &&
          method.FullName().find(flags.print_code) != std::string::npos);
}

bool PrintsInliningInto(const Method& method) {
  return flags.print_inlining || IsCommanded(CompileCommand::kPrintInlining, method);
}

}  // namespace siphon
