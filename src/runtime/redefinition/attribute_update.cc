#include "runtime/redefinition/attribute_update.h"

#include <algorithm>

#include "runtime/loading/unloading.h"
#include "runtime/redefinition/attribute_indices.h"
#include "runtime/redefinition/versions.h"

namespace siphon {
namespace {

bool IsPair(ConstantTag tag) { return tag == ConstantTag::kLong || tag == ConstantTag::kDouble; }

uint64_t BitsAt(const ConstantPool& pool, int index) {
  return IsPair(pool.tag(index)) ? pool.bits64(index) : pool.bits32(index);
}

template <typename T>
T* CopyWithRoom(Arena& arena, const T* items, uint32_t count, uint32_t capacity) {
  T* copy = arena.NewArray<T>(capacity).begin();
  std::copy_n(items, count, copy);
  return copy;
}

}  // namespace

AttributeUpdate::AttributeUpdate(Class& version)
    : version_(version), klass_(*DeclaredClass(&version)) {
  Plan(klass_.attributes, version.attributes);
  for (uint32_t i = 0; i < version.fields.size(); ++i) {
    Plan(klass_.fields[i].attributes, version.fields[i].attributes);
  }
  for (uint32_t i = 0; i < version.methods.size(); ++i) {
    Plan(klass_.methods[i].attributes, version.methods[i].attributes);
  }
}

AttributeUpdate::Attributes AttributeUpdate::Read(const AttributeList* list) {
  Attributes all;
  for (int number = 1; list != nullptr && number <= int(AttributeKind::kStackMapTable); ++number) {
    const auto kind = static_cast<AttributeKind>(number);
    ForEachAttribute(list, kind,
                     [&](Bytes body) { all.emplace_back(kind, Body(body.begin(), body.end())); });
  }
  return all;
}

void AttributeUpdate::Plan(Ptr32<const AttributeList>& place, const AttributeList* given) {
  // The declared code goes on using its own bootstrap methods.
  const auto stays = [](const auto& attribute) {
    return attribute.first == AttributeKind::kBootstrapMethods;
  };
  const Attributes old_ones = Read(place);
  Attributes new_ones = Read(given);
  std::erase_if(new_ones, stays);
  for (auto& [kind, body] : new_ones) {
    RewriteIndices(version_, kind, body, [&](uint16_t index) { return Adopt(index); });
  }
  std::ranges::copy_if(old_ones, std::back_inserter(new_ones), stays);
  std::ranges::stable_sort(new_ones, {}, &Attributes::value_type::first);
  if (new_ones != old_ones) changes_.emplace_back(&place, std::move(new_ones));
}

// No attribute may name any other kind of constant, so those become 0.
uint16_t AttributeUpdate::Adopt(uint16_t index) {
  const ConstantPool& pool = version_.pool;
  const ConstantTag tag = index < pool.size ? pool.tag(index) : ConstantTag::kUnused;
  switch (tag) {
    case ConstantTag::kUtf8:
    case ConstantTag::kInteger:
    case ConstantTag::kFloat:
    case ConstantTag::kLong:
    case ConstantTag::kDouble:
      return Find({tag, BitsAt(pool, index)}, index);
    case ConstantTag::kClass:
    case ConstantTag::kString:
      return Find({tag, Adopt(pool.second_index(index))}, index);
    case ConstantTag::kNameAndType: {
      const uint32_t name = Adopt(pool.first_index(index));
      return Find({tag, name << 16 | Adopt(pool.second_index(index))}, index);
    }
    default:
      return 0;
  }
}

uint16_t AttributeUpdate::Find(Constant constant, uint16_t likely_index) {
  const ConstantPool& pool = klass_.pool;
  const auto at = [&](int index) { return Constant(pool.tag(index), BitsAt(pool, index)); };
  if (likely_index < pool.size && at(likely_index) == constant) return likely_index;
  if (indices_.empty()) {
    for (int index = 1; index < static_cast<int>(pool.size); ++index) {
      indices_.emplace(at(index), index);
    }
  }
  const auto [known, is_new] = indices_.emplace(constant, pool.size + tags_.size());
  if (!is_new) return known->second;
  tags_.push_back(constant.first);
  entries_.push_back(static_cast<uint32_t>(constant.second));
  if (IsPair(constant.first)) {
    tags_.push_back(ConstantTag::kUnused);
    entries_.push_back(constant.second >> 32);
  }
  return known->second;
}

// The old arrays stay in the arena, since compiled code and the optimizer may still read them.
void AttributeUpdate::GrowPool() {
  ConstantPool& pool = klass_.pool;
  uint32_t& capacity = klass_.details->history->pool_capacity;
  if (const uint32_t needed = pool.size + tags_.size(); needed > capacity) {
    capacity = needed + needed / 2;
    Arena& arena = klass_.owner->arena;
    pool.tags = CopyWithRoom(arena, pool.tags.get(), pool.size, capacity);
    pool.entries = CopyWithRoom(arena, pool.entries.get(), pool.size, capacity);
    pool.resolved = CopyWithRoom(arena, pool.resolved.get(), pool.size, capacity);
  }
  for (size_t i = 0; i < tags_.size(); ++i) {
    if (tags_[i] == ConstantTag::kUtf8) {
      entries_[i] = Address32(SymbolFor(klass_.owner, FromAddress32<const Symbol>(entries_[i])));
    }
    const_cast<ConstantTag&>(pool.tags[pool.size]) = tags_[i];
    const_cast<uint32_t&>(pool.entries[pool.size++]) = entries_[i];
  }
}

void AttributeUpdate::Apply() {
  if (!tags_.empty()) GrowPool();
  for (const auto& [place, attributes] : changes_) {
    size_t size = 1;
    for (const auto& [kind, body] : attributes) size += AttributeWriter::SizeOf(body);
    AttributeWriter writer(klass_.owner->arena.NewArray<uint8_t>(size).begin());
    for (const auto& [kind, body] : attributes) writer.Add(kind, body);
    *place = writer.EndList();
  }
  // A member's attributes are read with its holder's pool.
  for (uint32_t i = 0; i < version_.methods.size(); ++i) {
    version_.methods[i].attributes = klass_.methods[i].attributes;
  }
}

}  // namespace siphon
