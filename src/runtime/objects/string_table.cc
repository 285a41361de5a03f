#include "runtime/objects/string_table.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>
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

// The table is in parts that grow one by one, so that no thread is long in reaching a safepoint.
constexpr int kPartBits = 6;
constexpr size_t kPartCount = size_t{1} << kPartBits;

constinit Mutex<LockRank::kStringTable> table_lock;

struct Part {
  Array32<Entry> entries;
  uint32_t used = 0;  // Dead ones too.
  uint32_t live = 0;
  // So many of the first entries may hold strings that are known to be dead.
  uint32_t unpurged = 0;
};
SIPHON_STATE Part parts[kPartCount] GUARDED_BY(table_lock);

Part& PartFor(uint32_t hash) REQUIRES(table_lock) { return parts[hash >> (32 - kPartBits)]; }

void PurgeIfDead(Part& part, Entry& entry) {
  if (part.unpurged == 0 || !IsKnownDead(entry.string)) return;
  entry.string = kNullRef;
  --part.live;
}

void Purge(Part& part, uint32_t count) {
  for (; count != 0 && part.unpurged != 0; --count, --part.unpurged)
    PurgeIfDead(part, part.entries[part.unpurged - 1]);
}

// The indexes of the entries whose strings are young: all that a minor collection need visit.
std::vector<uint32_t>& YoungEntries(const Part& part) REQUIRES(table_lock) {
  static auto* const indexes = new std::vector<uint32_t>[kPartCount];
  return indexes[&part - parts];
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

// Those that are in use. It stops at the first for which `is_wanted` holds, and gives that or null.
template <typename Predicate>
Entry* FindEntry(Part& part, uint32_t hash, Predicate is_wanted) {
  if (part.entries.empty()) return nullptr;
  const uint32_t mask = part.entries.size() - 1;
  for (uint32_t i = hash & mask; part.entries[i].hash != 0; i = (i + 1) & mask) {
    Entry& entry = part.entries[i];
    if (entry.hash != hash) continue;
    PurgeIfDead(part, entry);
    if (entry.string != kNullRef && is_wanted(entry)) return &entry;
  }
  return nullptr;
}

Ref<String> Find(const Key& key, uint32_t hash) REQUIRES(table_lock) {
  const Entry* found = FindEntry(PartFor(hash), hash, [&](const Entry& entry) {
    return KeyOf(Decode<String>(entry.string), NoGcScope()) == key;
  });
  return found != nullptr ? Decode<String>(barrier::LoadWeak(found->string)) : nullptr;
}

void Insert(Part& part, Entry entry) REQUIRES(table_lock) {
  const uint32_t mask = part.entries.size() - 1;
  uint32_t i = entry.hash & mask;
  while (part.entries[i].string != kNullRef) i = (i + 1) & mask;
  part.used += part.entries[i].hash == 0;
  ++part.live;
  part.entries[i] = entry;
  if (IsYoung(entry.string)) YoungEntries(part).push_back(i);
}

// Grows, shrinks or just drops the dead entries. False if `allocate` gives null.
bool Rebuild(Part& part, void* (*allocate)(size_t)) REQUIRES(table_lock) {
  constexpr uint32_t kSmallestPart = 16;
  Purge(part, part.unpurged);
  // Entries are scattered, so every page costs memory: the default is what a small program needs.
  const auto least = static_cast<uint32_t>(flags.string_table_size / kPartCount);
  const uint32_t capacity = std::bit_ceil(std::max({kSmallestPart, least, 2 * part.live + 1}));
  auto* entries = static_cast<Entry*>(allocate(capacity * sizeof(Entry)));
  if (entries == nullptr) return false;
  const Array32<Entry> old = std::exchange(part, {.entries = {entries, capacity}}).entries;
  YoungEntries(part).clear();
  for (const Entry& entry : old) {
    if (entry.string != kNullRef) Insert(part, entry);
  }
  if (!old.empty()) FreeTable(old.begin(), old.size() * sizeof(Entry));
  return true;
}

Ref<String> Intern(Ref<String> string, bool may_fail) {
  const NoGcScope no_gc;
  const Key key = KeyOf(string, no_gc);
  const uint32_t hash = HashOf(key);
  const MutexLock lock(table_lock);
  if (Ref<String> found = Find(key, hash)) return found;
  Part& part = PartFor(hash);
  if (part.used >= part.entries.size() / 4 * 3 && !Rebuild(part, TryAllocateTable)) {
    if (may_fail) return nullptr;
    if (part.used >= part.entries.size() / 16 * 15) Rebuild(part, AllocateTable);
  }
  string->is_interned() = true;
  Insert(part, {hash, Encode(string)});
  return string;
}

void VisitPart(Part& part, bool young_only, SlotVisitor visit) REQUIRES(table_lock) {
  const auto is_young_after_visit = [&](uint32_t index) {
    NarrowRef& string = part.entries[index].string;
    visit(string);
    part.live -= string == kNullRef;
    return IsYoung(string);
  };
  std::vector<uint32_t>& young = YoungEntries(part);
  if (young_only) {
    std::erase_if(young, [&](uint32_t index) { return !is_young_after_visit(index); });
    return;
  }
  Purge(part, part.unpurged);
  young.clear();
  for (uint32_t i = 0; i < part.entries.size(); ++i) {
    if (part.entries[i].string != kNullRef && is_young_after_visit(i)) young.push_back(i);
  }
}

}  // namespace

Ref<String> InternString(Ref<String> string) { return Intern(string, /*may_fail=*/false); }
Ref<String> TryInternString(Ref<String> string) { return Intern(string, /*may_fail=*/true); }

Ref<String> FindInternedLatin1(std::string_view text) {
  const Key key{text, String::kLatin1};
  const uint32_t hash = HashOf(key);
  const MutexLock lock(table_lock);
  return Find(key, hash);
}

void VisitInternedStrings(bool young_only, SlotVisitor visit) {
  table_lock.AssumeNoRivals();
  for (Part& part : parts) VisitPart(part, young_only, visit);
}

void VisitEntriesOfStrings(std::span<const NarrowRef> strings, SlotVisitor visit) {
  table_lock.AssumeNoRivals();
  const auto finds_entry = [&](NarrowRef string) {
    table_lock.AssumeNoRivals();
    if (Decode<String>(string)->bytes() == nullptr) return false;
    const uint32_t hash = HashOf(KeyOf(Decode<String>(string), NoGcScope()));
    return nullptr != FindEntry(PartFor(hash), hash, [&](Entry& entry) {
             visit(entry.string);
             return entry.string == string;
           });
  };
  // A program may have overwritten a string's text, as some do with a secret.
  if (!std::ranges::all_of(strings, finds_entry)) VisitInternedStrings(/*young_only=*/false, visit);
}

void BeginPurgingStrings() {
  table_lock.AssumeNoRivals();
  for (Part& part : parts) part.unpurged = part.entries.size();
}

bool PurgeSomeStrings() {
  constexpr uint32_t kStep = 16 * 1024;
  const MutexLock lock(table_lock);
  uint32_t left = kStep;
  for (Part& part : parts) {
    const uint32_t count = std::min(left, part.unpurged);
    Purge(part, count);
    left -= count;
  }
  return left != kStep;
}

StringTableSize GetStringTableSize() {
  const MutexLock lock(table_lock);
  uint32_t live = 0, capacity = 0;
  for (const Part& part : parts) {
    live += part.live;
    capacity += part.entries.size();
  }
  return {live, capacity};
}

}  // namespace siphon
