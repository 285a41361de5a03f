#include "metaspace/symbol.h"

#define XXH_INLINE_ALL
#define XXH_NO_STREAM
#include <xxhash.h>

#include <cstring>
#include <utility>

#include "base/address_map.h"
#include "base/check.h"
#include "base/virtual_memory.h"
#include "metaspace/arena.h"
#include "metaspace/symbol_batch.h"

namespace siphon {
namespace {

constexpr uint32_t kFirstCapacity = 32 * 1024;  // Holds the symbols of the library's boot.
constexpr size_t kTextBlockSize = 256 * kKiB;

// A slot holds a symbol's address. The bits that are the same in all such addresses hold a part of
// its hash instead, so that few searches read another symbol than the one they want.
constexpr uint32_t kAddressBits = 0x3fff'fffc;
static_assert(kMetaspaceRange <= kAddressBits);

const Symbol* SymbolIn(uint32_t slot) {
  return FromAddress32<const Symbol>(kMetaspaceBase + (slot & kAddressBits));
}
uint32_t SlotFor(const Symbol* symbol) {
  return (Address32(symbol) - kMetaspaceBase) | (symbol->hash & ~kAddressBits);
}

// Open-addressed, and read without the lock. An outgrown one is never reused but only discarded,
// so that a late reader finds nothing in it and asks again under the lock.
struct Slots {
  uint32_t address = 0;
  uint32_t capacity = 0;

  uint32_t& operator[](uint32_t i) const {
    return FromAddress32<uint32_t>(address)[i & (capacity - 1)];
  }
  const Symbol* Find(std::string_view text, uint32_t hash) const {
    if (capacity == 0) return nullptr;
    for (uint32_t i = hash >> 2;; ++i) {
      const uint32_t slot = LoadAcquire((*this)[i]);
      if (slot == 0) return nullptr;
      if (((slot ^ hash) & ~kAddressBits) != 0) continue;
      const Symbol* symbol = SymbolIn(slot);
      if (symbol->hash == hash && symbol->view() == text) return symbol;
    }
  }
  void Add(const Symbol* symbol) const {
    uint32_t i = symbol->hash >> 2;
    while ((*this)[i] != 0) ++i;
    StoreRelease((*this)[i], SlotFor(symbol));
  }
};

struct SymbolTable {
  alignas(8) Slots slots;
  Mutex lock;
  uint32_t count = 0;
  uint32_t bytes = 0;
  uint32_t text_top = 0;
  uint32_t text_end = 0;
};
SIPHON_STATE SymbolTable table;

uint32_t Hash(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

void Grow() {
  const Slots old = table.slots;
  const uint32_t capacity = old.capacity == 0 ? kFirstCapacity : 2 * old.capacity;
  const Slots grown{Address32(AllocateTable(capacity * sizeof(uint32_t))), capacity};
  // A page that is read before it is written faults twice.
  memset(&grown[0], 0, capacity * sizeof(uint32_t));
  for (uint32_t i = 0; i < old.capacity; ++i) {
    if (old[i] != 0) grown.Add(SymbolIn(old[i]));
  }
  StoreRelease(table.slots, grown);
  Discard(old.address, old.capacity * sizeof(uint32_t));
}

const Symbol* NewSymbol(std::string_view text, uint32_t hash) {
  CHECK(text.size() <= UINT16_MAX);
  const size_t size = AlignUp(sizeof hash + sizeof(uint16_t) + text.size() + 1, alignof(Symbol));
  if (size > table.text_end - table.text_top) {
    table.text_top = Address32(AllocateTable(kTextBlockSize));
    table.text_end = table.text_top + kTextBlockSize;
  }
  auto* symbol = FromAddress32<Symbol>(table.text_top);
  table.text_top += size;
  table.bytes += size;
  ++table.count;
  symbol->hash = hash;
  symbol->length = text.size();
  text.copy(const_cast<char*>(symbol->c_str()), text.size());
  return symbol;
}

const Symbol* InternUnderLock(std::string_view text, uint32_t hash) {
  if (const Symbol* found = table.slots.Find(text, hash)) return found;
  if (table.count >= table.slots.capacity / 4 * 3) Grow();
  const Symbol* symbol = NewSymbol(text, hash);
  table.slots.Add(symbol);
  return symbol;
}

}  // namespace

const Symbol* Intern(std::string_view text) {
  const uint32_t hash = Hash(text);
  if (const Symbol* found = LoadAcquire(table.slots).Find(text, hash)) return found;
  const MutexLock lock(table.lock);
  return InternUnderLock(text, hash);
}

void SymbolBatch::Intern(std::string_view text, uint32_t& address) {
  const uint32_t hash = Hash(text);
  __builtin_prefetch(&LoadAcquire(table.slots)[hash >> 2]);
  requests_[count_++] = {text, hash, &address};
  if (count_ == std::size(requests_)) Flush();
}

void SymbolBatch::Flush() {
  const std::span<const Request> requests(requests_, std::exchange(count_, 0));
  const MutexLock lock(table.lock);
  if (table.slots.capacity == 0) Grow();
  for (const Request& request : requests) {
    __builtin_prefetch(SymbolIn(table.slots[request.hash >> 2]));
  }
  for (const Request& request : requests) {
    *request.address = Address32(InternUnderLock(request.text, request.hash));
  }
}

const Symbol* FindSymbol(std::string_view text) {
  const uint32_t hash = Hash(text);
  if (const Symbol* found = LoadAcquire(table.slots).Find(text, hash)) return found;
  const MutexLock lock(table.lock);
  return table.slots.Find(text, hash);
}

size_t SymbolCount() { return LoadAcquire(table.count); }
size_t SymbolBytes() { return LoadAcquire(table.bytes); }

}  // namespace siphon
