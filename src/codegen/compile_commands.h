// What -XX:CompileCommand asks of the compilers. The rules are made before any Java code runs.
#pragma once

#include "codegen/method_pattern.h"
#include "metaspace/method.h"

namespace siphon {

enum class CompileCommand : uint8_t {
  kExclude,      // Neither compile nor inline it.
  kCompileOnly,  // Compile no others, though they may be inlined.
  kInline,
  kDontInline,
  kBlackhole,  // A call costs nothing, but its arguments count as used.
  kPrint,
  kPrintInlining,
};

// Of the rules for one command that match a method, the newest decides.
void AddCompileRule(CompileCommand command, MethodPattern pattern, bool value);
bool HasCompileRules();
bool HasCompileRules(CompileCommand command);
bool IsCommanded(CompileCommand command, const Method& method);

bool MayBeCompiled(const Method& method);
bool MayBeInlined(const Method& method);
// Only a static method with an empty body can be one, since its calls are dropped.
bool IsBlackhole(const Method& method);

// By a command, or by one of the flags that ask for the same.
bool PrintsCodeOf(const Method& method);
bool PrintsInliningInto(const Method& method);

}  // namespace siphon
