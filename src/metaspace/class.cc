#include "metaspace/class.h"

#include "classfile/descriptor.h"
#include "metaspace/held_symbol.h"
#include "metaspace/member_index.h"

namespace siphon {

Method* Class::FindDeclaredMethod(const Symbol* method_name, const Symbol* descriptor) const {
  return FindMember(methods, method_name, descriptor);
}

Method* Class::FindDeclaredMethod(std::string_view method_name, std::string_view descriptor) const {
  return FindMember(methods, HeldSymbol::Find(method_name), HeldSymbol::Find(descriptor));
}

Field* Class::FindDeclaredField(const Symbol* field_name, const Symbol* descriptor) const {
  return FindMember(fields, field_name, descriptor);
}

Field* Class::FindDeclaredField(std::string_view field_name) const {
  const HeldSymbol symbol = HeldSymbol::Find(field_name);
  for (Field& field : fields) {
    if (field.name.get() == symbol) return &field;
  }
  return nullptr;
}

std::string Class::ExternalName() const {
  std::string dotted = DottedName(name->view());
  const Class* element = this;
  while (element->is_array()) element = element->component;
  if (element->Has(kHidden)) dotted[dotted.rfind('+')] = '/';
  return dotted;
}

Mutex<LockRank::kHierarchy>& HierarchyLock() {
  static constinit Mutex<LockRank::kHierarchy> lock;
  return lock;
}

}  // namespace siphon
