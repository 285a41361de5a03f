// A class's place among the others: its supertypes, for subtype checks, and its subtypes, for the
// compilers' assumptions.
#pragma once

#include "thread/thread.h"

namespace siphon {

// A Class with room for its vtable, and the parts that every kind of class has.
Class* NewClass(LoaderData* owner, uint32_t vtable_length);

// Fills the display and the secondary supers from `super` and `interfaces`.
void ComputeSupertypes(Class* klass);
// The display is that of `parent` (null for a root), extended by the class itself if
// `is_in_display` and there is room. `extra` are the secondary supers that `parent` lacks.
void SetSupertypes(Class* klass, const Class* parent, bool is_in_display,
                   std::span<Class* const> extra);

// Makes it known to its owner, and so to ForEachClass().
void AddToOwner(Class* klass);
// For a class or an interface, once it is complete.
void AddToHierarchy(Class* klass);
// One step along the direct subclasses, from `link` on or from the first if it is null. Gives where
// to go on, or null at their end.
Ptr32<Class>* RemoveDeadSubclasses(Class& parent, Ptr32<Class>* link);

// Calls `visit` for each interface that is a proper supertype of `klass`.
template <typename Visit>
void ForEachSuperinterface(const Class* klass, Visit visit) {
  for (const Ptr32<Class>* next = klass->secondary_supers; *next != nullptr; ++next) {
    if ((*next)->is_interface() && *next != klass) visit(next->get());
  }
}

}  // namespace siphon
