#include "codegen/optimizer_journal.h"

#include <algorithm>
#include <deque>
#include <set>

#include "codegen/code_cache.h"
#include "codegen/method_state.h"

namespace siphon {
namespace {

// A method, and how often its optimized code had been discarded.
using Compilation = std::pair<uint32_t, int>;

Compilation LatestOf(const Method& method) {
  return {Address32(&method), method.state != nullptr ? method.state->invalidations : 0};
}

class Ring {
 public:
  void Add(const Method& compiled, JournalEntry entry) {
    const MutexLock lock(lock_);
    if (entries_ == nullptr) entries_ = new Entries();
    entries_->emplace_front(LatestOf(compiled), std::move(entry));
    if (entries_->size() > kCapacity) entries_->pop_back();
  }

  void ForEach(FunctionRef<void(Compilation, const JournalEntry&)> visit) {
    const MutexLock lock(lock_);
    if (entries_ == nullptr) return;
    for (const auto& [compilation, entry] : *entries_) visit(compilation, entry);
  }

 private:
  using Entries = std::deque<std::pair<Compilation, JournalEntry>>;
  static constexpr size_t kCapacity = 2048;
  Mutex<LockRank::kOptimizerJournal> lock_;
  Entries* entries_ GUARDED_BY(lock_) = nullptr;  // Never destroyed: threads run on during exit.
};

constinit Ring deoptimizations;
constinit Ring allocations;

JournalEntry EntryAt(const Method& compiled, const Method& method, int bci, const Symbol* allocated,
                     AllocationFate fate) {
  bci = std::max(bci, 0);
  return {Address32(method.holder.get()),
          static_cast<uint16_t>(&method - method.version()->methods.begin()),
          static_cast<uint16_t>(bci),
          method.LineAt(bci),
          HeldSymbol(method.holder->name),
          HeldSymbol(method.name),
          HeldSymbol(compiled.name),
          HeldSymbol(allocated),
          fate,
          HeldSymbol(fate.callee)};
}

}  // namespace

void NoteDeoptimization(const Method& compiled, const Method& method, int bci, const char* reason) {
  deoptimizations.Add(compiled, EntryAt(compiled, method, bci, nullptr, {reason}));
}

void NoteAllocation(const Method& compiled, const AllocationNote& note) {
  allocations.Add(compiled,
                  EntryAt(compiled, *note.method, note.bci, note.allocated->name, note.fate));
}

void ForEachDeoptimization(FunctionRef<void(const JournalEntry&)> visit) {
  deoptimizations.ForEach([&](Compilation /*of*/, const JournalEntry& entry) { visit(entry); });
}

// What was decided for code that has gone is not true of the code that runs now.
void ForEachAllocationNote(FunctionRef<void(const JournalEntry&)> visit) {
  std::set<Compilation> in_use;
  ForEachCode([&](const CompiledCode& code) {
    if (code.tier == Tier::kOptimized && !code.is_retired) in_use.insert(LatestOf(*code.method));
  });
  allocations.ForEach([&](Compilation of, const JournalEntry& entry) {
    if (in_use.contains(of)) visit(entry);
  });
}

}  // namespace siphon
