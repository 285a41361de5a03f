#include "codegen/compiler_accounts.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/events.h"

namespace siphon {
namespace {

constinit Mutex<LockRank::kCompileAccounts> accounts_lock;
constinit CompileAccount accounts[static_cast<size_t>(CompileOutcome::kCount)] GUARDED_BY(
    accounts_lock);

constinit CompileMemory largest[kLargestKept] GUARDED_BY(accounts_lock);

void CopyName(const Method& method, std::span<char> name) {
  size_t length = 0;
  for (const std::string_view piece : {method.holder->name->view(), {" "}, method.name->view()}) {
    length += piece.copy(name.data() + length, name.size() - 1 - length);
  }
  name[length] = '\0';
}

CompileAccount& Book(CompileOutcome outcome, const Method& method, int entry_bci)
    REQUIRES(accounts_lock) {
  CompileAccount& account = accounts[static_cast<size_t>(outcome)];
  ++account.count;
  account.bytecodes = method.code->length;
  account.is_loop_entry = entry_bci != CompiledCode::kNormalEntry;
  CopyName(method, account.method);
  return account;
}

}  // namespace

void AccountInstalled(const CompiledCode& code) {
  const MutexLock lock(accounts_lock);
  CompileAccount& account = Book(CompileOutcome::kInstalled, *code.method, code.entry_bci);
  account.code_bytes += code.code_size;
  account.block_bytes += code.block_size;
  NoteEvent(EventLog::kCompilations,
            {code.tier == Tier::kOptimized ? "optimized " : "baseline ", account.method});
}

void AccountFailed(const Method& method, int entry_bci, const char* reason) {
  const MutexLock lock(accounts_lock);
  const CompileAccount& account = Book(CompileOutcome::kFailed, method, entry_bci);
  NoteEvent(EventLog::kCompilations, {"not optimized ", account.method, ": ", reason});
}

void AccountDeoptimized(const CompiledCode& code, const char* reason) {
  const MutexLock lock(accounts_lock);
  const CompileAccount& account = Book(CompileOutcome::kDeoptimized, *code.method, code.entry_bci);
  NoteEvent(EventLog::kDeoptimizations, {account.method, ": ", reason});
}

void AccountMemory(const Method& method, size_t bytes) {
  const MutexLock lock(accounts_lock);
  CompileMemory& least = *std::ranges::min_element(largest, {}, &CompileMemory::bytes);
  if (bytes <= least.bytes) return;
  least.bytes = bytes;
  least.bytecodes = method.code->length;
  CopyName(method, least.method);
}

std::vector<CompileMemory> LargestCompilations() {
  const MutexLock lock(accounts_lock);
  std::vector<CompileMemory> sorted(largest, std::end(largest));
  std::erase_if(sorted, [](const CompileMemory& compile) { return compile.bytes == 0; });
  std::ranges::sort(sorted, std::greater(), &CompileMemory::bytes);
  return sorted;
}

CompileAccount GetCompileAccount(CompileOutcome outcome) {
  const MutexLock lock(accounts_lock);
  return accounts[static_cast<size_t>(outcome)];
}

}  // namespace siphon
