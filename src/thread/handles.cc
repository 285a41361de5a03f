// Global handles are slots in two reserved ranges, so that a slot's address tells its strength.
#include "thread/handles.h"

#include <algorithm>
#include <utility>

#include "base/machine.h"
#include "base/native_memory.h"
#include "base/virtual_memory.h"
#include "heap/cards.h"

namespace siphon {
namespace {

constexpr uint32_t kCapacity = 1 << 26;
constexpr uint32_t kCapacityInScarceAddresses = 1 << 21;
// Slots are committed so many at a time. Native code leaves half a step of global ones to the VM.
constexpr uint32_t kGlobalStep = 1 << 15;
constexpr ptrdiff_t kLocalStep = 1 << 14;

// A deleted slot is null, and its index waits in `free_indexes`.
struct HandleTable {
  Mutex<LockRank::kGlobalHandles> lock;
  NarrowRef* slots = nullptr;
  uint32_t* free_indexes GUARDED_BY(lock) = nullptr;
  uint32_t capacity GUARDED_BY(lock) = 0;
  uint32_t committed GUARDED_BY(lock) = 0;
  uint32_t used GUARDED_BY(lock) = 0;
  uint32_t free_count GUARDED_BY(lock) = 0;

  uint32_t room() const REQUIRES(lock) { return committed - used + free_count; }
};
constinit HandleTable tables[2];

HandleTable& TableFor(Strength strength) { return tables[static_cast<int>(strength)]; }

using Committer = bool (*)(uintptr_t address, size_t size);
bool CommitIfPlenty(uintptr_t address, size_t size) { return Commit(address, size); }

bool CommitSlots(auto* first, size_t count, Committer commit) {
  return commit(reinterpret_cast<uintptr_t>(first), count * sizeof *first);
}

bool Grow(HandleTable& table, Committer commit) REQUIRES(table.lock) {
  if (table.slots == nullptr) {
    table.capacity = AddressSpaceLimit() < 16 * kGiB ? kCapacityInScarceAddresses : kCapacity;
    table.slots = reinterpret_cast<NarrowRef*>(
        ReserveAddresses((sizeof(NarrowRef) + sizeof(uint32_t)) * table.capacity));
    if (table.slots == nullptr) return false;
    table.free_indexes = reinterpret_cast<uint32_t*>(table.slots + table.capacity);
  }
  if (table.committed == table.capacity ||
      !CommitSlots(table.slots + table.committed, kGlobalStep, commit) ||
      !CommitSlots(table.free_indexes + table.committed, kGlobalStep, commit)) {
    return false;
  }
  table.committed += kGlobalStep;
  return true;
}

bool Grow(Thread& thread, Committer commit) {
  const ptrdiff_t count =
      std::min(kLocalStep, thread.handle_base + kMostHandles - thread.handle_limit);
  if (count == 0 || !CommitSlots(thread.handle_limit, count, commit)) return false;
  thread.handle_limit += count;
  return true;
}

}  // namespace

bool TryGrowHandles(Thread& thread) { return Grow(thread, CommitIfPlenty); }

void GrowHandles(Thread& thread) {
  if (!Grow(thread, CommitFromSpare)) ExitForLackOf("JNI local references");
}

NarrowRef* NewGlobalHandle(Ref<> object, Strength strength) {
  HandleTable& table = TableFor(strength);
  const MutexLock lock(table.lock);
  if (table.room() == 0 && !Grow(table, CommitFromSpare)) ExitForLackOf("JNI global references");
  // Profilers read a weak one as a whole word, to see whether it has been cleared.
  const uint32_t width = strength == Strength::kWeak ? sizeof(uintptr_t) / sizeof(NarrowRef) : 1;
  const uint32_t index = table.free_count != 0 ? table.free_indexes[--table.free_count]
                                               : std::exchange(table.used, table.used + width);
  table.slots[index] = Encode(object);
  return &table.slots[index];
}

bool HasSpareGlobalHandles(Strength strength) {
  HandleTable& table = TableFor(strength);
  const MutexLock lock(table.lock);
  return table.room() > kGlobalStep / 2 || Grow(table, CommitIfPlenty);
}

void DeleteGlobalHandle(NarrowRef* slot) {
  if (slot == nullptr) return;
  const bool is_weak = IsGlobalHandle(slot, Strength::kWeak);
  CHECK(is_weak || IsGlobalHandle(slot, Strength::kStrong));
  HandleTable& table = TableFor(is_weak ? Strength::kWeak : Strength::kStrong);
  const MutexLock lock(table.lock);
  *slot = kNullRef;
  table.free_indexes[table.free_count++] = slot - table.slots;
}

bool IsGlobalHandle(const NarrowRef* slot, Strength strength) {
  const HandleTable& table = TableFor(strength);
  return slot >= table.slots && slot < table.slots + LoadWithoutLock(&table.used);
}

void WatchLoadIfWeak(const NarrowRef* slot) {
  if (IsGlobalHandle(slot, Strength::kWeak)) barrier::WatchWeakLoad(slot);
}

void VisitGlobalHandles(Strength strength, SlotVisitor visit) {
  HandleTable& table = TableFor(strength);
  const MutexLock lock(table.lock);
  for (NarrowRef& slot : std::span(table.slots, table.used)) {
    if (slot != kNullRef) visit(slot);
  }
}

void VisitYoungGlobalHandles(Strength strength, SlotVisitor visit) {
  HandleTable& table = TableFor(strength);
  const MutexLock lock(table.lock);
  const RefRange young(spaces.young_start(), spaces.reserved_end);
  for (uint32_t first = 0; first < table.used; first += kSearchStep / sizeof(NarrowRef)) {
    NarrowRef* slots = table.slots + first;
    for (uint64_t found = FindValuesIn(young, AddressOf(slots)); found != 0; found &= found - 1) {
      visit(slots[std::countr_zero(found)]);
    }
  }
}

}  // namespace siphon
