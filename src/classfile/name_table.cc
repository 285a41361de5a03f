#include "classfile/name_table.h"

namespace siphon {

uint32_t NameTable::IdOf(std::string_view text) {
  if (2 * names_.size() >= buckets_.size()) Grow();
  const size_t hash = std::hash<std::string_view>()(text);
  const size_t mask = buckets_.size() - 1;
  size_t at = hash & mask;
  for (; buckets_[at] != 0; at = (at + 1) & mask) {
    const Name& name = names_[buckets_[at] - 1];
    if (name.hash == hash && name.text == text) return buckets_[at] - 1;
  }
  names_.push_back({text, hash});
  buckets_[at] = names_.size();
  return names_.size() - 1;
}

void NameTable::Grow() {
  buckets_.assign(buckets_.empty() ? 128 : 4 * buckets_.size(), 0);
  names_.reserve(buckets_.size() / 2);
  const size_t mask = buckets_.size() - 1;
  for (uint32_t id = 0; id < names_.size(); ++id) {
    size_t at = names_[id].hash & mask;
    while (buckets_[at] != 0) at = (at + 1) & mask;
    buckets_[at] = id + 1;
  }
}

}  // namespace siphon
