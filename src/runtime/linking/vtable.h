// Which methods override which (JVMS 5.4.5), in the form of a vtable.
#pragma once

#include <vector>

#include "metaspace/class.h"

namespace siphon {

// For a class that does not exist yet, since its size depends on the answer. Sets the `dispatch`
// and `dispatch_key` of its methods.
std::vector<Ptr32<Method>> BuildVtable(Array32<Method> methods, Class* super,
                                       const Package* package, bool is_final);
// An interface has no vtable.
void AssignItableKeys(Array32<Method> methods, const Symbol* interface_name);

// A final method of a superclass that one of `methods` would override, or null.
const Method* FindOverriddenFinalMethod(Array32<Method> methods, const Class* super,
                                        const Package* package);

// Whether it can override or be overridden at all.
inline bool IsVirtual(const Method& method) {
  return (method.access_flags & (kAccStatic | kAccPrivate)) == 0 &&
         !method.Has(Method::kConstructor);
}

}  // namespace siphon
