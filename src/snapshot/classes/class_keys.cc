#include "snapshot/classes/class_keys.h"

#include <xxhash.h>

#include "runtime/loading/class_details.h"
#include "runtime/loading/loading.h"
#include "snapshot/classes/class_shelf.h"
#include "snapshot/classes/library_classes.h"

namespace siphon {

uint64_t KeyOfClass(const Class* klass) {
  if (klass->details->cache_id != 0) return klass->details->cache_id;
  if (klass->is_array()) {
    const uint64_t component = KeyOfClass(klass->component);
    return component != 0 ? XXH3_64bits(&component, sizeof component) | 1 : 0;
  }
  if (!klass->is_primitive() && !IsLibraryClass(klass)) return 0;
  return XXH3_64bits(klass->name->c_str(), klass->name->length) | 1;
}

std::unordered_map<uint64_t, Class*> ClassesByKey() {
  std::unordered_map<uint64_t, Class*> by_key;
  const auto add = [&](Class& klass) {
    for (Class* next = &klass; next != nullptr; next = next->details->shelved_array) {
      by_key[KeyOfClass(next)] = next;
    }
  };
  ForEachClass(add);
  ForEachShelvedClass(add);
  by_key.erase(0);
  return by_key;
}

}  // namespace siphon
