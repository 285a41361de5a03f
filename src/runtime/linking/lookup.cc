#include "runtime/linking/lookup.h"

#include <algorithm>
#include <vector>

#include "classfile/descriptor.h"
#include "runtime/linking/resolution.h"
#include "runtime/linking/vtable.h"
#include "runtime/loading/hierarchy.h"

namespace siphon {
namespace {

// JVMS 5.4.3.3.
std::vector<Method*> MaximallySpecificMethods(const Class* start, const Symbol* name,
                                              const Symbol* descriptor) {
  std::vector<Method*> best;
  ForEachSuperinterface(start, [&](const Class* interface) {
    Method* method = interface->FindDeclaredMethod(name, descriptor);
    if (method == nullptr || !IsVirtual(*method)) return;
    const auto is_below = [&](Method* other) { return other->holder->IsSubtypeOf(interface); };
    if (std::any_of(best.begin(), best.end(), is_below)) return;
    std::erase_if(best, [&](Method* other) { return interface->IsSubtypeOf(other->holder); });
    best.push_back(method);
  });
  return best;
}

Field* FindVisibleField(const Class* klass, const Symbol* name, const Symbol* descriptor) {
  Field* field = klass->FindDeclaredField(name, descriptor);
  return field != nullptr && !field->Has(Field::kInjected) ? field : nullptr;
}

std::string Describe(std::string_view qualifier, const Symbol* name, const Symbol* descriptor) {
  std::string parameters;
  ParameterReader in(descriptor->view());
  while (!in.done()) {
    if (!parameters.empty()) parameters += ", ";
    parameters += SourceTypeName(in.Next());
  }
  return fmt::format("{} {}{}({})", SourceTypeName(in.result()), qualifier, name->view(),
                     parameters);
}

}  // namespace

Field* LookUpField(const Class* start, const Symbol* name, const Symbol* descriptor) {
  for (; start != nullptr; start = start->super) {
    if (Field* field = FindVisibleField(start, name, descriptor)) return field;
    // An interface's secondary supers are itself and then its superinterfaces, depth first.
    for (const Class* direct : start->interfaces) {
      for (const Ptr32<Class>* next = direct->secondary_supers; *next != nullptr; ++next) {
        if (Field* field = FindVisibleField(*next, name, descriptor)) return field;
      }
    }
  }
  return nullptr;
}

Method* LookUpMethod(const Class* start, const Symbol* name, const Symbol* descriptor) {
  for (const Class* klass = start; klass != nullptr; klass = klass->super) {
    Method* method = klass->FindDeclaredMethod(name, descriptor);
    if (method == nullptr) continue;
    // An interface has only the public instance methods of Object.
    if (klass == start || !start->is_interface() ||
        (method->Is(kAccPublic) && IsVirtual(*method))) {
      return method;
    }
  }
  const Implementation found = FindInSuperinterfaces(start, name, descriptor);
  return found.is_ambiguous ? MaximallySpecificMethods(start, name, descriptor)[0] : found.method;
}

Implementation FindImplementation(const Class* start, const Symbol* name,
                                  const Symbol* descriptor) {
  for (const Class* klass = start; klass != nullptr; klass = klass->super) {
    Method* method = klass->FindDeclaredMethod(name, descriptor);
    if (method != nullptr && IsVirtual(*method)) return {method};
  }
  return FindInSuperinterfaces(start, name, descriptor);
}

Implementation FindInSuperinterfaces(const Class* start, const Symbol* name,
                                     const Symbol* descriptor) {
  Method* chosen = nullptr;
  for (Method* method : MaximallySpecificMethods(start, name, descriptor)) {
    if (chosen == nullptr || chosen->Is(kAccAbstract)) {
      if (chosen == nullptr || !method->Is(kAccAbstract)) chosen = method;
    } else if (!method->Is(kAccAbstract)) {
      return {nullptr, true};
    }
  }
  return {chosen};
}

Thrown ThrowConflictingDefaults(Thread& self, const Class* start, const Method* resolved) {
  std::string names;
  for (const Method* method :
       MaximallySpecificMethods(start, resolved->name, resolved->descriptor)) {
    names += fmt::format(" {}.{}", method->holder->name->view(), method->name->view());
  }
  return self.Throw(CoreClass::kIncompatibleClassChangeError, "Conflicting default methods:{}",
                    names);
}

std::string DescribeMethod(const Class* klass, const Symbol* name, const Symbol* descriptor) {
  return Describe(klass->ExternalName() + ".", name, descriptor);
}

std::string DescribeSignature(const Method* method) {
  return Describe("", method->name, method->descriptor);
}

}  // namespace siphon
