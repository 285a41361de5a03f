// What came of compilations in this run, for jstat and the beans. Any thread may write or read.
#pragma once

#include <vector>

#include "codegen/code_cache.h"

namespace siphon {

enum class CompileOutcome : uint8_t { kInstalled, kFailed, kDeoptimized, kCount };

struct CompileAccount {
  int64_t count = 0;
  int64_t code_bytes = 0;   // Of machine code, in all.
  int64_t block_bytes = 0;  // With its tables.
  // The latest one. The text is a copy, since the class may be unloaded.
  char method[160] = "";  // "java/lang/String hashCode"
  int bytecodes = 0;
  bool is_loop_entry = false;
};

void AccountInstalled(const CompiledCode& code);
void AccountFailed(const Method& method, int entry_bci, const char* reason);
void AccountDeoptimized(const CompiledCode& code, const char* reason);

CompileAccount GetCompileAccount(CompileOutcome outcome);

// The working memory of one of the optimizer's compilations.
struct CompileMemory {
  size_t bytes = 0;
  int bytecodes = 0;
  char method[sizeof CompileAccount::method] = "";
};
inline constexpr size_t kLargestKept = 16;

void AccountMemory(const Method& method, size_t bytes);
// The largest first.
std::vector<CompileMemory> LargestCompilations();

}  // namespace siphon
