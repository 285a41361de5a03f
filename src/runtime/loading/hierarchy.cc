#include "runtime/loading/hierarchy.h"

#include <algorithm>
#include <vector>

#include "runtime/loading/class_details.h"
#include "runtime/loading/loading.h"

namespace siphon {
namespace {

// Shared by all classes that have no entries of their own.
SIPHON_STATE Ptr32<Itable> empty_itable;
SIPHON_STATE Ptr32<Ptr32<Class>> no_secondary_supers;
// Given out in turn, so that interfaces loaded together have different bits.
SIPHON_STATE uint8_t next_filter_bit = 0;

}  // namespace

Class* NewClass(LoaderData* owner, uint32_t vtable_length) {
  if (empty_itable == nullptr) {
    empty_itable = owner->arena.New<Itable>(sizeof(Itable::Entry));
    no_secondary_supers = owner->arena.New<Ptr32<Class>>();
  }
  Class* klass = owner->arena.New<Class>(vtable_length * sizeof(Ptr32<Method>));
  klass->owner = owner;
  klass->vtable_length = vtable_length;
  klass->itable = empty_itable;
  klass->secondary_supers = no_secondary_supers;
  klass->details = owner->arena.New<ClassDetails>();
  return klass;
}

void SetSupertypes(Class* klass, const Class* parent, bool is_in_display,
                   std::span<Class* const> extra) {
  int depth = 0;
  if (parent != nullptr) {
    std::copy_n(parent->display, Class::kDisplaySize, klass->display);
    klass->secondary_supers = parent->secondary_supers;
    klass->secondary_filter = parent->secondary_filter;
    depth = parent->depth + 1;
  }
  is_in_display &= depth < Class::kDisplaySize;
  if (is_in_display) {
    klass->depth = depth;
    klass->display[depth] = klass;
    if (extra.empty()) return;
  } else {
    klass->depth = Class::kNotInDisplay;
    klass->filter_bit = FetchAdd<uint8_t>(next_filter_bit, 1) % 64;
  }

  const Ptr32<Class>* inherited = klass->secondary_supers;
  size_t inherited_count = 0;
  while (inherited[inherited_count] != nullptr) ++inherited_count;
  const size_t count = (is_in_display ? 0 : 1) + extra.size() + inherited_count;
  Ptr32<Class>* next = klass->owner->arena.NewArray<Ptr32<Class>>(count + 1).begin();
  klass->secondary_supers = next;
  const auto add = [&](Class* super) {
    *next++ = super;
    klass->secondary_filter |= uint64_t{1} << super->filter_bit;
  };
  if (!is_in_display) add(klass);
  std::for_each(extra.begin(), extra.end(), add);
  std::copy_n(inherited, inherited_count, next);
}

void ComputeSupertypes(Class* klass) {
  std::vector<Class*> extra;
  for (const Class* direct : klass->interfaces) {
    // One interface's own list has no duplicates.
    const size_t earlier = extra.size();
    for (const Ptr32<Class>* next = direct->secondary_supers; *next != nullptr; ++next) {
      const auto end = extra.begin() + earlier;
      if (!klass->super->IsSubtypeOf(*next) && std::find(extra.begin(), end, next->get()) == end) {
        extra.push_back(*next);
      }
    }
  }
  SetSupertypes(klass, klass->super, !klass->is_interface(), extra);
}

void AddToOwner(Class* klass) {
  LoaderData* owner = klass->owner;
  const MutexLock lock(owner->lock);
  klass->next_in_loader = owner->classes;
  StoreRelease(owner->classes, Ptr32(klass));
}

void AddToHierarchy(Class* klass) {
  AddToOwner(klass);
  Class* super = klass->super;
  if (super == nullptr || klass->is_interface()) return;
  const MutexLock lock(HierarchyLock());
  klass->next_sibling = super->first_subclass;
  super->first_subclass = klass;
  for (uint32_t i = 0; i < super->vtable_length; ++i) {
    Method* inherited = super->vtable()[i];
    if (klass->vtable()[i] != inherited && !inherited->is_overridden) {
      inherited->is_overridden = true;
    }
  }
}

Ptr32<Class>* RemoveDeadSubclasses(Class& parent, Ptr32<Class>* link) {
  constexpr int kStep = 256;
  const MutexLock lock(HierarchyLock());
  if (link == nullptr) link = &parent.first_subclass;
  for (int i = 0; i < kStep && *link != nullptr; ++i) {
    if ((*link)->is_dead()) {
      *link = (*link)->next_sibling;
    } else {
      link = &(*link)->next_sibling;
    }
  }
  return *link != nullptr ? link : nullptr;
}

void ForEachClass(FunctionRef<void(Class&)> visit) {
  ForEachLoaderData([&](LoaderData& data) {
    for (Class* next = LoadAcquire(data.classes); next != nullptr; next = next->next_in_loader) {
      if (!next->Has(Class::kVersion)) visit(*next);
    }
  });
}

}  // namespace siphon
