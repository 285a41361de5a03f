#include "metaspace/symbol.h"

#define XXH_INLINE_ALL
#define XXH_NO_STREAM
#include <xxhash.h>

#include <bit>
#include <cstring>
#include <utility>

#include "base/address_map.h"
#include "base/check.h"
#include "base/virtual_memory.h"
#include "metaspace/arena.h"
#include "metaspace/held_symbol.h"
#include "metaspace/symbol_batch.h"

namespace siphon {
namespace {

constexpr uint32_t kFirstCapacity = 32 * 1024;  // Holds the symbols of the library's boot.
constexpr size_t kTextBlockSize = 256 * kKiB;

// A slot holds a symbol's address, and whether its holds are counted. The other bits that are the
// same in all such addresses hold a part of its hash, so that few searches read another symbol than
// the one they want.
constexpr uint32_t kAddressBits = std::bit_ceil(kLowAreasLimit) - alignof(Symbol);
constexpr uint32_t kCountedBit = 1;
constexpr uint32_t kHashBits = ~(kAddressBits | kCountedBit);

const Symbol* SymbolIn(uint32_t slot) { return FromAddress32<const Symbol>(slot & kAddressBits); }
bool IsCounted(uint32_t slot) { return (slot & kCountedBit) != 0; }
uint32_t SlotFor(const Symbol* symbol) { return Address32(symbol) | (symbol->hash & kHashBits); }
uint32_t HomeOf(uint32_t hash) { return hash >> 2; }

size_t SizeFor(size_t length) {
  return AlignUp(sizeof(Symbol::hash) + sizeof(Symbol::length) + length + 1, alignof(Symbol));
}

// A counted symbol has a block of its own, which starts with the count.
uint32_t& HoldsOn(const Symbol* counted) { return FromAddress32<uint32_t>(Address32(counted))[-1]; }
size_t BlockSizeFor(size_t length) { return sizeof(uint32_t) + SizeFor(length); }

// Open-addressed. A reader without the lock passes over the counted symbols, which may be freed
// under it, and asks again under the lock if it finds nothing. So entries may move, and an outgrown
// table is discarded, though never reused.
struct Slots {
  struct Found {
    uint32_t* place = nullptr;
    uint32_t slot = 0;
  };

  uint32_t address = 0;
  uint32_t capacity = 0;

  uint32_t& operator[](uint32_t i) const {
    return FromAddress32<uint32_t>(address)[i & (capacity - 1)];
  }
  // `skipped_bits` is kCountedBit without the lock, and 0 with it.
  Found Find(std::string_view text, uint32_t hash, uint32_t skipped_bits) const {
    if (capacity == 0) return {};
    for (uint32_t i = HomeOf(hash);; ++i) {
      const uint32_t slot = LoadAcquire((*this)[i]);
      if (slot == 0) return {};
      if (((slot ^ (hash & kHashBits)) & (kHashBits | skipped_bits)) != 0) continue;
      const Symbol* symbol = SymbolIn(slot);
      if (symbol->hash == hash && symbol->view() == text) return {&(*this)[i], slot};
    }
  }
  uint32_t IndexOf(const Symbol* symbol) const {
    uint32_t i = HomeOf(symbol->hash);
    for (; ((*this)[i] & ~kCountedBit) != SlotFor(symbol); ++i) CHECK((*this)[i] != 0);
    return i;
  }
  void Add(uint32_t slot) const {
    uint32_t i = HomeOf(SymbolIn(slot)->hash);
    while ((*this)[i] != 0) ++i;
    StoreRelease((*this)[i], slot);
  }
  // Each later entry of the run whose search passes the gap moves into it.
  void Remove(uint32_t gap) const {
    for (uint32_t i = gap + 1; (*this)[i] != 0; ++i) {
      const uint32_t from_home = (i - HomeOf(SymbolIn((*this)[i])->hash)) & (capacity - 1);
      if (from_home < i - gap) continue;
      StoreRelease((*this)[gap], (*this)[i]);
      gap = i;
    }
    StoreRelease((*this)[gap], 0U);
  }
};

struct SymbolTable {
  alignas(8) Slots slots GUARDED_BY(lock);
  Mutex<LockRank::kSymbols> lock;
  uint32_t count GUARDED_BY(lock) = 0;
  uint32_t bytes GUARDED_BY(lock) = 0;
  uint32_t held_bytes GUARDED_BY(lock) = 0;
  uint32_t text_top GUARDED_BY(lock) = 0;
  uint32_t text_end GUARDED_BY(lock) = 0;
};
SIPHON_STATE SymbolTable table;

uint32_t Hash(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

const Symbol* FindWithoutLock(std::string_view text, uint32_t hash) {
  const Slots::Found found = LoadWithoutLock(&table.slots).Find(text, hash, kCountedBit);
  return found.place != nullptr ? SymbolIn(found.slot) : nullptr;
}

void Grow() REQUIRES(table.lock) {
  const Slots old = table.slots;
  const uint32_t capacity = old.capacity == 0 ? kFirstCapacity : 2 * old.capacity;
  const Slots grown{Address32(AllocateTable(capacity * sizeof(uint32_t))), capacity};
  // A page that is read before it is written faults twice.
  memset(&grown[0], 0, capacity * sizeof(uint32_t));
  for (uint32_t i = 0; i < old.capacity; ++i) {
    if (old[i] != 0) grown.Add(old[i]);
  }
  StoreRelease(table.slots, grown);
  Discard(old.address, old.capacity * sizeof(uint32_t));
}

Symbol* AllocateForGood(size_t length) REQUIRES(table.lock) {
  const size_t size = SizeFor(length);
  if (size > table.text_end - table.text_top) {
    table.text_top = Address32(AllocateTable(kTextBlockSize));
    table.text_end = table.text_top + kTextBlockSize;
  }
  table.text_top += size;
  return FromAddress32<Symbol>(table.text_top - size);
}

Symbol* AllocateWithOneHold(size_t length) REQUIRES(table.lock) {
  auto* holds = static_cast<uint32_t*>(AllocateTable(BlockSizeFor(length)));
  *holds = 1;
  table.held_bytes += BlockSizeFor(length);
  return reinterpret_cast<Symbol*>(holds + 1);
}

// Gives the symbol's slot.
uint32_t InternUnderLock(std::string_view text, uint32_t hash, SymbolLife life)
    REQUIRES(table.lock) {
  const bool is_held = life == SymbolLife::kHeld;
  if (const auto [place, slot] = table.slots.Find(text, hash, 0); place != nullptr) {
    if (!IsCounted(slot)) return slot;
    if (is_held) {
      ++HoldsOn(SymbolIn(slot));
    } else {
      table.held_bytes -= BlockSizeFor(text.size());
      StoreRelease(*place, slot & ~kCountedBit);
    }
    return *place;
  }
  CHECK(text.size() <= UINT16_MAX);
  if (table.count >= table.slots.capacity / 4 * 3) Grow();
  Symbol* symbol = is_held ? AllocateWithOneHold(text.size()) : AllocateForGood(text.size());
  table.bytes += SizeFor(text.size());
  ++table.count;
  symbol->hash = hash;
  symbol->length = text.size();
  text.copy(const_cast<char*>(symbol->c_str()), text.size());
  const uint32_t slot = SlotFor(symbol) | (is_held ? kCountedBit : 0);
  table.slots.Add(slot);
  return slot;
}

}  // namespace

const Symbol* Intern(std::string_view text) {
  const uint32_t hash = Hash(text);
  if (const Symbol* found = FindWithoutLock(text, hash)) return found;
  const MutexLock lock(table.lock);
  return SymbolIn(InternUnderLock(text, hash, SymbolLife::kForGood));
}

const Symbol* FindSymbol(std::string_view text) { return HeldSymbol::Find(text); }

void SymbolBatch::Intern(std::string_view text, uint32_t& address) {
  const uint32_t hash = Hash(text);
  __builtin_prefetch(&LoadWithoutLock(&table.slots)[HomeOf(hash)]);
  requests_[count_++] = {text, hash, &address};
  if (count_ == std::size(requests_)) Flush();
}

void SymbolBatch::Flush() {
  const std::span<const Request> requests(requests_, std::exchange(count_, 0));
  const MutexLock lock(table.lock);
  if (table.slots.capacity == 0) Grow();
  for (const Request& request : requests) {
    __builtin_prefetch(SymbolIn(table.slots[HomeOf(request.hash)]));
  }
  for (const Request& request : requests) {
    *request.address = Address32(SymbolIn(InternUnderLock(request.text, request.hash, life_)));
  }
}

HeldSymbol::HeldSymbol(std::string_view text) {
  const uint32_t hash = Hash(text);
  symbol_ = FindWithoutLock(text, hash);
  if (symbol_ != nullptr) return;
  const MutexLock lock(table.lock);
  const uint32_t slot = InternUnderLock(text, hash, SymbolLife::kHeld);
  symbol_ = SymbolIn(slot);
  is_counted_ = IsCounted(slot);
}

HeldSymbol HeldSymbol::Find(std::string_view text) {
  const uint32_t hash = Hash(text);
  if (const Symbol* found = FindWithoutLock(text, hash)) return {found, false};
  const MutexLock lock(table.lock);
  const auto [place, slot] = table.slots.Find(text, hash, 0);
  if (place == nullptr) return {};
  if (IsCounted(slot)) ++HoldsOn(SymbolIn(slot));
  return {SymbolIn(slot), IsCounted(slot)};
}

const Symbol* Hold(const Symbol* symbol) {
  if (symbol == nullptr) return nullptr;
  const MutexLock lock(table.lock);
  if (IsCounted(table.slots[table.slots.IndexOf(symbol)])) ++HoldsOn(symbol);
  return symbol;
}

void Release(const Symbol* symbol) {
  if (symbol == nullptr) return;
  const MutexLock lock(table.lock);
  const uint32_t index = table.slots.IndexOf(symbol);
  if (!IsCounted(table.slots[index]) || --HoldsOn(symbol) != 0) return;
  table.slots.Remove(index);
  --table.count;
  table.bytes -= SizeFor(symbol->length);
  table.held_bytes -= BlockSizeFor(symbol->length);
  FreeTable(&HoldsOn(symbol), BlockSizeFor(symbol->length));
}

void ForEachSymbol(FunctionRef<void(std::string_view)> visit) {
  const MutexLock lock(table.lock);
  for (uint32_t i = 0; i < table.slots.capacity; ++i) {
    if (table.slots[i] != 0) visit(SymbolIn(table.slots[i])->view());
  }
}

size_t SymbolCount() { return LoadWithoutLock(&table.count); }
size_t SymbolBytes() { return LoadWithoutLock(&table.bytes); }
size_t HeldSymbolBytes() { return LoadWithoutLock(&table.held_bytes); }

}  // namespace siphon
