#include "service/counters/counter_table.h"

#include <cstring>

#include "base/address_map.h"
#include "base/sync.h"

namespace siphon {
namespace {

struct Prologue {
  uint8_t magic[4] = {0xca, 0xfe, 0xc0, 0xc0};
  uint8_t is_little_endian = 1;
  uint8_t major_version = 2;
  uint8_t minor_version = 0;
  uint8_t is_accessible = 0;
  uint32_t used = sizeof(Prologue);
  uint32_t overflow = 0;
  int64_t last_addition = 0;
  uint32_t first_entry = sizeof(Prologue);
  uint32_t entry_count = 0;
};

struct Entry {
  uint32_t length;
  uint32_t name_offset;
  uint32_t vector_length;  // 0 for a scalar.
  char type;
  uint8_t is_supported;
  Units units;
  Variability variability;
  uint32_t data_offset;
};

Prologue& PrologueOf(std::span<char> memory) { return *reinterpret_cast<Prologue*>(memory.data()); }

}  // namespace

CounterPass::CounterPass(std::span<char> memory, int64_t ticks)
    : memory_(memory), ticks_(ticks), offset_(sizeof(Prologue)) {
  if (PrologueOf(memory).used == 0) PrologueOf(memory) = Prologue();
}

CounterPass::~CounterPass() { StoreRelease(PrologueOf(memory_).is_accessible, uint8_t{1}); }

char* CounterPass::Next(std::string_view name, Units units, Variability variability, size_t size) {
  Prologue& prologue = PrologueOf(memory_);
  const uint32_t data_offset = AlignUp(sizeof(Entry) + name.size() + 1, 8);
  const uint32_t length = AlignUp(data_offset + size, 8);
  is_full_ |= offset_ + length > memory_.size();
  if (is_full_) return nullptr;
  char* entry = &memory_[offset_];
  offset_ += length;
  if (offset_ > prologue.used) {
    const bool is_text = units == Units::kString;
    new (entry) Entry{.length = length,
                      .name_offset = sizeof(Entry),
                      .vector_length = is_text ? static_cast<uint32_t>(size) : 0,
                      .type = is_text ? 'B' : 'J',
                      .is_supported = name.starts_with("java."),
                      .units = units,
                      .variability = variability,
                      .data_offset = data_offset};
    name.copy(entry + sizeof(Entry), name.size());
    prologue.used = offset_;
    prologue.last_addition = ticks_;
    StoreRelease(prologue.entry_count, prologue.entry_count + 1);
  }
  return entry + data_offset;
}

void CounterPass::Long(std::string_view name, Units units, Variability variability, int64_t value) {
  char* data = Next(name, units, variability, sizeof value);
  if (data != nullptr) StoreRelease(*reinterpret_cast<int64_t*>(data), value);
}

void CounterPass::Text(std::string_view name, Variability variability, std::string_view value,
                       size_t capacity) {
  char* data = Next(name, Units::kString, variability, capacity);
  if (data != nullptr) data[value.copy(data, capacity - 1)] = '\0';
}

}  // namespace siphon
