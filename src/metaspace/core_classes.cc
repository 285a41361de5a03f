#include "metaspace/core_classes.h"

#include "base/address_map.h"

namespace siphon {

SIPHON_STATE CoreState core;

const char* NameOf(CoreClass id) {
  static constexpr const char* kNames[] = {
#define SIPHON_CORE_CLASS(id, name) name,
      SIPHON_CORE_CLASSES(SIPHON_CORE_CLASS)
#undef SIPHON_CORE_CLASS
  };
  return kNames[static_cast<int>(id)];
}

}  // namespace siphon
