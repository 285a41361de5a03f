// Giving loaded classes new code. versions.h tells how old and new live side by side.
#pragma once

#include <span>

#include "thread/thread.h"

namespace siphon {

enum class Refusal {
  kNone,
  kUnmodifiable,
  kErroneous,  // The class as it stands has failed to link or to initialise.
  kOutOfMemory,
  kPoolIsFull,
  kMalformed,
  kUnsupportedVersion,
  kFailsVerification,
  kNameChanged,
  kHierarchyChanged,
  kClassModifiersChanged,
  kClassAttributeChanged,
  kFieldsChanged,
  kMethodAdded,
  kMethodDeleted,
  kMethodModifiersChanged,
};

bool IsModifiable(const Class* klass);

struct Redefinition {
  Class* klass;
  std::span<const uint8_t> file;  // Outside the heap.
};

// These pass each file through the load hooks, and then change all the classes at one safepoint, or
// none. `self` is running with no exception pending, and is left so. The caller keeps the classes
// alive.
[[nodiscard]] Refusal RedefineClasses(Thread& self, std::span<const Redefinition> redefinitions);
// Starts again from the files that `load_hooks.each_time` was last given.
[[nodiscard]] Refusal RetransformClasses(Thread& self, std::span<Class* const> classes);

// Before a linked class is initialised, while there are load hooks. If the image has loaded it and
// they have not seen it, they see it load now, and it is redefined as they have changed it.
void ShowPreloadedClass(Thread& self, Class* klass);

}  // namespace siphon
