#include "runtime/objects/string_table.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "base/flags.h"
#include "heap/heap.h"
#include "runtime/objects/strings.h"

namespace siphon {
namespace {

// Open addressing. An entry whose string has died keeps its hash, so that searches pass over it.
struct Entry {
  uint32_t hash;  // 0 if never used.
  NarrowRef string;
};

struct Table {
  Mutex<LockRank::kStringTable> lock;
  Array32<Entry> entries GUARDED_BY(lock);
  uint32_t used GUARDED_BY(lock) = 0;  // Dead ones too.
  uint32_t live GUARDED_BY(lock) = 0;
};
SIPHON_STATE Table table;
// While it is not zero, so many of the first entries may hold strings that are known to be dead.
constinit uint32_t unpurged GUARDED_BY(table.lock) = 0;

void PurgeIfDead(Entry& entry) REQUIRES(table.lock) {
  if (unpurged == 0 || !IsKnownDead(entry.string)) return;
  entry.string = kNullRef;
  --table.live;
}

void Purge(uint32_t count) REQUIRES(table.lock) {
  for (; count != 0 && unpurged != 0; --count, --unpurged) PurgeIfDead(table.entries[unpurged - 1]);
}

// The indexes of the entries whose strings are young: all that a minor collection need visit.
std::vector<uint32_t>& YoungEntries() REQUIRES(table.lock) {
  static auto* const indexes = new std::vector<uint32_t>;
  return *indexes;
}

// A string's coder follows from its text, so equal strings have equal bytes.
struct Key {
  std::string_view bytes;
  uint8_t coder;

  bool operator==(const Key&) const = default;
};

Key KeyOf(Ref<String> string, const NoGcScope& no_gc) {
  Ref<Array> bytes = string->bytes();
  return {{bytes->data<char>(no_gc), static_cast<size_t>(bytes->length)}, string->coder};
}

uint32_t HashOf(const Key& key) {
  return std::max(static_cast<uint32_t>(std::hash<std::string_view>()(key.bytes)), 1U);
}

Ref<String> Find(const Key& key, uint32_t hash) REQUIRES(table.lock) {
  if (table.entries.empty()) return nullptr;
  const uint32_t mask = table.entries.size() - 1;
  for (uint32_t i = hash & mask; table.entries[i].hash != 0; i = (i + 1) & mask) {
    Entry& entry = table.entries[i];
    if (entry.hash == hash) PurgeIfDead(entry);
    Ref<String> string = Decode<String>(entry.string);
    if (entry.hash == hash && string != nullptr && KeyOf(string, NoGcScope()) == key) {
      return Decode<String>(barrier::LoadWeak(entry.string));
    }
  }
  return nullptr;
}

void Insert(Entry entry) REQUIRES(table.lock) {
  const uint32_t mask = table.entries.size() - 1;
  uint32_t i = entry.hash & mask;
  while (table.entries[i].string != kNullRef) i = (i + 1) & mask;
  table.used += table.entries[i].hash == 0;
  ++table.live;
  table.entries[i] = entry;
  if (IsYoung(entry.string)) YoungEntries().push_back(i);
}

// Grows, shrinks or just drops the dead entries. False if `allocate` gives null.
bool Rebuild(void* (*allocate)(size_t)) REQUIRES(table.lock) {
  Purge(unpurged);
  // Entries are scattered, so every page costs memory: the default is what a small program needs.
  const auto least = static_cast<uint32_t>(flags.string_table_size);
  const uint32_t capacity = std::bit_ceil(std::max(least, 2 * table.live + 1));
  auto* entries = static_cast<Entry*>(allocate(capacity * sizeof(Entry)));
  if (entries == nullptr) return false;
  const Array32<Entry> old = table.entries;
  table.entries = {entries, capacity};
  table.used = table.live = 0;
  YoungEntries().clear();
  for (const Entry& entry : old) {
    if (entry.string != kNullRef) Insert(entry);
  }
  if (!old.empty()) FreeTable(old.begin(), old.size() * sizeof(Entry));
  return true;
}

Ref<String> Intern(Ref<String> string, bool may_fail) {
  const NoGcScope no_gc;
  const Key key = KeyOf(string, no_gc);
  const uint32_t hash = HashOf(key);
  const MutexLock lock(table.lock);
  if (Ref<String> found = Find(key, hash)) return found;
  if (table.used >= table.entries.size() / 4 * 3 && !Rebuild(TryAllocateTable)) {
    if (may_fail) return nullptr;
    if (table.used >= table.entries.size() / 16 * 15) Rebuild(AllocateTable);
  }
  Insert({hash, Encode(string)});
  return string;
}

}  // namespace

Ref<String> InternString(Ref<String> string) { return Intern(string, /*may_fail=*/false); }
Ref<String> TryInternString(Ref<String> string) { return Intern(string, /*may_fail=*/true); }

Ref<String> FindInternedLatin1(std::string_view text) {
  const Key key{text, String::kLatin1};
  const uint32_t hash = HashOf(key);
  const MutexLock lock(table.lock);
  return Find(key, hash);
}

void VisitInternedStrings(bool young_only, SlotVisitor visit) {
  table.lock.AssumeNoRivals();
  const auto is_young_after_visit = [&](uint32_t index) {
    table.lock.AssumeNoRivals();
    NarrowRef& string = table.entries[index].string;
    visit(string);
    table.live -= string == kNullRef;
    return IsYoung(string);
  };
  std::vector<uint32_t>& young = YoungEntries();
  if (young_only) {
    std::erase_if(young, [&](uint32_t index) { return !is_young_after_visit(index); });
    return;
  }
  Purge(unpurged);
  young.clear();
  for (uint32_t i = 0; i < table.entries.size(); ++i) {
    if (table.entries[i].string != kNullRef && is_young_after_visit(i)) young.push_back(i);
  }
}

void BeginPurgingStrings() {
  table.lock.AssumeNoRivals();
  unpurged = table.entries.size();
}

bool PurgeSomeStrings() {
  constexpr uint32_t kStep = 16 * 1024;
  const MutexLock lock(table.lock);
  if (unpurged == 0) return false;
  Purge(kStep);
  return true;
}

StringTableSize GetStringTableSize() {
  const MutexLock lock(table.lock);
  return {table.live, table.entries.size()};
}

}  // namespace siphon
