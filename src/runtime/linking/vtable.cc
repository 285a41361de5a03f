#include "runtime/linking/vtable.h"

#include "metaspace/member_index.h"

namespace siphon {
namespace {

bool IsPackagePrivate(const Method& method) {
  return (method.access_flags & (kAccPublic | kAccProtected)) == 0;
}

bool IsOverridableFrom(const Method& method, const Package* package) {
  return !IsPackagePrivate(method) || method.holder->package == package;
}

// Overriding is transitive, so it is enough to override any method that has held the slot.
bool IsSlotOverridableFrom(Class* super, uint32_t slot, const Package* package) {
  for (; super != nullptr && slot < super->vtable_length; super = super->super) {
    if (IsOverridableFrom(*super->vtable()[slot], package)) return true;
  }
  return false;
}

// Whether whatever overrides the slot also overrides `method`. A package-private method that
// narrows the access of an inherited one needs a slot of its own.
bool CanShareSlot(const Method& method, const Method& inherited, uint32_t slot,
                  const Package* package) {
  return !IsPackagePrivate(method) ||
         (IsPackagePrivate(inherited) && inherited.holder->package == package &&
          inherited.dispatch_key == slot);
}

}  // namespace

std::vector<Ptr32<Method>> BuildVtable(Array32<Method> methods, Class* super,
                                       const Package* package, bool is_final) {
  const auto lacks_slot = [&](const Method& method) {
    return method.dispatch == Dispatch::kDirect && !is_final && !method.Is(kAccFinal);
  };
  const auto give_slot = [](Method& method, uint32_t slot) {
    method.dispatch = Dispatch::kVtable;
    method.dispatch_key = slot;
  };

  std::vector<Ptr32<Method>> vtable;
  if (super != nullptr) {
    vtable.reserve(super->vtable_length + methods.size());
    vtable.assign(super->vtable(), super->vtable() + super->vtable_length);
  }
  for (uint32_t slot = 0; slot < vtable.size(); ++slot) {
    const Method& inherited = *vtable[slot];
    Method* own = FindMember(methods, inherited.name, inherited.descriptor);
    if (own == nullptr || !IsVirtual(*own) || !IsSlotOverridableFrom(super, slot, package))
      continue;
    vtable[slot] = own;
    if (lacks_slot(*own) && CanShareSlot(*own, inherited, slot, package)) give_slot(*own, slot);
  }
  for (Method& method : methods) {
    if (!IsVirtual(method) || !lacks_slot(method)) continue;
    give_slot(method, vtable.size());
    vtable.emplace_back(&method);
  }
  return vtable;
}

void AssignItableKeys(Array32<Method> methods, const Symbol* interface_name) {
  // Consecutive, so that the methods of one interface do not collide.
  constexpr uint32_t kKeyMask = 0xf'ffff;
  uint32_t key = interface_name->hash;
  for (Method& method : methods) {
    if (!IsVirtual(method)) continue;
    method.dispatch = Dispatch::kItable;
    method.dispatch_key = (key++ & kKeyMask) * sizeof(Itable::Entry);
  }
}

const Method* FindOverriddenFinalMethod(Array32<Method> methods, const Class* super,
                                        const Package* package) {
  for (; super != nullptr; super = super->super) {
    for (const Method& inherited : super->methods) {
      if (!inherited.Is(kAccFinal) || !IsVirtual(inherited)) continue;
      const Method* own = FindMember(methods, inherited.name, inherited.descriptor);
      if (own != nullptr && IsVirtual(*own) && IsOverridableFrom(inherited, package)) {
        return &inherited;
      }
    }
  }
  return nullptr;
}

}  // namespace siphon
