#include "codegen/optimizer_journal.h"

#include <algorithm>
#include <deque>

namespace siphon {
namespace {

class Ring {
 public:
  void Add(JournalEntry entry) {
    const MutexLock lock(lock_);
    if (entries_ == nullptr) entries_ = new std::deque<JournalEntry>();
    entries_->push_front(std::move(entry));
    if (entries_->size() > kCapacity) entries_->pop_back();
  }

  void ForEach(FunctionRef<void(const JournalEntry&)> visit) {
    const MutexLock lock(lock_);
    if (entries_ == nullptr) return;
    for (const JournalEntry& entry : *entries_) visit(entry);
  }

 private:
  static constexpr size_t kCapacity = 2048;
  Mutex<LockRank::kOptimizerJournal> lock_;
  std::deque<JournalEntry>* entries_ GUARDED_BY(lock_) =
      nullptr;  // Never destroyed: threads run on during exit.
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
  deoptimizations.Add(EntryAt(compiled, method, bci, nullptr, {reason}));
}

void NoteAllocation(const Method& compiled, const AllocationNote& note) {
  allocations.Add(EntryAt(compiled, *note.method, note.bci, note.allocated->name, note.fate));
}

void ForEachDeoptimization(FunctionRef<void(const JournalEntry&)> visit) {
  deoptimizations.ForEach(visit);
}

void ForEachAllocationNote(FunctionRef<void(const JournalEntry&)> visit) {
  allocations.ForEach(visit);
}

}  // namespace siphon
