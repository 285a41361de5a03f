// Where fields lie. A class's own references come first, in the order of declaration, and then its
// other fields from the widest to the narrowest. Each fills a gap if one fits, a superclass's too.
#pragma once

#include "metaspace/class.h"

namespace siphon {

// What @Contended asks for: cache lines that no other field shares.
struct Contention {
  bool whole_class = false;
  std::span<Field* const> fields;
};

// Sets the offsets, the instance size and the description of the references. `reserved_words` of
// 4 bytes come first, for the VM's own use.
void LayOutInstanceFields(Class* klass, int reserved_words, const Contention& contention);

struct StaticLayout {
  uint32_t mirror_size;
  uint32_t reference_count;
};
StaticLayout LayOutStaticFields(Class* klass, uint32_t first_offset);

}  // namespace siphon
