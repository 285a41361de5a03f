// Global handles are slots in two reserved ranges, so that a slot's address tells its strength.
#include "thread/handles.h"

#include "base/machine.h"
#include "base/virtual_memory.h"

namespace siphon {
namespace {

constexpr uint32_t kCapacity = 1 << 26;
constexpr uint32_t kCapacityInScarceAddresses = 1 << 21;

// A deleted slot is null, and its index waits in `free_indexes`.
struct HandleTable {
  Mutex lock;
  NarrowRef* slots = nullptr;
  uint32_t* free_indexes = nullptr;
  uint32_t capacity = 0;
  uint32_t used = 0;
  uint32_t free_count = 0;
};
constinit HandleTable tables[2];

HandleTable& TableFor(Strength strength) { return tables[static_cast<int>(strength)]; }

}  // namespace

NarrowRef* NewGlobalHandle(Object* object, Strength strength) {
  HandleTable& table = TableFor(strength);
  const MutexLock lock(table.lock);
  if (table.slots == nullptr) {
    table.capacity = AddressSpaceLimit() < 16 * kGiB ? kCapacityInScarceAddresses : kCapacity;
    table.slots = static_cast<NarrowRef*>(Reserve(2 * sizeof(NarrowRef) * table.capacity));
    if (table.slots == nullptr) Fatal("no address space left for global references");
    table.free_indexes = table.slots + table.capacity;
  }
  if (table.free_count == 0 && table.used == table.capacity) Fatal("too many global references");
  const uint32_t index =
      table.free_count != 0 ? table.free_indexes[--table.free_count] : table.used++;
  table.slots[index] = Encode(object);
  return &table.slots[index];
}

bool HasSpareGlobalHandles(Strength strength) {
  constexpr uint32_t kKeptForVm = 1 << 16;
  HandleTable& table = TableFor(strength);
  const MutexLock lock(table.lock);
  return table.slots == nullptr || table.used - table.free_count + kKeptForVm < table.capacity;
}

void DeleteGlobalHandle(NarrowRef* slot) {
  if (slot == nullptr) return;
  const bool is_weak = IsGlobalHandle(slot, Strength::kWeak);
  CHECK(is_weak || IsGlobalHandle(slot, Strength::kStrong));
  HandleTable& table = TableFor(is_weak ? Strength::kWeak : Strength::kStrong);
  const MutexLock lock(table.lock);
  *slot = 0;
  table.free_indexes[table.free_count++] = slot - table.slots;
}

bool IsGlobalHandle(const NarrowRef* slot, Strength strength) {
  const HandleTable& table = TableFor(strength);
  return slot >= table.slots && slot < table.slots + LoadAcquire(table.used);
}

void VisitGlobalHandles(Strength strength, SlotVisitor visit) {
  HandleTable& table = TableFor(strength);
  const MutexLock lock(table.lock);
  for (NarrowRef& slot : std::span(table.slots, table.used)) {
    if (slot != 0) visit(slot);
  }
}

}  // namespace siphon
