#include "codegen/optimizer_journal.h"

#include <algorithm>

namespace siphon {
namespace {

class Ring {
 public:
  void Add(const JournalEntry& entry) {
    const MutexLock lock(lock_);
    entries_[count_++ % kCapacity] = entry;
  }

  void ForEach(FunctionRef<void(const JournalEntry&)> visit) {
    const MutexLock lock(lock_);
    for (size_t i = 1; i <= std::min(count_, kCapacity); ++i) {
      visit(entries_[(count_ - i) % kCapacity]);
    }
  }

 private:
  static constexpr size_t kCapacity = 2048;
  Mutex lock_;
  size_t count_ = 0;
  JournalEntry entries_[kCapacity] = {};
};

constinit Ring deoptimizations;
constinit Ring allocations;

JournalEntry EntryAt(const Method& compiled, const Method& method, int bci, const Symbol* allocated,
                     AllocationFate fate) {
  bci = std::max(bci, 0);
  return {Address32(method.holder.get()),
          static_cast<uint16_t>(&method - method.holder->methods.begin()),
          static_cast<uint16_t>(bci),
          method.LineAt(bci),
          method.holder->name,
          method.name,
          compiled.name,
          allocated,
          fate};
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
