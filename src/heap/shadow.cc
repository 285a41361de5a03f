#include "heap/shadow.h"

#include <fmt/core.h>

#include <bit>

#include "base/check.h"
#include "heap/inspection.h"
#include "heap/side_table.h"
#include "heap/slots.h"

namespace siphon::shadow {
namespace {

// Changed as a whole, by compare-and-swap. It is zero wherever the heap has no slot, and so fits a
// new object.
struct Entry {
  NarrowRef value;       // What the slot holds whenever no store is open.
  uint16_t open_stores;  // Those between their two hooks.
  uint16_t version;      // Tells a thread that others have stored since it read the entry.
};

constinit SideTable<uint64_t, sizeof(NarrowRef)> entries;
constinit AddressRange reservation;

uint64_t& EntryOf(const NarrowRef& slot) { return entries[AddressOf(&slot)]; }

// `change(Entry, NarrowRef value)` gives the next entry. Returns the one that it replaced, and the
// value that the slot had while that stood.
template <typename Change>
std::pair<Entry, NarrowRef> Update(const NarrowRef& slot, Change change) {
  uint64_t bits = LoadAcquire(EntryOf(slot));
  for (;;) {
    const auto entry = std::bit_cast<Entry>(bits);
    const NarrowRef value = LoadAcquire(slot);
    if (CompareAndSwap(EntryOf(slot), bits, std::bit_cast<uint64_t>(change(entry, value)))) {
      return {entry, value};
    }
  }
}

// Frozen frames come and go without the barrier, as those on a stack do.
void ForEachWatchedSlot(Object* object, FunctionRef<void(const NarrowRef&)> visit) {
  if (object->klass->kind != ObjectKind::kStackChunk) return ForEachSlot(object, visit);
  visit(RawSlot(static_cast<StackChunk*>(object)->parent));
}

const char* ProblemOf(const NarrowRef& slot) {
  const auto entry = std::bit_cast<Entry>(EntryOf(slot));
  if (entry.open_stores != 0) return "without the barrier's hook after it";
  return entry.value != slot ? "without the barrier" : nullptr;
}

}  // namespace

bool Reserve() {
  if (!barrier::is_watching) return true;
  const uintptr_t start = ReserveAddresses(entries.Bytes());
  if (start != 0) reservation = {start, entries.PlaceAt(start)};
  return start != 0;
}

bool Commit(uintptr_t heap_start, uintptr_t heap_end) {
  return !barrier::is_watching || entries.Commit(heap_start, heap_end);
}

void Release() {
  if (barrier::is_watching) Unreserve(reservation.start, reservation.size());
}

void OpenStore(const NarrowRef& slot) {
  const auto [before, value] = Update(slot, [](Entry entry, NarrowRef /*value*/) {
    ++entry.open_stores;
    return entry;
  });
  if (before.open_stores == 0 && before.value != value) {
    Fatal("the slot at {:#x} had a store without the barrier", AddressOf(&slot));
  }
}

void CloseStore(const NarrowRef& slot) {
  const auto close = [](Entry entry, NarrowRef value) {
    entry.value = value;
    --entry.open_stores;
    ++entry.version;
    return entry;
  };
  if (Update(slot, close).first.open_stores == 0) {
    Fatal("the slot at {:#x} had a store without the barrier's hook before it", AddressOf(&slot));
  }
}

CollectorsStore::CollectorsStore(const NarrowRef& slot) : slot_(slot) {
  if (!barrier::is_watching) return;
  Update(slot, [](Entry entry, NarrowRef /*value*/) {
    ++entry.open_stores;
    return entry;
  });
}

CollectorsStore::~CollectorsStore() {
  if (barrier::is_watching) CloseStore(slot_);
}

void Record(Object* object) {
  ForEachWatchedSlot(object, [](const NarrowRef& slot) {
    if (slot != kNullRef) EntryOf(slot) = std::bit_cast<uint64_t>(Entry{slot, 0, 0});
  });
}

std::string FindFault() {
  std::string fault;
  if (!barrier::is_watching) return fault;
  ForEachObject([&](Ref<> object) {
    ForEachWatchedSlot(object.raw(NoGcScope()), [&](const NarrowRef& slot) {
      const char* problem = ProblemOf(slot);
      if (problem == nullptr || !fault.empty()) return;
      const Symbol* name = object->klass->name;
      fault = fmt::format("the {} at {:#x} had a store at offset {} {}",
                          name != nullptr ? name->view() : "?", object.address(),
                          AddressOf(&slot) - object.address(), problem);
    });
  });
  return fault;
}

void Check() {
  if (const std::string fault = FindFault(); !fault.empty()) Fatal("{}", fault);
}

void BeforeCollection() {
  if (!barrier::is_watching) return;
  Check();
  ForEachObject([](Ref<> object) {
    ForEachWatchedSlot(object.raw(NoGcScope()), [](const NarrowRef& slot) {
      if (EntryOf(slot) != 0) EntryOf(slot) = 0;  // A page that was never written costs no memory.
    });
  });
}

void AfterCollection() {
  if (barrier::is_watching) ForEachObject([](Ref<> object) { Record(object.raw(NoGcScope())); });
}

}  // namespace siphon::shadow
