// Resolution of a field or a method that is given by name, as a method handle's is (JVMS 5.4.3.5).
//
// With a `caller`, access and loader constraints are checked too. Nothing is initialised.
#pragma once

#include "runtime/linking/resolution.h"

namespace siphon {

// Access is not checked, nor whether the field is static: the library's lookups do both.
ThrowOr<Field*> ResolveFieldByName(Thread& self, Class* referenced, const Symbol* name,
                                   const Symbol* descriptor, Class* caller);
// `referenced` is linked first. A signature-polymorphic method is found only by its declared
// descriptor.
ThrowOr<CallTarget> ResolveMethodByName(Thread& self, Class* referenced, const Symbol* name,
                                        const Symbol* descriptor, ReferenceKind kind,
                                        Class* caller);

}  // namespace siphon
