#include "metaspace/map32.h"

#include <algorithm>
#include <bit>

namespace siphon {

struct Map32::Table {
  struct Entry {
    uint32_t key;
    uint32_t value;
  };
  uint32_t capacity;  // A power of two.
  uint32_t used;

  std::span<Entry> entries() { return {reinterpret_cast<Entry*>(this + 1), capacity}; }
  bool HasRoomFor(uint32_t count) const { return (used + count) * 4 <= capacity * 3; }

  // The key's entry, or the free one at which its search ends.
  Entry& Probe(uint32_t key) {
    for (uint32_t i = (key * 0x9e37'79b9'7f4a'7c15) >> 40;; ++i) {
      Entry& entry = entries()[i & (capacity - 1)];
      const uint32_t found = LoadAcquire(entry.key);
      if (found == key || found == 0) return entry;
    }
  }
  void Put(uint32_t key, uint32_t value) {
    Entry& entry = Probe(key);
    if (entry.key == 0) ++used;
    StoreRelease(entry.value, value);
    StoreRelease(entry.key, key);
  }
};

uint32_t Map32::Get(uint32_t key) const {
  Table* table = LoadAcquire(table_);
  if (table == nullptr || key == 0) return 0;
  const Table::Entry& entry = table->Probe(key);
  // A free entry may have gone to another key since the probe.
  return LoadAcquire(entry.key) == key ? LoadAcquire(entry.value) : 0;
}

void Map32::Reserve(Arena& arena, uint32_t count) {
  Table* old = table_;
  if (old != nullptr && old->HasRoomFor(count)) return;
  const uint32_t needed = (old != nullptr ? old->used : 0) + count;
  const uint32_t capacity = std::max(4U, std::bit_ceil(needed + needed / 3 + 1));
  Table* grown = arena.New<Table>(capacity * sizeof(Table::Entry));
  grown->capacity = capacity;
  if (old != nullptr) {
    for (const Table::Entry& entry : old->entries()) {
      if (entry.key != 0) grown->Put(entry.key, entry.value);
    }
  }
  StoreRelease(table_, Ptr32(grown));
}

void Map32::Put(Arena& arena, uint32_t key, uint32_t value) {
  Reserve(arena, 1);
  table_->Put(key, value);
}

void Map32::ForEachValue(FunctionRef<void(uint32_t)> visit) const {
  Table* table = LoadAcquire(table_);
  if (table == nullptr) return;
  for (const Table::Entry& entry : table->entries()) {
    if (LoadAcquire(entry.key) != 0) visit(entry.value);
  }
}

}  // namespace siphon
