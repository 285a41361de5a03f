#include "runtime/linking/override_constraints.h"

#include "classfile/descriptor.h"
#include "runtime/linking/lookup.h"
#include "runtime/loading/dictionary.h"
#include "runtime/loading/modules.h"

namespace siphon {
namespace {

ThrowOr<void> ConstrainVtable(Thread& self, Class* klass) {
  Class* super = klass->super;
  for (uint32_t slot = 0; slot < super->vtable_length; ++slot) {
    const Method* own = klass->vtable()[slot];
    if (own == super->vtable()[slot]) continue;
    const Class* overridden = super->vtable()[slot]->holder;
    const Symbol* type = ConstrainLoaders(own->descriptor, klass->loader(), overridden->loader());
    if (type == nullptr) continue;
    return self.Throw(
        CoreClass::kLinkageError,
        "loader constraint violation for class {0}: when selecting overriding method '{1}' the "
        "class loader {2} of the selected method's type {0}, and the class loader {3} for its "
        "super type {4} have different Class objects for the type {5} used in the signature "
        "({6}; {7})",
        klass->ExternalName(), DescribeMethod(own), DescribeLoader(klass->loader()),
        DescribeLoader(overridden->loader()), overridden->ExternalName(), DottedName(type->view()),
        DescribeOrigin(klass, true), DescribeOrigin(overridden, true));
  }
  return {};
}

ThrowOr<void> ConstrainImplementations(Thread& self, const Class* klass, const Class* interface) {
  for (const Method& declared : interface->methods) {
    if (declared.dispatch != Dispatch::kItable) continue;
    const Method* selected = FindImplementation(klass, declared.name, declared.descriptor).method;
    if (selected == nullptr || selected->Is(kAccAbstract)) continue;
    const Class* holder = selected->holder;
    const Symbol* type =
        ConstrainLoaders(declared.descriptor, holder->loader(), interface->loader());
    if (type == nullptr) continue;
    return self.Throw(
        CoreClass::kLinkageError,
        "loader constraint violation in interface itable initialization for class {}: when "
        "selecting method '{}' the class loader {} for super interface {}, and the class loader {} "
        "of the selected method's {}, {} have different Class objects for the type {} used in the "
        "signature ({}; {})",
        klass->ExternalName(), DescribeMethod(&declared), DescribeLoader(interface->loader()),
        interface->ExternalName(), DescribeLoader(holder->loader()), DescribeKind(holder),
        holder->ExternalName(), DottedName(type->view()), DescribeOrigin(interface, true),
        DescribeOrigin(holder, true));
  }
  return {};
}

}  // namespace

ThrowOr<void> ConstrainOverrides(Thread& self, Class* klass) {
  if (klass->is_interface() || klass->loader()->is_builtin) return {};
  TRY(ConstrainVtable(self, klass));
  for (const Ptr32<Class>* next = klass->secondary_supers; *next != nullptr; ++next) {
    if ((*next)->is_interface()) TRY(ConstrainImplementations(self, klass, *next));
  }
  return {};
}

}  // namespace siphon
